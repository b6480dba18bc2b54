package anthropicfake

import (
	"bytes"
	"image"

	"errand/internal/testkit/fake"
)

// Brain stands in for the model. It may be called concurrently.
type Brain = func(Request) Reply

// Script gives the nth reply in the nth turn of each conversation, and then repeats
// the last. For requests that carry no history, use fake.Sequence.
func Script(replies ...Reply) Brain {
	return func(r Request) Reply { return replies[min(r.Turn(), len(replies)-1)] }
}

// Request is a valid request as the model would see it.
type Request struct {
	fake.Conversation
	// Computer is the type of the declared computer tool, if any.
	Computer string
	Browser  bool // the browser toolset is declared
	// Forced is the tool that the reply must call.
	Forced string
}

// Screenshot decodes the last image of the conversation. It is nil if there is none.
func (r Request) Screenshot() image.Image {
	images := r.Images()
	if len(images) == 0 {
		return nil
	}
	decoded, _, _ := image.Decode(bytes.NewReader(images[len(images)-1].Data))
	return decoded
}

// Reply is what the model writes. The zero value is an empty reply.
type Reply struct {
	// Text is also the input of a forced tool, when there are no Calls.
	Text string
	// Actions call the declared computer tool or browser toolset, in its own shape.
	Actions []Action
	Calls   []fake.Call
	// Reasoning is the number of hidden tokens. A reply that passes the output limit
	// with them is cut off.
	Reasoning int
	Refusal   string
	Pause     bool // the turn is paused, and goes on when it is sent back
}

// Action is a member of the computer or browser toolset, with its input.
type Action struct {
	Name  string
	Input Input
}

// Input is an action's input, in its wire form.
type Input map[string]any

// Do is a reply that is a batch of actions.
func Do(actions ...Action) Reply { return Reply{Actions: actions} }

// Click is the computer tool's left click.
func Click(x, y int) Action { return Action{"left_click", Input{"coordinate": []int{x, y}}} }

// Scroll is the computer tool's scroll, by notches of the wheel.
func Scroll(x, y int, direction string, notches int) Action {
	return Action{"scroll", Input{"coordinate": []int{x, y}, "scroll_direction": direction, "scroll_amount": notches}}
}

// Type types text, with either tool.
func Type(text string) Action { return Action{"type", Input{"text": text}} }

// Key presses a chord, with either tool.
func Key(chord string) Action { return Action{"key", Input{"text": chord}} }

// Screenshot asks for a screenshot, with either tool.
func Screenshot() Action { return Action{Name: "screenshot"} }

// ClickRef is the browser toolset's left click on an element.
func ClickRef(ref string) Action { return Action{"left_click", Input{"target": Ref(ref)}} }

// Ref is the browser toolset's target for an element.
func Ref(ref string) Input { return Input{"type": "ref", "ref": ref} }

// At is the browser toolset's target for a point.
func At(x, y int) Input { return Input{"type": "coordinate", "x": x, "y": y} }
