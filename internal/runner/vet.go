package runner

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/task"
)

//go:embed js/vet.js
var vetScript string

// snippet is a selector or a script that a task gives to the browser.
type snippet struct {
	Selector bool   `json:"selector"`
	Code     string `json:"code"`
	task     *task.Task
	where    string
}

// Vet has the browser read the plan's selectors, scripts and storage states, and runs
// nothing. A mistake in one would otherwise show only once the matrix is being paid
// for, as a failure or as a broken browser. Mistakes are returned as task.Problems.
func (rn *Runner) Vet(ctx context.Context, plan *Plan) error {
	var (
		all           []snippet
		problems      task.Problems
		tasks, states = map[string]bool{}, map[string]bool{"": true}
	)
	for _, cell := range plan.Cells {
		t := cell.Task
		if !tasks[t.ID] {
			tasks[t.ID], all = true, append(all, snippets(t)...)
		}
		if !states[t.StorageState] {
			states[t.StorageState] = true
			if err := rn.restore(ctx, t); err != nil {
				problems = append(problems, task.Problem{File: t.File, Message: fmt.Sprintf("storageState: %s: %v", t.StorageState, err)})
			}
		}
	}
	messages, err := rn.parse(ctx, all)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("checking the tasks in the browser: %w", err)
	}
	for i, message := range messages {
		if s := all[i]; message != "" {
			problems = append(problems, task.Problem{File: s.task.File, Message: fmt.Sprintf("task %s: %s: %q %s", s.task.ID, s.where, s.Code, message)})
		}
	}
	if problems != nil {
		return problems
	}
	return nil
}

// restore opens a session with the task's storage state. No site hears of it.
func (rn *Runner) restore(ctx context.Context, t *task.Task) error {
	state, err := SavedState(t)
	if err != nil {
		return err
	}
	session, err := rn.Browser.Open(ctx, browser.Options{StorageState: state})
	if err != nil {
		return err
	}
	return session.Close()
}

func snippets(t *task.Task) (found []snippet) {
	add := func(selector bool, code, format string, args ...any) {
		if code != "" {
			found = append(found, snippet{selector, code, t, fmt.Sprintf(format, args...)})
		}
	}
	assertions := func(prefix string, list []task.Assertion) {
		for i, a := range list {
			add(true, a.Selector, "%sassertion %d", prefix, i+1)
			add(false, a.Expression, "%sassertion %d", prefix, i+1)
		}
	}
	assertions("", t.Assertions)
	if t.Login != nil {
		assertions("login ", t.Login.Assertions)
	}
	for i, hook := range t.Setup {
		add(false, hook.Script, "setup hook %d", i+1)
	}
	add(false, t.GoalFrom, "goalFrom")
	return found
}

// parse returns what is wrong with each snippet, or "".
func (rn *Runner) parse(ctx context.Context, all []snippet) (messages []string, err error) {
	if len(all) == 0 {
		return nil, nil
	}
	argument, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	session, err := rn.Browser.Open(ctx, browser.Options{Viewport: page.Viewport{Width: 400, Height: 400}})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	value, err := evaluate(ctx, session, fmt.Sprintf("%s\nvet(%s)", vetScript, argument))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(value), &messages)
	return messages, err
}
