package browser

import (
	"context"
	"errors"
	"time"

	"errand/internal/page"
)

const (
	// maxPause bounds a wait or a held key.
	maxPause = 60 * time.Second
	// briefWait bounds a wait for the page to change.
	briefWait = 2 * time.Second
)

// Act carries out one action, and waits until the page has settled. An action
// that fails gives an Outcome with the cause; an error means that the browser broke.
func (s *Session) Act(ctx context.Context, a page.Action) (page.Outcome, error) {
	var out page.Outcome
	err := s.act(ctx, a, &out)
	switch failure, refused := errors.AsType[*refusal](err); {
	case refused:
		out.Cause, out.Message = failure.cause, failure.message
	case errors.Is(err, errGone):
		out.Cause, out.Message = page.Stale, "the page changed before the action could be carried out"
	case err != nil:
		return page.Outcome{}, err
	}
	out.Message = s.opts.Secrets.Mask(out.Message)
	out.Tabs, err = s.listTabs(ctx, s.activeTab())
	return out, err
}

func (s *Session) act(ctx context.Context, a page.Action, out *page.Outcome) error {
	if a.Invalid != "" {
		return refuse(page.Invalid, "%s", a.Invalid)
	}
	t, err := s.liveTab(ctx)
	if err != nil {
		return err
	}
	if dialog := t.openDialog(); dialog != nil {
		if a.Kind != page.AnswerDialog {
			return refuse(page.DialogOpen, "a dialog (%s) must be answered first: %q", dialog.Type, dialog.Message)
		}
		// What follows the answer still belongs to the action that raised the dialog.
		return s.finish(ctx, t, out, t.answerDialog(ctx, a.Accept, a.Text))
	}
	zoom, err := t.zoom(ctx)
	if err != nil && !interrupted(err) {
		return err
	}
	a = zoom.toPage(a)
	defer zoom.outcomeToScreen(out)
	switch a.Kind {
	case page.Screenshot:
		out.Image, err = s.capture(ctx, t, a.Region)
		return err
	case page.Locate:
		out.Point = new(s.pointer.at)
		return nil
	case page.Read:
		return s.actOnElement(ctx, t, a, out)
	}
	if s.shotsRescale() {
		s.camera.Lock()
		defer s.camera.Unlock()
	}
	if err := s.begin(ctx, t, a.Kind != page.Wait); err != nil {
		return err
	}
	if err := s.finish(ctx, t, out, s.perform(ctx, t, a, out)); err != nil {
		return err
	}
	if err := s.confirm(ctx, t, a, out); !interrupted(err) {
		return err
	}
	return nil
}

// finish settles after an action that ended with err. A refused action may have
// scrolled or navigated, so it settles too.
func (s *Session) finish(ctx context.Context, t *tab, out *page.Outcome, err error) error {
	if errors.Is(err, errDialog) {
		return nil
	}
	if _, refused := errors.AsType[*refusal](err); err != nil && !refused && !errors.Is(err, errGone) {
		return err
	}
	for again := true; again; {
		var broke error
		if out.Unsettled, broke = s.settleFor(ctx, s.view.foreseen); broke == nil {
			again, broke = t.serveChooser(ctx)
		}
		if broke != nil && !interrupted(broke) {
			return broke
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.step.failure != nil {
		return s.step.failure
	}
	return err
}

func (s *Session) perform(ctx context.Context, t *tab, a page.Action, out *page.Outcome) error {
	switch a.Kind {
	case page.Click, page.Hover, page.MouseDown, page.MouseUp, page.Drag:
		return t.actWithPointer(ctx, a, out)
	case page.Scroll:
		if a.Direction == "" {
			return t.actWithPointer(ctx, a, out)
		}
		return s.actOnElement(ctx, t, a, out)
	case page.Fill, page.Select, page.Upload, page.ScrollTo:
		return s.actOnElement(ctx, t, a, out)
	case page.Type, page.Press, page.KeyDown, page.KeyUp:
		return t.actWithKeyboard(ctx, a, out)
	case page.Navigate:
		return t.navigate(ctx, a.URL)
	case page.Back:
		return t.travel(ctx, -1)
	case page.Forward:
		return t.travel(ctx, 1)
	case page.Reload:
		return t.reload(ctx)
	case page.NewTab:
		return s.openTab(ctx, a.URL)
	case page.SwitchTab:
		return s.switchTab(a.Tab)
	case page.CloseTab:
		return s.closeTab(ctx, a.Tab)
	case page.AnswerDialog:
		return t.answerDialog(ctx, a.Accept, a.Text)
	case page.Wait:
		return t.wait(ctx, a.Seconds)
	}
	return refuse(page.Invalid, "%q is not an action", a.Kind)
}

// wait pauses for so many seconds, or with none, until the page changes.
func (t *tab) wait(ctx context.Context, seconds float64) error {
	if seconds > 0 {
		return t.s.sleep(ctx, pause(seconds))
	}
	brief, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	err := t.top().call(brief, nil, `() => errandInput.nextChange()`)
	if interrupted(err) || brief.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func pause(seconds float64) time.Duration {
	return time.Duration(min(seconds, maxPause.Seconds()) * float64(time.Second))
}
