package openaifake

import (
	"slices"
	"strings"

	"errand/internal/testkit/fake"
)

// Brain stands in for the model. It may be called concurrently.
type Brain = func(Request) Reply

// Request is a valid request as the model would see it.
type Request struct {
	fake.Conversation
	Computer bool // the computer tool is declared
}

// Reply is what the model writes. The zero value is an empty reply.
type Reply struct {
	Text string
	// Commentary precedes the actions or the answer. Only the Responses API shows it.
	Commentary string
	// Actions make one computer_call, and SafetyCheck is a pending check's message on it.
	Actions     []Action
	SafetyCheck string
	Calls       []fake.Call
	// Reasoning is the number of hidden tokens. A reply that passes the output limit
	// with them is cut off.
	Reasoning int
	Refusal   string
	Filtered  bool // the content filter stops the reply
}

// Action is one of the computer tool's, in its wire form.
type Action map[string]any

// JSON is a reply whose text is a value's encoding.
func JSON(value any) Reply { return Reply{Text: fake.Encode(value)} }

// within cuts a reply to an output limit. tokens includes the reasoning.
func (r Reply) within(limit int) (cut Reply, tokens int, cutOff bool) {
	tokens = r.Reasoning + fake.Tokens(r.Text+r.Commentary+r.Refusal)
	for _, call := range r.Calls {
		tokens += fake.Tokens(call.Name + call.Arguments)
	}
	for _, action := range r.Actions {
		tokens += fake.Tokens(fake.Encode(action))
	}
	if limit == 0 || tokens <= limit {
		return r, tokens, false
	}
	r.Reasoning = min(r.Reasoning, limit)
	r.Text = strings.ToValidUTF8(r.Text[:min(len(r.Text), 4*(limit-r.Reasoning))], "")
	// What is left of a call still looks like one, but must not be carried out.
	r.Actions = r.Actions[:min(len(r.Actions), 1)]
	r.Calls = slices.Clone(r.Calls)
	for i, call := range r.Calls {
		r.Calls[i].Arguments = call.Arguments[:len(call.Arguments)/2]
	}
	return r, limit, true
}
