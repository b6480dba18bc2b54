package browser

import (
	"cmp"
	"context"
	"net/url"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// secretBoxes returns the places in the viewport where a secret is drawn. It runs
// beside other calls, so it leaves the session's viewState alone.
func (s *Session) secretBoxes(ctx context.Context, t *tab) ([]page.Rect, error) {
	var texts []string
	for _, secret := range s.opts.Secrets.Values() {
		if secret.Value != "" {
			texts = append(texts, secret.Value, url.QueryEscape(secret.Value), url.PathEscape(secret.Value))
		}
	}
	if len(texts) == 0 {
		return nil, nil
	}
	var all []page.Rect
	for _, f := range t.frames() {
		boxes, err := f.boxesOf(ctx, texts)
		if f.parent != nil {
			err = unlessGone(err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, boxes...)
	}
	return all, nil
}

// boxesOf returns where the frame draws any of the texts, in the tab's viewport.
func (f *frame) boxesOf(ctx context.Context, texts []string) ([]page.Rect, error) {
	var boxes []page.Rect
	if err := f.ask(ctx, &boxes, "boxesOf", texts); err != nil || len(boxes) == 0 {
		return nil, err
	}
	at := snapshot.Unmoved()
	for inner := f; inner.parent != nil; inner = inner.parent {
		holder, err := inner.element(ctx)
		if err != nil || !holder.Drawn {
			return nil, err
		}
		at = holder.Placement.Nest(at)
	}
	for i, box := range boxes {
		boxes[i] = at.Rect(box)
	}
	return boxes, nil
}

// fillSecrets replaces the placeholders in a text that is to go to an address, if
// the task lets those secrets go there.
func (s *Session) fillSecrets(text, address string) (string, error) {
	filled, err := s.opts.Secrets.Fill(text, address)
	if err != nil {
		return "", refuse(page.Forbidden, "%v", err)
	}
	return filled, nil
}

// guardingSecrets does some typing. If the text has a secret's placeholder, the
// fields that get the keys show that text from then on, whatever they make of
// the value.
func (t *tab) guardingSecrets(ctx context.Context, text string, typing func() error) error {
	if t.s.opts.Secrets.Reveal(text) == text {
		return typing()
	}
	announce := func(text string) (err error) {
		for _, f := range t.frames() {
			err = cmp.Or(err, unlessGone(f.ask(ctx, nil, "typingSecret", text)))
		}
		return err
	}
	err := announce(text)
	if err == nil {
		err = typing()
	}
	return cmp.Or(err, announce(""))
}
