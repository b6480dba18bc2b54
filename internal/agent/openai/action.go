package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3/packages/param"

	"errand/internal/agent/computer"
	"errand/internal/page"
)

// waitSeconds is the pause that OpenAI's guide gives the wait action.
const waitSeconds = 2

// computerCall is what errand reads of a computer_call item.
type computerCall struct {
	CallID  string            `json:"call_id"`
	Actions []json.RawMessage `json:"actions"`
	// Action is the single one that the item's type also allows.
	Action json.RawMessage `json:"action"`
	Checks []safetyCheck   `json:"pending_safety_checks"`
}

type safetyCheck struct {
	ID      string            `json:"id"`
	Code    param.Opt[string] `json:"code"`
	Message param.Opt[string] `json:"message"`
}

// actions translates the call. One that asks for nothing still gets a screenshot.
func (c computerCall) actions(screen computer.Screen) []page.Action {
	batch := c.Actions
	if len(batch) == 0 {
		if len(c.Action) == 0 || string(c.Action) == "null" {
			return []page.Action{{Kind: page.Screenshot}}
		}
		batch = []json.RawMessage{c.Action}
	}
	actions := make([]page.Action, len(batch))
	for i, raw := range batch {
		wire := wireAction{screen: screen}
		err := json.Unmarshal(raw, &wire)
		if err == nil {
			actions[i], err = wire.translate()
		}
		if err != nil {
			actions[i] = page.Action{Kind: page.Kind(wire.Type), Invalid: err.Error()}
		}
		actions[i].Raw = raw
	}
	return actions
}

// wireAction holds the fields of every action. The SDK's type would turn a missing
// coordinate into a click at the corner.
type wireAction struct {
	Type    string       `json:"type"`
	Button  string       `json:"button"`
	X       *float64     `json:"x"`
	Y       *float64     `json:"y"`
	Keys    []string     `json:"keys"`
	Path    []page.Point `json:"path"`
	ScrollX float64      `json:"scroll_x"`
	ScrollY float64      `json:"scroll_y"`
	Text    string       `json:"text"`

	screen computer.Screen // that the coordinates are on
}

func (w wireAction) translate() (page.Action, error) {
	keys := strings.Join(w.Keys, "+")
	switch w.Type {
	case "click":
		return w.click(keys)
	case "double_click":
		return w.at(page.Action{Kind: page.Click, Count: 2, Modifiers: keys})
	case "move":
		return w.at(page.Action{Kind: page.Hover, Modifiers: keys})
	case "scroll":
		by := w.screen.ToPage(w.ScrollX, w.ScrollY)
		return w.at(page.Action{Kind: page.Scroll, DX: by.X, DY: by.Y, Modifiers: keys})
	case "drag":
		return w.drag(keys)
	case "keypress":
		return page.Action{Kind: page.Press, Key: keys}, nil
	case "type":
		return page.Action{Kind: page.Type, Text: w.Text}, nil
	case "wait":
		return page.Action{Kind: page.Wait, Seconds: waitSeconds}, nil
	case "screenshot":
		return page.Action{Kind: page.Screenshot}, nil
	}
	return page.Action{}, fmt.Errorf("there is no action %q", w.Type)
}

func (w wireAction) click(keys string) (page.Action, error) {
	click := page.Action{Kind: page.Click, Modifiers: keys}
	switch w.Button {
	case "", "left":
	case "right":
		click.Button = "right"
	case "wheel", "middle":
		click.Button = "middle"
	case "back":
		return page.Action{Kind: page.Back}, nil
	case "forward":
		return page.Action{Kind: page.Forward}, nil
	default:
		return click, fmt.Errorf("there is no button %q", w.Button)
	}
	return w.at(click)
}

func (w wireAction) drag(keys string) (page.Action, error) {
	var path []page.Point
	for _, point := range w.Path {
		path = append(path, w.screen.ToPage(point.X, point.Y))
	}
	last := len(path) - 1
	if last < 1 {
		return page.Action{}, errors.New("a drag needs a path of at least two points")
	}
	return page.Action{Kind: page.Drag, Target: page.Target{Point: &path[0]}, Via: path[1:last], To: page.Target{Point: &path[last]}, Modifiers: keys}, nil
}

func (w wireAction) at(action page.Action) (page.Action, error) {
	if w.X == nil || w.Y == nil {
		return action, fmt.Errorf("%s needs x and y", w.Type)
	}
	action.Target.Point = new(w.screen.ToPage(*w.X, *w.Y))
	return action, nil
}
