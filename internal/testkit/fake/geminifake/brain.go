package geminifake

import (
	"strings"

	"errand/internal/testkit/fake"
)

// Brain stands in for the model. It may be called concurrently.
type Brain = func(Request) Reply

// Request is a valid request as the model would see it.
type Request struct {
	fake.Conversation
	Computer bool // the computer-use tool is declared
}

// Reply is what the model writes. The zero value is an empty reply.
type Reply struct {
	Text  string
	Calls []Call
	// Thinking is the number of hidden tokens. A reply that passes the output limit
	// with them is cut off.
	Thinking int
	// Finish replaces STOP with a reason such as SAFETY or MALFORMED_FUNCTION_CALL.
	Finish string
	// Blocked refuses the prompt for this reason, with no candidate.
	Blocked string
}

// Call is a function call.
type Call struct {
	Name string
	Args Args
	// Confirm is the explanation of a safety decision that requires confirmation.
	Confirm string
}

// Args are a call's arguments.
type Args = map[string]any

// within cuts a reply to an output limit. tokens does not include the thinking.
func (r Reply) within(limit int) (cut Reply, tokens int) {
	tokens = fake.Tokens(r.Text)
	for _, call := range r.Calls {
		tokens += fake.Tokens(call.Name + fake.Encode(call.Args))
	}
	if limit == 0 || r.Thinking+tokens <= limit {
		return r, tokens
	}
	thinking := min(r.Thinking, limit)
	text := strings.ToValidUTF8(r.Text[:min(len(r.Text), 4*(limit-thinking))], "")
	return Reply{Text: text, Thinking: thinking, Finish: "MAX_TOKENS"}, limit - thinking
}
