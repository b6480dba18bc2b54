package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"errand/internal/cdp"
	"errand/internal/page"
)

// Query reports what a selector matches in the active tab, unmasked.
func (s *Session) Query(ctx context.Context, q page.Query) (page.Matches, error) {
	return steadily(ctx, s, func(t *tab) (page.Matches, error) {
		if err := t.dismissDialog(ctx); err != nil {
			return page.Matches{}, err
		}
		return s.query(ctx, t, q)
	})
}

// Evaluate runs an expression in the page's own world, and awaits it if it is a
// promise. The result is unmasked.
func (s *Session) Evaluate(ctx context.Context, expr string) (page.Evaluation, error) {
	t, err := steadily(ctx, s, func(t *tab) (*tab, error) { return t, cmp.Or(t.dismissDialog(ctx), t.ping(ctx)) })
	if err != nil {
		return page.Evaluation{}, err
	}
	s.locked(func() { t.glimpse = glimpse{} }) // The expression may change the page.
	// A promise that never settles must not be taken for a page that hangs.
	limit := s.limits.hang * 3 / 4
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	got, err := send(brief, t.top(), runtime.Evaluate, runtime.EvaluateParams{
		Expression: expr, ReturnByValue: new(true), AwaitPromise: new(true), Timeout: runtime.TimeDelta(limit.Milliseconds()),
	})
	refused, isRefusal := errors.AsType[*cdp.Error](err)
	switch {
	case interrupted(err):
		return page.Evaluation{Thrown: "the expression did not finish: the page navigated or raised a dialog"}, nil
	case isRefusal:
		return page.Evaluation{Thrown: refused.Message}, nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return page.Evaluation{Thrown: fmt.Sprintf("the expression gave no result within %v", limit)}, t.ping(ctx)
	case err != nil:
		return page.Evaluation{}, err
	case got.ExceptionDetails != nil:
		return page.Evaluation{Thrown: thrown(got.ExceptionDetails)}, nil
	}
	value := got.Result.Value
	if value == nil {
		return page.Evaluation{JSON: cmp.Or(string(got.Result.UnserializableValue), "undefined")}, nil
	}
	err = value.Format(jsonv2.AllowInvalidUTF8(true)) // The browser escapes all that is not ASCII.
	return page.Evaluation{JSON: string(value)}, err
}

// ping waits until the top document answers.
func (t *tab) ping(ctx context.Context) error { return t.top().call(ctx, nil, `() => {}`) }

// dismissDialog cancels a dialog that the agent left open, so that the page can
// be read without anything having been agreed to.
func (t *tab) dismissDialog(ctx context.Context) error {
	if t.openDialog() == nil {
		return nil
	}
	return t.answerDialog(ctx, false, "")
}
