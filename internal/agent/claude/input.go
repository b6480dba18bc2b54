package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"errand/internal/agent/computer"
	"errand/internal/page"
)

const (
	// notch is how far one notch of the wheel scrolls, in pixels.
	notch = 100
	// maxRepeat is the tools' own bound on the repeats of a key.
	maxRepeat = 100
)

// input holds the fields of every member of both tools. The API checks none of them.
type input struct {
	Action string `json:"action"` // the member, in a dated tool

	Coordinate      []float64 `json:"coordinate"`
	StartCoordinate []float64 `json:"start_coordinate"`
	Region          []float64 `json:"region"`
	Text            string    `json:"text"`
	Repeat          *int      `json:"repeat"`
	Duration        float64   `json:"duration"`
	ScrollDirection string    `json:"scroll_direction"`
	ScrollAmount    *float64  `json:"scroll_amount"`

	Target    *target  `json:"target"`
	From      *target  `json:"from"`
	Modifiers string   `json:"modifiers"`
	URL       string   `json:"url"`
	TabID     string   `json:"tab_id"`
	Filter    string   `json:"filter"`
	Ref       string   `json:"ref"`
	Query     string   `json:"query"`
	Value     any      `json:"value"`
	Paths     []string `json:"paths"`
}

// target is an element or a point.
type target struct {
	Ref string   `json:"ref"`
	X   *float64 `json:"x"`
	Y   *float64 `json:"y"`
}

func (in *input) read(raw json.RawMessage) error {
	err := json.Unmarshal(raw, in)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be this %s", wrong.Field, wrong.Value)
	}
	return err
}

// point maps the model's coordinates to the page.
func point(s computer.Screen, xy []float64) (page.Target, error) {
	if len(xy) != 2 {
		return page.Target{}, errors.New("a coordinate of the form [x, y] is required")
	}
	x, y := xy[0], xy[1]
	if x < 0 || y < 0 || x >= float64(s.Width) || y >= float64(s.Height) {
		return page.Target{}, fmt.Errorf("(%g, %g) is outside the %dx%d screen", x, y, s.Width, s.Height)
	}
	return page.Target{Point: new(s.ToPage(x, y))}, nil
}

// click returns the action for a member whose name ends in _click.
func click(member string) (a page.Action, ok bool) {
	a.Kind = page.Click
	switch member {
	case "left_click":
	case "right_click", "middle_click":
		a.Button = strings.TrimSuffix(member, "_click")
	case "double_click":
		a.Count = 2
	case "triple_click":
		a.Count = 3
	default:
		return page.Action{}, false
	}
	return a, true
}

func (in input) scroll() (page.Action, error) {
	notches := 3.0
	if in.ScrollAmount != nil {
		notches = *in.ScrollAmount
	}
	if notches <= 0 {
		return page.Action{}, errors.New("scroll_amount must be above 0")
	}
	switch pixels := notches * notch; in.ScrollDirection {
	case "up":
		return page.Action{Kind: page.Scroll, DY: -pixels}, nil
	case "down":
		return page.Action{Kind: page.Scroll, DY: pixels}, nil
	case "left":
		return page.Action{Kind: page.Scroll, DX: -pixels}, nil
	case "right":
		return page.Action{Kind: page.Scroll, DX: pixels}, nil
	}
	return page.Action{}, errors.New("scroll_direction must be up, down, left or right")
}

// common translates the members that are the same in both tools. maxSeconds is the
// tool's bound on a duration.
func (in input) common(member string, s computer.Screen, maxSeconds float64) (page.Action, error) {
	if in.Duration < 0 || in.Duration > maxSeconds {
		return page.Action{}, fmt.Errorf("duration must be from 0 to %g seconds", maxSeconds)
	}
	if in.Repeat != nil && (*in.Repeat < 1 || *in.Repeat > maxRepeat) {
		return page.Action{}, fmt.Errorf("repeat must be from 1 to %d", maxRepeat)
	}
	switch member {
	case "screenshot":
		return page.Action{Kind: page.Screenshot}, nil
	case "zoom":
		return in.zoom(s)
	case "wait":
		return page.Action{Kind: page.Wait, Seconds: in.Duration}, nil
	case "type":
		return page.Action{Kind: page.Type, Text: in.Text}, in.needText()
	case "hold_key":
		return page.Action{Kind: page.Press, Key: in.Text, Seconds: in.Duration}, in.needText()
	case "key":
		a := page.Action{Kind: page.Press, Key: in.Text}
		if in.Repeat != nil {
			a.Count = *in.Repeat
		}
		return a, in.needText()
	}
	return page.Action{}, fmt.Errorf("there is no action %q", member)
}

func (in input) needText() error {
	if in.Text == "" {
		return errors.New("text is required")
	}
	return nil
}

func (in input) zoom(s computer.Screen) (page.Action, error) {
	if r := in.Region; len(r) == 4 {
		from, to := s.ToPage(max(r[0], 0), max(r[1], 0)), s.ToPage(min(r[2], float64(s.Width)), min(r[3], float64(s.Height)))
		if to.X > from.X && to.Y > from.Y {
			return page.Action{Kind: page.Screenshot, Region: &page.Rect{X: from.X, Y: from.Y, Width: to.X - from.X, Height: to.Y - from.Y}}, nil
		}
	}
	return page.Action{}, fmt.Errorf("region must be [x0, y0, x1, y1], an area of the %dx%d screen", s.Width, s.Height)
}
