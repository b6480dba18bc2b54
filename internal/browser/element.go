package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	proto "github.com/chromedp/cdproto/cdp"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// element is the target of an action.
type element struct {
	frame *frame
	node  snapshot.Node
	name  string // what messages call it
}

// scriptRefusal is an expected failure, as the snapshot's script returns it. The
// message goes on from the element's name.
type scriptRefusal struct {
	Cause   page.Cause
	Message string
	Cover   *snapshot.Label
	Lasting bool
}

// lasting marks a refusal that no scrolling would mend.
type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

// ask calls one of the snapshot script's functions about the element, and turns a
// refusal into an error.
func (e element) ask(ctx context.Context, out any, name string, args ...any) error {
	var raw json.RawMessage
	err := e.frame.call(ctx, &raw, `(...args) => errandSnapshot.callOn(...args)`, append([]any{name, e.node}, args...)...)
	if err != nil || raw == nil {
		return err
	}
	var got struct{ Refusal *scriptRefusal }
	if err := json.Unmarshal(raw, &got); err != nil {
		return err
	}
	if got.Refusal != nil {
		return e.refusal(got.Refusal)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(raw, out)
}

func (e element) refusal(r *scriptRefusal) error {
	message := e.name + " " + r.Message
	if r.Cover != nil {
		message += " by " + r.Cover.Describe(e.frame.tab.s.opts.Secrets.Mask)
	}
	err := refuse(r.Cause, "%s", message)
	if r.Lasting {
		return lasting{err}
	}
	return err
}

// part returns another element of the same document, under the same name.
func (e element) part(id int) element {
	e.node.ID = id
	return e
}

// causeOf returns the cause of a refusal, and "" for any other error or none.
func causeOf(err error) page.Cause {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.cause
	}
	return ""
}

// actOnElement carries out the actions that need to know the page's content.
func (s *Session) actOnElement(ctx context.Context, t *tab, a page.Action, out *page.Outcome) (err error) {
	s.view.check = nil
	switch a.Kind {
	case page.Read:
		out.View, err = s.wholeView(ctx, t)
		return err
	case page.Scroll:
		return s.scroll(ctx, t, a, out)
	}
	e, err := s.find(ctx, t, a.Target, out)
	if err != nil {
		return err
	}
	switch a.Kind {
	case page.Fill:
		return s.fill(ctx, e, a.Text, out)
	case page.Select:
		return s.choose(ctx, e, a.Text, out)
	case page.Upload:
		return s.upload(ctx, e, a.Text, out)
	}
	return e.reveal(ctx, middleOfView)
}

// confirm checks, once the page has settled, that an action had its effect.
func (s *Session) confirm(ctx context.Context, t *tab, a page.Action, out *page.Outcome) error {
	check := s.view.check
	s.view.check = nil
	if check != nil && (a.Kind == page.Fill || a.Kind == page.Select) {
		return check(ctx)
	}
	missed, err := s.pressMissed(ctx)
	if missed && a.Kind == page.Click {
		// The page got nothing of the click. Often the pointer's own arrival had
		// moved the target, so it is aimed at once more.
		if err := s.finish(ctx, t, out, s.perform(ctx, t, a, out)); err != nil {
			return err
		}
		missed, err = s.pressMissed(ctx)
	}
	if missed {
		return errMoved
	}
	return err
}

var errMoved = refuse(page.Stale, "the target moved just as it was pressed, so nothing was clicked")

// find resolves a target, and records it in the outcome.
func (s *Session) find(ctx context.Context, t *tab, target page.Target, out *page.Outcome) (element, error) {
	switch {
	case target.Ref != "":
		return s.findRef(t, target.Ref, out)
	case target.CSS != "":
		return s.search(ctx, t, "find", target.CSS, target.CSS, out)
	case target.Text != "":
		return s.search(ctx, t, "findText", target.Text, "the text "+s.quoted(target.Text), out)
	case target.Point != nil:
		e, described, err := s.controlAt(ctx, t, *target.Point)
		if out.Element = described; err == nil && described == nil {
			err = refuse(page.Invalid, "there is no control at that point")
		}
		return e, err
	}
	return element{}, refuse(page.Invalid, "the action needs a target")
}

func (s *Session) findRef(t *tab, ref string, out *page.Outcome) (element, error) {
	n := s.view.numberings[t]
	if n == nil || !n.told {
		return element{}, refuse(page.Stale, "%s is not a ref of this page, which has not been read yet", ref)
	}
	node, ok := n.refs.Node(ref)
	if !ok {
		return element{}, refuse(page.Stale, "there is no element %s on this page", ref)
	}
	if out.Element = s.view.described(n.refs.Known(node)); out.Element != nil {
		return t.elementOf(node, snapshot.Brief(out.Element))
	}
	return t.elementOf(node, ref)
}

func (t *tab) elementOf(node snapshot.Node, name string) (element, error) {
	e := element{t.frame(proto.FrameID(node.Frame)), node, name}
	if e.frame == nil {
		return e, refuse(page.Stale, "%s is no longer on the page", e.name)
	}
	return e, nil
}

// described returns an element as the agent last saw it, or nil.
func (v *viewState) described(ref string) *page.Element {
	return cmp.Or(v.whole.Element(ref), v.last.scene.Element(ref))
}

// inspection is the script's description of one element.
type inspection struct {
	Refusal   *scriptRefusal
	Document  string
	Control   *snapshot.Control
	Box       page.Rect
	Placement *snapshot.Placement // of a frame
}

// search has a call of the script look in the top document, and then in its frames.
func (s *Session) search(ctx context.Context, t *tab, call, wanted, name string, out *page.Outcome) (element, error) {
	for _, f := range t.frames() {
		var got inspection
		if err := f.ask(ctx, &got, call, wanted); err != nil && (f.parent == nil || !errors.Is(err, errGone)) {
			return element{}, err
		}
		if got.Refusal != nil {
			return element{}, element{frame: f, name: name}.refusal(got.Refusal)
		}
		if got.Control != nil {
			var e element
			e, out.Element = s.adopt(f, got)
			return e, nil
		}
	}
	return element{}, refuse(page.Stale, "nothing on the page matches %s", name)
}

// adopt makes a target of an element that was found without a ref. If the last
// observation knows it, that says more about it.
func (s *Session) adopt(f *frame, got inspection) (element, *page.Element) {
	node := snapshot.Node{Frame: string(f.id), Document: got.Document, ID: got.Control.ID}
	ref := ""
	if n := s.view.numberings[f.tab]; n != nil {
		ref = n.refs.Known(node)
	}
	described := snapshot.Describe(ref, got.Control, got.Box, s.opts.Secrets.Mask)
	if seen := s.view.described(ref); seen != nil && seen.Name == described.Name {
		described = seen
	}
	return element{f, node, snapshot.Brief(described)}, described
}

// elementAt describes the control at a point, if there is one.
func (s *Session) elementAt(ctx context.Context, t *tab, p page.Point) (*page.Element, error) {
	_, described, err := s.controlAt(ctx, t, p)
	return described, err
}

func (s *Session) controlAt(ctx context.Context, t *tab, p page.Point) (element, *page.Element, error) {
	frames := t.frames()
	for f, at := frames[0], snapshot.Unmoved(); f != nil; {
		var got inspection
		if err := f.ask(ctx, &got, "controlAt", at.Inward(p)); err != nil || got.Control == nil {
			return element{}, nil, err
		}
		if got.Placement == nil {
			got.Box = at.Rect(got.Box)
			e, described := s.adopt(f, got)
			return e, described, nil
		}
		var err error
		if f, err = s.frameIn(ctx, frames, f, got.Control.ID); err != nil {
			return element{}, nil, err
		}
		at = at.Nest(*got.Placement)
	}
	return element{}, nil, nil
}

// frameIn returns the frame that an element of parent holds, or nil.
func (s *Session) frameIn(ctx context.Context, frames []*frame, parent *frame, id int) (*frame, error) {
	for _, f := range frames {
		if f.parent != parent {
			continue
		}
		if owner, err := s.ownerOf(ctx, f); unlessGone(err) != nil || owner.node.ID == id {
			return f, err
		}
	}
	return nil, nil
}

// focus gives a target the keyboard.
func (s *Session) focus(ctx context.Context, t *tab, target page.Target, out *page.Outcome) error {
	e, err := s.find(ctx, t, target, out)
	if err != nil {
		return err
	}
	var got struct{ Focused bool }
	if err := e.ask(ctx, &got, "focus"); err != nil || got.Focused {
		return err
	}
	// Keys sent now would go to whatever had the focus before.
	return refuse(page.Invalid, "%s cannot take the focus; click it, then press the key with no target", e.name)
}
