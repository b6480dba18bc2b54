package browser

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// pick sets an input whose value is picked: a date, a time, a range or a colour.
func (s *Session) pick(ctx context.Context, e element, f field, text string) error {
	if _, err := s.approach(ctx, e, false); err != nil {
		return err
	}
	text, err := s.fillSecrets(text, e.frame.url)
	if err != nil {
		return err
	}
	var staged struct {
		Value   string
		Highest bool
	}
	if err := e.ask(ctx, &staged, "stageValue", wireValue(f.Kind, text)); err != nil {
		if format := snapshot.InputFormat(f.Kind); format != "" && causeOf(err) == page.Invalid {
			return refuse(page.Invalid, "%v; it takes %s, within its range", err, format)
		}
		return err
	}
	s.view.check = func(ctx context.Context) error { return s.checkValue(ctx, e, staged.Value) }
	if f.Kind == "color" || staged.Value == "" {
		return e.ask(ctx, nil, "assignValue", staged.Value)
	}
	away, back := "ArrowUp", "ArrowDown"
	if staged.Highest {
		away, back = back, away
	}
	// The page hears nothing of the step away, and only the result of the step back.
	err = e.pressMuted(ctx, away, ".")
	if err == nil {
		err = e.pressMuted(ctx, back, "^key")
	}
	return cmp.Or(err, unlessGone(e.frame.ask(ctx, nil, "endEntry")))
}

// pressMuted presses a key, and keeps the events of some types from the page.
func (e element) pressMuted(ctx context.Context, key, types string) error {
	if err := e.frame.ask(ctx, nil, "mute", types); err != nil {
		return err
	}
	return e.frame.tab.press(ctx, key)
}

// wireValue rewrites the unambiguous ways in which people write dates and times
// as an input wants them. Other text is left for the input to judge.
func wireValue(kind, text string) string {
	text = strings.TrimSpace(text)
	days := []string{"2006-1-2", "2006/1/2", "January 2, 2006", "January 2 2006", "Jan 2, 2006", "Jan 2 2006", "2 January 2006", "2 Jan 2006"}
	clocks := []string{"15:04", "3:04 PM", "3:04PM", "3 PM", "3PM"}
	var layouts []string
	wire := ""
	switch kind {
	case "date":
		layouts, wire = days, time.DateOnly
	case "time":
		layouts, wire = clocks, "15:04"
	case "month":
		layouts, wire = []string{"2006-1", "January 2006", "Jan 2006"}, "2006-01"
	case "datetime-local":
		wire = "2006-01-02T15:04"
		for _, day := range days {
			for _, clock := range clocks {
				layouts = append(layouts, day+" "+clock)
			}
		}
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return at.Format(wire)
		}
	}
	return text
}

// checkValue fails if a field that is still there does not hold this very value.
func (s *Session) checkValue(ctx context.Context, e element, want string) error {
	return checkField(ctx, e, func(f field) error {
		if f.Value != want {
			return refuse(page.ValueLost, "%s did not keep %s, and holds %s", e.name, s.quoted(want), s.quoted(f.Value))
		}
		return nil
	})
}

// maxSlides bounds the key presses that move a slider.
const maxSlides = 2000

// slide moves an ARIA slider with its arrow keys.
func (s *Session) slide(ctx context.Context, e element, text string) error {
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(want) || math.IsInf(want, 0) {
		return refuse(page.Invalid, "%s takes a number", e.name)
	}
	if _, err := s.approach(ctx, e, false); err != nil {
		return err
	}
	if err := e.ask(ctx, nil, "focus"); err != nil {
		return err
	}
	at, err := e.sliderValue(ctx)
	for _, keys := range [][2]string{{"ArrowRight", "ArrowLeft"}, {"ArrowUp", "ArrowDown"}} {
		if err == nil && at != want {
			at, err = e.slideWith(ctx, keys, at, want)
		}
	}
	if err == nil && at != want {
		return refuse(page.ValueLost, "%s stops at %v; if keys do not move it, drag it", e.name, at)
	}
	return err
}

// slideWith presses one of two keys, the first to increase, for as long as that
// brings a slider nearer. It returns where the slider ends.
func (e element) slideWith(ctx context.Context, keys [2]string, at, want float64) (float64, error) {
	t := e.frame.tab
	for presses := 1; at != want; {
		key := keys[0]
		if want < at {
			key = keys[1]
		}
		if err := t.press(ctx, strings.Join(slices.Repeat([]string{key}, presses), " ")); err != nil {
			return at, err
		}
		if err := t.redrawn(ctx); err != nil {
			return at, err
		}
		now, err := e.sliderValue(ctx)
		if err != nil || math.Abs(want-now) >= math.Abs(want-at) {
			return now, err
		}
		step := math.Abs(now-at) / float64(presses)
		at, presses = now, min(max(int(math.Abs(want-now)/step), 1), maxSlides)
	}
	return at, nil
}

func (e element) sliderValue(ctx context.Context) (float64, error) {
	var f field
	if err := e.ask(ctx, &f, "field"); err != nil {
		return 0, err
	}
	value, err := strconv.ParseFloat(f.Value, 64)
	if err != nil {
		return 0, refuse(page.Invalid, "%s does not say what its value is; drag it instead", e.name)
	}
	return value, nil
}
