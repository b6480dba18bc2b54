package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"errand/internal/cdp"
	"errand/internal/page"
)

const (
	maxPresses = 200
	// maxTyped is the longest text that is typed key by key. A longer one is
	// inserted, as if pasted.
	maxTyped = 2000
)

func (t *tab) actWithKeyboard(ctx context.Context, a page.Action, out *page.Outcome) error {
	if a.Kind == page.Type {
		return t.guardingSecrets(ctx, a.Text, func() error { return t.typeWithSecrets(ctx, a.Text) })
	}
	chords, err := parseChords(a.Key)
	if err != nil {
		return err
	}
	switch a.Kind {
	case page.KeyDown:
		return t.deliver(ctx, t.keysDown(slices.Concat(chords...))...)
	case page.KeyUp:
		return t.deliver(ctx, t.keysUp(slices.Concat(chords...))...)
	}
	if a.Target.IsElement() {
		if err := t.s.focus(ctx, t, a.Target, out); err != nil {
			return err
		}
	}
	return t.holding(ctx, a.Modifiers, func() error {
		for _, chord := range slices.Repeat(chords, min(max(a.Count, 1), maxPresses)) {
			if err := t.pressChord(ctx, chord, a.Seconds); err != nil {
				return err
			}
		}
		return nil
	})
}

// parseChords reads one chord, or several with spaces between as xdotool takes them.
func parseChords(text string) ([]page.Chord, error) {
	whole, err := page.ParseChord(text)
	if err == nil {
		return []page.Chord{whole}, nil
	}
	var chords []page.Chord
	for field := range strings.FieldsSeq(text) {
		chord, fieldErr := page.ParseChord(field)
		if fieldErr != nil {
			return nil, refuse(page.Invalid, "%v", err)
		}
		chords = append(chords, chord)
	}
	if chords == nil {
		return nil, refuse(page.Invalid, "%v", err)
	}
	return chords, nil
}

func (t *tab) press(ctx context.Context, keys string) error {
	return t.actWithKeyboard(ctx, page.Action{Kind: page.Press, Key: keys}, nil)
}

func (t *tab) pressChord(ctx context.Context, chord page.Chord, seconds float64) error {
	held := t.s.pointer.modifiers
	for _, key := range chord {
		held |= key.Modifier
	}
	meaning := shortcutOf(held, chord[len(chord)-1])
	if meaning == "ctrl+v" || meaning == "ctrl+shift+v" || meaning == "shift+Insert" {
		return t.pasteWith(ctx, func() error { return t.strike(ctx, chord, 0) })
	}
	if err := t.strike(ctx, chord, seconds); err != nil {
		return err
	}
	return t.runShortcut(ctx, meaning)
}

// strike holds a chord down for so many seconds.
func (t *tab) strike(ctx context.Context, chord page.Chord, seconds float64) error {
	events := t.keysDown(chord)
	var err error
	if seconds > 0 {
		err = cmp.Or(t.deliver(ctx, events...), t.s.sleep(ctx, pause(seconds)))
	}
	return cmp.Or(err, t.deliver(ctx, append(events, t.keysUp(chord)...)...))
}

// holding does work with the keys of a chord held down.
func (t *tab) holding(ctx context.Context, keys string, work func() error) error {
	if keys == "" {
		return work()
	}
	chord, err := page.ParseChord(keys)
	if err != nil {
		return refuse(page.Invalid, "%v", err)
	}
	t.keysDown(chord)
	err = work()
	return cmp.Or(err, t.deliver(ctx, t.keysUp(chord)...))
}

func (t *tab) keysDown(chord page.Chord) (events []*cdp.Pending) {
	for _, key := range chord {
		t.s.pointer.modifiers |= key.Modifier
		events = append(events, t.key(input.DispatchKeyEventTypeKeyDown, key))
	}
	return events
}

func (t *tab) keysUp(chord page.Chord) (events []*cdp.Pending) {
	for _, key := range slices.Backward(chord) {
		t.s.pointer.modifiers &^= key.Modifier
		events = append(events, t.key(input.DispatchKeyEventTypeKeyUp, key))
	}
	return events
}

// key sends one event, without waiting for the page to handle it.
func (t *tab) key(kind input.DispatchKeyEventType, key page.Key) *cdp.Pending {
	held := t.s.pointer.modifiers
	var commands []string
	if command := editingCommands[shortcutOf(held, key)]; command != "" {
		commands = []string{command}
	}
	if held&page.Shift != 0 {
		key = key.WithShift()
	} else if key.Shifted {
		held |= page.Shift
	}
	params := input.DispatchKeyEventParams{
		Type: kind, Modifiers: int64(held), Key: key.Name, Code: key.Code, WindowsVirtualKeyCode: int64(key.KeyCode),
	}
	if key.Modifier != 0 {
		params.Location = 1 // the left one
	}
	if kind == input.DispatchKeyEventTypeKeyDown {
		params.Commands = commands
		if held&^page.Shift == 0 && key.Text != "" {
			params.Text, params.UnmodifiedText = key.Text, key.Text
		} else {
			params.Type = input.DispatchKeyEventTypeRawKeyDown
		}
	}
	return cdp.Send(t.conn, input.DispatchKeyEvent, params)
}

// typeText types into whatever has the focus.
func (t *tab) typeText(ctx context.Context, text string) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if utf8.RuneCountInString(text) > maxTyped {
		return t.insertText(ctx, text)
	}
	var focused *frame
	for i, r := range text {
		key := page.Chord{page.KeyFor(r)}
		if unicode.IsControl(r) && key[0].Code == "" {
			continue
		}
		var err error
		if i > 0 && focused == nil {
			focused, err = t.focusedFrame(ctx)
		}
		if i > 0 && err == nil {
			err = focused.awaitKey(ctx)
		}
		if err == nil {
			err = t.deliver(ctx, append(t.keysDown(key), t.keysUp(key)...)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitKey lets the page finish its answer to a key, as it could before a person's
// next: it may move the focus or the caret from a timer.
func (f *frame) awaitKey(ctx context.Context) error {
	const looks, gap = 50, 4 * time.Millisecond
	for range looks {
		got, err := f.invoke(ctx, f.main, true, `() => this.__errandSettle?.midKey()`, nil)
		if errors.Is(err, errGone) {
			return nil
		}
		if err != nil || string(got.Value) != "true" {
			return err
		}
		if err := f.tab.s.sleep(ctx, gap); err != nil {
			return err
		}
	}
	return nil
}

func (t *tab) insertText(ctx context.Context, text string) error {
	return t.deliver(ctx, cdp.Send(t.conn, input.InsertText, input.InsertTextParams{Text: text}))
}

// typeWithSecrets types text, with each placeholder filled in if the frame that
// has the focus by then may have it. Tab and Enter can move the focus.
func (t *tab) typeWithSecrets(ctx context.Context, text string) error {
	secrets := t.s.opts.Secrets
	for text != "" {
		part := text
		if i := strings.IndexAny(text, "\t\n"); i >= 0 && !secrets.Empty() {
			part = text[:i+1]
		}
		text = text[len(part):]
		if secrets.Reveal(part) != part {
			address, err := t.focusedURL(ctx)
			if err != nil {
				return err
			}
			if part, err = t.s.fillSecrets(part, address); err != nil {
				return err
			}
		}
		if err := t.typeText(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// focusedURL returns the address of the frame that gets the keys.
func (t *tab) focusedURL(ctx context.Context) (string, error) {
	focused, err := t.settledFocus(ctx)
	if err != nil {
		return "", err
	}
	// A frame with no address of its own has its parent's origin.
	for focused.parent != nil && strings.HasPrefix(focused.url, "about:") {
		focused = focused.parent
	}
	return focused.url, nil
}

// settledFocus returns the frame in which an element has the focus. While the focus
// passes between processes none has it, and keys could land in either frame.
func (t *tab) settledFocus(ctx context.Context) (*frame, error) {
	const looks = 60
	for look := 1; ; look++ {
		focused, err := t.focusedFrame(ctx)
		if err != nil {
			return nil, err
		}
		var holder string
		if err := focused.call(ctx, &holder, `() => errandInput.focusHolder()`); err != nil {
			return nil, err
		}
		switch {
		case holder == "element", holder == "" && look == looks:
			return focused, nil
		case look == looks:
			return nil, refuse(page.Forbidden, "a secret is not typed into a frame whose address is unknown")
		}
		if err := t.s.sleep(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// focusedFrame follows the frames that are their parent's active element.
func (t *tab) focusedFrame(ctx context.Context) (*frame, error) {
	frames := t.frames()
	focused := frames[0]
	for _, f := range frames[1:] {
		if f.parent != focused {
			continue
		}
		var active bool
		owner, err := f.owner(ctx)
		if err == nil {
			err = focused.call(ctx, &active, `owner => owner.getRootNode().activeElement === owner`, owner)
		}
		if err != nil && !errors.Is(err, errGone) {
			return nil, err
		}
		if active {
			focused = f
		}
	}
	return focused, nil
}
