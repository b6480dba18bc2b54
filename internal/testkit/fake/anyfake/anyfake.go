// Package anyfake runs every vendor's fake behind one brain, which answers in no
// vendor's terms. It suits tests that put several agents through the same steps.
package anyfake

import (
	"encoding/json"
	"maps"
	"testing"

	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anthropicfake"
	"errand/internal/testkit/fake/geminifake"
	"errand/internal/testkit/fake/openaifake"
)

// Servers are the running fakes.
type Servers map[meter.Provider]*fake.Server

// Start runs fakes of Anthropic, OpenAI, Google and OpenRouter until the test ends.
func Start(t testing.TB, brain Brain) Servers {
	return Servers{
		meter.Anthropic:  anthropicfake.Start(t, brain.anthropic),
		meter.OpenAI:     openaifake.Start(t, brain.openAI),
		meter.Google:     geminifake.Start(t, brain.gemini),
		meter.OpenRouter: openaifake.StartOpenRouter(t, brain.openAI),
	}
}

// Env returns the variables that lead to all of the fakes.
func (s Servers) Env() map[string]string {
	env := map[string]string{}
	for _, server := range s {
		maps.Copy(env, server.Env())
	}
	return env
}

// Getenv looks a variable up in Env.
func (s Servers) Getenv(name string) string { return s.Env()[name] }

// Bill adds up the bills.
func (s Servers) Bill() (total money.USD) {
	for _, server := range s {
		total += server.Bill()
	}
	return total
}

// Rejections returns why any of the fakes refused a request.
func (s Servers) Rejections() (all []string) {
	for _, server := range s {
		all = append(all, server.Rejections()...)
	}
	return all
}

// Brain stands in for every model. It is called concurrently.
type Brain func(Request) Reply

// Request is what any vendor's request comes to.
type Request struct {
	Model string
	Turn  int // the model's earlier replies in this conversation
	// Prompt is all of the text, and Latest what was sent since the last reply.
	Prompt, Latest string
	Images         []page.Image // sent since the last reply
	Tools          []string     // the names of the declared functions
	// Schema is set when the reply must be JSON that fits it.
	Schema json.RawMessage
}

// Reply is what the model writes. The zero value is an empty reply.
type Reply struct {
	Text    string
	Actions []Action // for whichever computer-use tool is declared
	Calls   []Call
	Refusal string
	// Confirm has the vendor ask for confirmation of the actions, for this reason.
	// Anthropic has no such signal, and lets them through.
	Confirm string
	// Reasoning is the number of hidden tokens. Enough of them cut the reply off.
	Reasoning int
}

// Call is a function call.
type Call = fake.Call

// Action is a computer-use action. Its position is in pixels of the last screenshot.
type Action struct {
	kind page.Kind
	x, y int
	text string
	down int
}

// Click is a left click. Gemini's grid may move it by a pixel.
func Click(x, y int) Action { return Action{kind: page.Click, x: x, y: y} }

// Type types text into whatever has the focus.
func Type(text string) Action { return Action{kind: page.Type, text: text} }

// Press presses a chord, such as Enter or ctrl+a.
func Press(chord string) Action { return Action{kind: page.Press, text: chord} }

// ScrollDown turns the wheel at a position, by notches of 100 pixels.
func ScrollDown(x, y, notches int) Action {
	return Action{kind: page.Scroll, x: x, y: y, down: notches}
}

// Do is a reply that is one step of actions.
func Do(actions ...Action) Reply { return Reply{Actions: actions} }

// Say is a reply that ends a run with an answer.
func Say(answer string) Reply { return Reply{Text: answer} }

// JSON is a reply whose text is a value's encoding.
func JSON(value any) Reply { return Say(fake.Encode(value)) }

// Script gives the nth reply in the nth turn of each conversation, and then repeats
// the last. It keeps no state, so it serves parallel runs and retries.
func Script(replies ...Reply) Brain {
	return func(r Request) Reply { return replies[min(r.Turn, len(replies)-1)] }
}

// Structured returns a brain that hands each request with a schema to answer, whose
// result is encoded as JSON. Other requests still go to b.
func (b Brain) Structured(answer func(prompt string, schema json.RawMessage) any) Brain {
	return func(r Request) Reply {
		if r.Schema != nil {
			return JSON(answer(r.Prompt, r.Schema))
		}
		return b(r)
	}
}
