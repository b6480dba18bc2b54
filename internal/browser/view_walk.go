package browser

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// enoughText is how much a walk finds before it skips what is far from view. It
// is over the limit, since some of what is found is not printed.
const enoughText = snapshot.Limit * 5 / 4

// walkOptions mirrors WalkOptions in the snapshot's script.
type walkOptions struct {
	Enough int         `json:"enough"`
	Acting bool        `json:"acting"`
	Sought []string    `json:"sought,omitempty"`
	Ports  []page.Rect `json:"ports,omitempty"`
}

// ask calls one of the snapshot script's functions about the frame's document.
func (f *frame) ask(ctx context.Context, out any, name string, args ...any) error {
	return f.call(ctx, out, `(...args) => errandSnapshot.call(...args)`, append([]any{name}, args...)...)
}

func walkFor(sight page.Sight) walkOptions {
	return walkOptions{Enough: enoughText, Acting: sight.Text || sight.Whole, Sought: sight.Words}
}

// survey makes one of the script's calls that walk the document. It is nil if the call declines.
func (f *frame) survey(ctx context.Context, call string, options walkOptions) (found *snapshot.Frame, err error) {
	// One string crosses the protocol many times faster than the objects in it.
	var text string
	if err = f.call(ctx, &text, `(...args) => JSON.stringify(errandSnapshot.call(...args))`, call, options); err == nil {
		err = decode([]byte(text), &found)
	}
	return found, err
}

// walk surveys a frame, and then the frames that it shows.
func (s *Session) walk(ctx context.Context, frames []*frame, f *frame, options walkOptions) (found *snapshot.Frame, err error) {
	if f.parent == nil {
		found = f.tab.takeWalk(options)
	}
	if found == nil {
		if found, err = f.survey(ctx, "survey", options); err != nil {
			return nil, err
		}
	}
	found.ID = string(f.id)
	holders := map[int]*snapshot.Item{}
	for i, item := range found.Items {
		if item.Placement != nil {
			holders[item.Control.ID] = &found.Items[i]
		}
	}
	var group errgroup.Group
	for _, child := range frames {
		if child.parent == f && len(holders) > 0 {
			group.Go(func() error { return unlessGone(s.walkChild(ctx, frames, child, holders, options)) })
		}
	}
	return found, group.Wait()
}

// unlessGone lets a frame go away while the rest of the page is read.
func unlessGone(err error) error {
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}

// walkChild walks a frame if its parent shows it, and finds what the parent lays
// over its controls.
func (s *Session) walkChild(ctx context.Context, frames []*frame, f *frame, holders map[int]*snapshot.Item, options walkOptions) error {
	owner, err := s.ownerOf(ctx, f)
	holder := holders[owner.node.ID]
	if err != nil || holder == nil {
		return err
	}
	options.Ports = holder.Ports
	if holder.Child, err = s.walk(ctx, frames, f, options); err != nil || !options.Acting {
		return err
	}
	var controls []*snapshot.Control
	var points []page.Point
	for control, middle := range holder.Child.Exposed() {
		controls, points = append(controls, control), append(points, middle)
	}
	if len(controls) == 0 {
		return nil
	}
	var got struct{ Covers []*snapshot.Label }
	if err := owner.ask(ctx, &got, "coversOver", points); err != nil {
		if _, refused := errors.AsType[*refusal](err); refused {
			return errGone
		}
		return err
	}
	for i, cover := range got.Covers {
		controls[i].CoveredBy = cover
	}
	return nil
}

// frameElement is the element that holds a frame, as its parent sees it now.
type frameElement struct {
	snapshot.Node
	Placement snapshot.Placement
	Drawn     bool
}

func (f *frame) element(ctx context.Context) (found frameElement, err error) {
	object, err := f.owner(ctx)
	if err != nil {
		return found, err
	}
	err = f.parent.ask(ctx, &found, "frameElement", object)
	return found, err
}

// ownerOf returns the element that holds a frame, which is the same for as long
// as the frame's document lasts.
func (s *Session) ownerOf(ctx context.Context, f *frame) (element, error) {
	known, ok := s.view.owners.Load(f.doc)
	if !ok {
		found, err := f.element(ctx)
		if err != nil {
			return element{}, err
		}
		known = found.Node
		s.view.owners.Store(f.doc, known)
	}
	return element{frame: f.parent, node: known.(snapshot.Node)}, nil
}
