package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/browser"
	"errand/internal/grade"
	"errand/internal/pattern"
	"errand/internal/task"
)

const maxStorageState = 16 << 20

// logins holds each login's storage state, in memory only, for a whole matrix.
type logins struct {
	byRecipe sync.Map // of *login
}

type login struct {
	mu    sync.Mutex
	state []byte
	// rejected is kept, so that a wrong password is not tried until the account locks.
	rejected error
}

type rejection struct{ error }

// SavedState reads a task's storageState file, if it has one.
func SavedState(t *task.Task) ([]byte, error) {
	if t.StorageState == "" {
		return nil, nil
	}
	state, err := task.ReadText(t.StorageState, maxStorageState)
	if err != nil {
		return nil, fmt.Errorf("%s: storageState: %w", t.File, err)
	}
	var shape struct{ Cookies, Origins []struct{} }
	err = json.Unmarshal(state, &shape)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return nil, fmt.Errorf("%s: storageState: %s is not valid JSON: %w", t.File, t.StorageState, err)
	}
	if err != nil || shape.Cookies == nil && shape.Origins == nil {
		return nil, fmt.Errorf("%s: storageState: %s is not in Playwright's format, with cookies and origins", t.File, t.StorageState)
	}
	return state, nil
}

// storageState returns the cookies and storage that the run starts with.
func (r *run) storageState(ctx context.Context) ([]byte, error) {
	state, err := SavedState(r.task)
	if err != nil || r.task.Login == nil {
		return state, err
	}

	recipe, err := json.Marshal([]any{r.task.Login, r.task.StorageState})
	if err != nil {
		return nil, err
	}
	entry, _ := r.logins.byRecipe.LoadOrStore(string(recipe), new(login))
	shared := entry.(*login)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if err = shared.rejected; err == nil && shared.state == nil {
		shared.state, err = r.logIn(ctx, state)
		if _, ok := errors.AsType[rejection](err); ok {
			shared.rejected = err
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the login failed: %w", err)
	}
	return shared.state, nil
}

// logIn follows the login's steps in a context of its own, as a run that is not
// recorded. So none of its requests is evidence.
func (r *run) logIn(ctx context.Context, state []byte) ([]byte, error) {
	recipe, t := r.task.Login, *r.task
	t.EntryURL, t.Solution, t.Assertions, t.BlockRequests = recipe.EntryURL, recipe.Steps, recipe.Assertions, nil
	t.MaxSteps = len(recipe.Steps) + 1
	if own, site := pattern.Origin(recipe.EntryURL), pattern.Origin(r.task.EntryURL); own != site {
		_, ownHost, _ := strings.Cut(own, "://")
		_, siteHost, _ := strings.Cut(site, "://")
		t.AllowedDomains = slices.Concat(t.AllowedDomains, []string{ownHost, siteHost})
		t.Headers, t.BasicAuth = nil, nil // They are for the site alone.
	}
	sub := &run{
		Runner: &Runner{Browser: r.Browser}, job: r.job, task: &t, agent: r.Login, info: r.Login.Info(), start: r.start,
		record: &artifact.Run{Viewport: r.task.Viewport}, secrets: r.secrets, account: r.account,
	}
	if err := sub.open(ctx, func(o *browser.Options) { o.StorageState = state }); err != nil {
		return nil, err
	}
	defer sub.session.Close()
	if err := sub.enter(ctx); err != nil {
		return nil, err
	}
	ending, err := sub.decide(ctx, r.Login, sub.brief())
	if err != nil {
		return nil, err
	}
	if err := sub.loggedIn(ctx, ending); err != nil {
		return nil, err
	}
	return sub.session.StorageState(ctx)
}

func (r *run) loggedIn(ctx context.Context, ending agent.Ending) error {
	if ending.Status != artifact.Completed {
		return rejection{errors.New(ending.Reason)}
	}
	results, err := grade.Check(ctx, r.task.Assertions, r.session, ending.Answer, r.secrets)
	if failure := firstFailure(results); failure != nil {
		return rejection{errors.New(failure.Detail)}
	}
	return err
}
