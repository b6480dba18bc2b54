package browser

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// field is how an element takes a value.
type field struct {
	ID int
	// Kind is text, dropdown, list, checkbox, radio, slider, opener (it may open an
	// editor), none, or the type of an input whose value is picked, such as date.
	Kind               string
	ReadOnly, Disabled bool
	Focused, Expanded  bool
	Multiple, Checked  bool
	Suggests           bool // it has a datalist
	Value              string
}

// fieldOf returns the element that takes a value for e, which may be its wrapper.
func fieldOf(ctx context.Context, e element) (element, field, error) {
	var f field
	if err := e.ask(ctx, &f, "field"); err != nil {
		return e, f, err
	}
	if f.Disabled {
		return e, f, refuse(page.Disabled, "%s is disabled", e.name)
	}
	return e.part(f.ID), f, nil
}

// fill replaces a field's value.
func (s *Session) fill(ctx context.Context, target element, text string, out *page.Outcome) error {
	e, f, err := fieldOf(ctx, target)
	switch {
	case err != nil:
		return err
	case f.ReadOnly:
		return refuse(page.Disabled, "%s is read-only; a click on it may open a picker", e.name)
	case f.Kind == "none":
		return refuse(page.Invalid, "%s does not take text", e.name)
	case f.Kind == "dropdown" || f.Kind == "list":
		return s.chooseNative(ctx, e, f, text, out)
	case f.Kind == "checkbox" || f.Kind == "radio":
		return s.toggle(ctx, e, f, text, out)
	case f.Kind == "slider":
		return s.slide(ctx, e, text)
	case f.Kind == "text" || f.Kind == "opener":
		return s.enter(ctx, e, f, text, out)
	}
	return s.pick(ctx, e, f, text)
}

// toggle clicks a checkbox, switch or radio button unless it is already as wanted.
func (s *Session) toggle(ctx context.Context, e element, f field, text string, out *page.Outcome) error {
	want, err := strconv.ParseBool(text)
	switch {
	case err != nil:
		return refuse(page.Invalid, "%s takes true or false", e.name)
	case want == f.Checked:
		return nil
	case f.Kind == "radio" && !want:
		return refuse(page.Invalid, "%s is cleared by choosing another", e.name)
	}
	s.view.check = func(ctx context.Context) error {
		return checkField(ctx, e, func(f field) error {
			if f.Checked != want {
				return refuse(page.ValueLost, "%s was clicked, and did not change", e.name)
			}
			return nil
		})
	}
	return s.clickOn(ctx, e, "", out)
}

// checkField verifies a field, unless the page has done away with it.
func checkField(ctx context.Context, e element, verify func(field) error) error {
	var f field
	if err := e.ask(ctx, &f, "field"); err != nil && causeOf(err) != page.Stale {
		return err
	} else if err != nil {
		return nil
	}
	return verify(f)
}

// enter clicks a field and types over what it holds.
func (s *Session) enter(ctx context.Context, e element, f field, text string, out *page.Outcome) error {
	if err := s.openField(ctx, e, f, out); err != nil {
		return err
	}
	value := s.opts.Secrets.Reveal(text)
	var how struct{ Paced, Multiline, Empty bool }
	if err := e.ask(ctx, &how, "beginEntry", utf8.RuneCountInString(value)); err != nil {
		return err
	}
	t := e.frame.tab
	err := t.guardingSecrets(ctx, text, func() error {
		switch {
		case text == "" && how.Empty:
			return nil // in some fields the key would delete the chip before
		case text == "":
			return t.press(ctx, "Backspace")
		case how.Paced:
			return t.typePaced(ctx, text)
		}
		return t.typeWithSecrets(ctx, text)
	})
	if err := cmp.Or(err, unlessGone(e.frame.ask(ctx, nil, "endEntry"))); err != nil {
		return err
	}
	// Enter submits a one-line field, and the page may then empty it.
	if how.Multiline || !strings.Contains(text, "\n") {
		s.view.check = func(ctx context.Context) error { return s.checkEntry(ctx, e, value, value != text, out) }
	}
	return nil
}

// openField clicks a field, unless it has the focus, and waits for what that opens.
func (s *Session) openField(ctx context.Context, e element, f field, out *page.Outcome) error {
	if f.Focused && f.Kind == "text" {
		_, err := s.approach(ctx, e, false)
		return err
	}
	if err := s.clickOn(ctx, e, "", out); err != nil {
		return err
	}
	_, err := s.settle(ctx)
	return err
}

// typePaced gives the page time after each key to move the focus to the next box.
func (t *tab) typePaced(ctx context.Context, text string) error {
	address, err := t.focusedURL(ctx)
	if err != nil {
		return err
	}
	if text, err = t.s.fillSecrets(text, address); err != nil {
		return err
	}
	for _, r := range text {
		if err := t.typeText(ctx, string(r)); err != nil {
			return err
		}
		if err := unlessGone(t.redrawn(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// checkEntry fails if the fields that were typed into have not kept the text.
func (s *Session) checkEntry(ctx context.Context, e element, want string, secret bool, out *page.Outcome) error {
	var got *struct {
		Before, Value     string
		Concealed, Relays bool
	}
	if err := e.frame.ask(ctx, &got, "enteredText"); err != nil || got == nil || got.Value == want {
		return err
	}
	holds := "holds " + s.quoted(got.Value)
	if got.Value == "" {
		holds = "is empty"
	} else if secret || got.Concealed {
		holds = "holds something else"
	}
	if !kept(want, got.Before, got.Value) {
		if got.Relays {
			out.Message = "the field is unseen and keeps no text; the page shows what became of the keys"
			return nil
		}
		return refuse(page.ValueLost, "%s did not keep the text, and %s", e.name, holds)
	}
	if !secret && !got.Concealed {
		out.Message = "the field now " + holds
	}
	return nil
}

// kept reports whether a field that held before and now holds got has kept want.
// A mask may change case and punctuation, and add a prefix or padding.
func kept(want, before, got string) bool {
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	if bare(want) == "" && want != "" {
		return strings.Contains(got, strings.TrimSpace(want))
	}
	if amount, ok := amountIn(want); ok {
		// A number may gain separators and decimals, but 15 is not 5.
		if held, ok := amountIn(got); ok && !strings.HasPrefix(got, "+") {
			return held == amount || bare(strings.TrimSuffix(got, ",00")) == bare(want)
		}
	}
	want, before, got = bare(want), bare(before), bare(got)
	switch {
	case got == want:
		return true
	case want == "":
		return got != before
	case len(before) > 2 && (got == before+want || got == want+before):
		return false // the old text is still there
	case got == before && !strings.HasSuffix(got, want):
		return false // the page put the old value back
	}
	for _, r := range want {
		_, rest, found := strings.Cut(got, string(r))
		if !found {
			return false
		}
		got = rest
	}
	return true
}

// amountIn reads text as an amount, which may have a currency sign and commas.
func amountIn(text string) (float64, bool) {
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
	amount, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	return amount, err == nil
}

// quoted returns text from the page for a message: masked first, then cut short.
func (s *Session) quoted(text string) string {
	return snapshot.Quote(s.opts.Secrets.Mask(text))
}
