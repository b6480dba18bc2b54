package browser

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"errand/internal/page"
)

const (
	// maxAttempts bounds how often a page may go away while it is being read.
	maxAttempts = 20
	// patientAttempts are those that first let a new document settle. A page that keeps
	// reloading is then read as it comes, since settling would use up each document's life.
	patientAttempts = 3
)

// Observe describes the active tab, with secrets masked.
func (s *Session) Observe(ctx context.Context, sight page.Sight) (*page.Observation, error) {
	var notes []page.Note
	attempts := 0
	return steadily(ctx, s, func(t *tab) (*page.Observation, error) {
		if attempts++; attempts <= patientAttempts {
			if err := t.awaitArrival(ctx); err != nil {
				return nil, err
			}
		}
		notes = append(notes, s.takeNotes()...)
		return s.observe(ctx, t, sight, notes)
	})
}

// awaitArrival settles a tab that has begun to navigate by itself since the last
// action, so that no half-loaded page is observed.
func (t *tab) awaitArrival(ctx context.Context) error {
	s := t.s
	s.mu.Lock()
	top := t.tree[0]
	moving := !top.navigating.IsZero() || top.doc != s.settled
	s.mu.Unlock()
	if !moving {
		return nil
	}
	if _, err := s.settle(ctx); err != nil || s.activeTab() == t {
		return err
	}
	return errGone
}

func (s *Session) observe(ctx context.Context, t *tab, sight page.Sight, notes []page.Note) (*page.Observation, error) {
	top := t.top()
	obs := &page.Observation{URL: s.opts.Secrets.Mask(top.url), Viewport: s.opts.Viewport, Dialog: t.openDialog(), Notes: notes}
	var picture *page.Image
	var group errgroup.Group
	if sight.Pixels {
		group.Go(func() (err error) {
			picture, err = s.capture(ctx, t, nil)
			return err
		})
	}
	group.Go(func() (err error) {
		if obs.Tabs, err = s.listTabs(ctx, t); err != nil {
			return err
		}
		for _, listed := range obs.Tabs {
			if listed.Active {
				obs.Title = listed.Title
			}
		}
		if err := s.describe(ctx, t, sight, obs); err != nil || obs.Dialog != nil {
			return err
		}
		zoom, err := t.zoom(ctx)
		obs.View = zoom.viewToScreen(obs.View)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	obs.Screenshot = picture
	return obs, nil
}

// steadily reads from the active tab, and starts over if the page navigates,
// closes or raises a dialog meanwhile.
func steadily[T any](ctx context.Context, s *Session, read func(*tab) (T, error)) (result T, err error) {
	for range maxAttempts {
		var t *tab
		if t, err = s.liveTab(ctx); err != nil {
			return result, err
		}
		if result, err = read(t); !interrupted(err) {
			return result, err
		}
		if errors.Is(err, errGone) {
			if err := s.sleep(ctx, maxCharge); err != nil {
				return result, err
			}
		}
	}
	return result, fmt.Errorf("the page never stays long enough to be read: %w", err)
}
