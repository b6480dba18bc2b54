package browser

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"

	"errand/internal/page"
	"errand/internal/words"
)

const (
	// maxListTurns bounds how many screenfuls of a list are searched for an option.
	maxListTurns = 60
	// mostOptions is how many options a message names.
	mostOptions = 12
)

// option is one entry of a select, a listbox or a menu.
type option struct {
	ID          int
	Name, Value string
	Disabled    bool
	Chosen      bool
}

// choose picks an option by its name.
func (s *Session) choose(ctx context.Context, target element, text string, out *page.Outcome) error {
	e, f, err := fieldOf(ctx, target)
	switch {
	case err != nil:
		return err
	case f.Kind == "dropdown" || f.Kind == "list":
		return s.chooseNative(ctx, e, f, text, out)
	case f.Suggests:
		return s.enter(ctx, e, f, text, out)
	case out.Element != nil && f.Kind != "text" && f.Kind != "opener" && !opensList(out.Element):
		return refuse(page.Invalid, "%s has no options", e.name)
	}
	found, err := s.searchList(ctx, target, e, f, text, out)
	switch {
	case err != nil:
		return err
	case found.Chosen:
		// A click would take it out again.
		out.Message = s.quoted(found.Name) + " was already selected"
		return nil
	}
	return s.clickOn(ctx, s.optionElement(e, found), "", out)
}

func opensList(e *page.Element) bool {
	return slices.Contains(e.Can, page.Select) || e.Role == "button"
}

func (s *Session) optionElement(owner element, o option) element {
	owner.name = "the option " + s.quoted(o.Name)
	return owner.part(o.ID)
}

func (e element) options(ctx context.Context, opened bool) ([]option, error) {
	var got struct{ Options []option }
	err := e.ask(ctx, &got, "options", opened)
	return got.Options, err
}

// searchList finds an option of a widget. It opens the list if that is closed,
// then types the name if the widget filters, or else scrolls through the list.
func (s *Session) searchList(ctx context.Context, target, e element, f field, text string, out *page.Outcome) (option, error) {
	options, err := e.options(ctx, false)
	if err == nil && len(options) == 0 && !f.Expanded {
		if err = s.clickOn(ctx, target, "", out); err == nil {
			options, err = s.settledOptions(ctx, e)
		}
	}
	if err != nil {
		return option{}, err
	}
	switch {
	case len(named(options, text, true)) > 0:
	case f.Kind == "text" && !f.ReadOnly:
		if e, f, err = fieldOf(ctx, e); err == nil {
			err = s.enter(ctx, e, f, text, out)
		}
		if s.view.check = nil; err == nil {
			options, err = s.settledOptions(ctx, e)
		}
	case len(options) > 0:
		options, err = s.scrollForOption(ctx, e, options, text)
	}
	if err != nil {
		return option{}, err
	}
	return s.theOption(e, options, text)
}

func (s *Session) settledOptions(ctx context.Context, e element) ([]option, error) {
	if _, err := s.settle(ctx); err != nil {
		return nil, err
	}
	return e.options(ctx, true)
}

// scrollForOption goes through a list that draws only the options in view, down
// and then up, until one has the name. It returns the options that are there then.
func (s *Session) scrollForOption(ctx context.Context, e element, options []option, text string) ([]option, error) {
	for _, heading := range []page.Point{{Y: 1}, {Y: -1}} {
		for range maxListTurns {
			if len(options) == 0 || len(named(options, text, false)) > 0 {
				return options, nil
			}
			var got struct{ Moved bool }
			if err := e.part(options[0].ID).ask(ctx, &got, "scrollList", heading); err != nil {
				return nil, err
			}
			if !got.Moved {
				break
			}
			var err error
			if options, err = s.settledOptions(ctx, e); err != nil {
				return nil, err
			}
		}
	}
	return options, nil
}

// named returns the options that a text names best: by their name, by their
// value, and unless it must be exact, by the start or a part of their name.
func named(options []option, text string, exact bool) []option {
	want := words.Fold(text)
	tests := []func(option) bool{
		func(o option) bool { return o.Name == text },
		func(o option) bool { return words.Fold(o.Name) == want },
		func(o option) bool { return o.Value != "" && o.Value == text },
	}
	if !exact && want != "" {
		tests = append(tests,
			func(o option) bool { return strings.HasPrefix(words.Fold(o.Name), want) },
			func(o option) bool { return strings.Contains(words.Fold(o.Name), want) })
	}
	for _, test := range tests {
		if found := slices.DeleteFunc(slices.Clone(options), func(o option) bool { return !test(o) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// theOption returns the one option that a text names, or says why there is none.
func (s *Session) theOption(e element, options []option, text string) (option, error) {
	found := named(options, text, false)
	switch {
	case len(options) == 0:
		return option{}, refuse(page.Invalid, "%s offers no option for %q", e.name, text)
	case len(found) == 0:
		return option{}, refuse(page.Invalid, "%s has no option %q; it has %s", e.name, text, s.listOptions(options))
	case slices.ContainsFunc(found, func(o option) bool { return o.Name != found[0].Name }):
		return option{}, refuse(page.Invalid, "%q could mean %s", text, s.listOptions(found))
	}
	if i := slices.IndexFunc(found, func(o option) bool { return !o.Disabled }); i >= 0 {
		return found[i], nil
	}
	return option{}, refuse(page.Disabled, "the option %s is disabled", s.quoted(found[0].Name))
}

func (s *Session) listOptions(options []option) string {
	var names []string
	for _, o := range options[:min(len(options), mostOptions)] {
		names = append(names, s.quoted(o.Name))
	}
	if more := len(options) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// chooseNative picks in a select element. In one that allows several, the
// options named, with commas between them, join those that are selected.
func (s *Session) chooseNative(ctx context.Context, e element, f field, text string, out *page.Outcome) error {
	options, err := e.options(ctx, false)
	if err != nil {
		return err
	}
	filled, err := s.fillSecrets(text, e.frame.url)
	if err != nil {
		return err
	}
	names := []string{filled}
	if f.Multiple && len(named(options, text, true)) == 0 {
		names = strings.Split(text, ",")
	}
	var wanted []option
	for _, name := range names {
		o, err := s.theOption(e, options, strings.TrimSpace(name))
		if err != nil {
			return err
		}
		if !slices.Contains(wanted, o) {
			wanted = append(wanted, o)
		}
	}
	for _, o := range wanted {
		switch {
		case f.Kind == "dropdown":
			err = s.pickFromDropDown(ctx, e, o)
		case !o.Chosen:
			err = s.clickOn(ctx, s.optionElement(e, o), addingKey(), out)
		}
		if err != nil {
			return err
		}
	}
	s.view.check = func(ctx context.Context) error { return s.checkChosen(ctx, e, wanted) }
	return nil
}

// addingKey is the key that makes a click add to a selection.
func addingKey() string {
	if runtime.GOOS == "darwin" {
		return "meta"
	}
	return "ctrl"
}

func (s *Session) pickFromDropDown(ctx context.Context, e element, o option) error {
	if _, err := s.approach(ctx, e, false); err != nil || o.Chosen {
		return err
	}
	var staged struct{ Letter string }
	if err := e.part(o.ID).ask(ctx, &staged, "stageOption"); err != nil {
		return err
	}
	if staged.Letter == "" {
		return e.ask(ctx, nil, "assignValue", o.Value)
	}
	// The letter is errand's means, not the agent's key, so the page's shortcuts do not hear it.
	if err := e.frame.ask(ctx, nil, "mute", "^key"); err != nil {
		return err
	}
	_, err := send(ctx, e.frame.tab.top(), input.DispatchKeyEvent,
		input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeChar, Text: staged.Letter})
	return unlessGone(cmp.Or(err, e.frame.ask(ctx, nil, "endEntry")))
}

// checkChosen fails if a select that still has the options has not kept them.
func (s *Session) checkChosen(ctx context.Context, e element, wanted []option) error {
	options, err := e.options(ctx, false)
	if causeOf(err) == page.Stale {
		return nil
	}
	chosen := slices.DeleteFunc(slices.Clone(options), func(o option) bool { return !o.Chosen })
	for _, o := range wanted {
		if len(named(options, o.Name, true)) > 0 && len(named(chosen, o.Name, true)) == 0 {
			return refuse(page.ValueLost, "%s did not keep %s, and shows %s", e.name, s.quoted(o.Name), cmp.Or(s.listOptions(chosen), "nothing"))
		}
	}
	return err
}
