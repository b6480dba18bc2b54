package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"errand/internal/artifact"
	"errand/internal/meter"
)

// ConversationOptions are fixed for a conversation, which keeps its prefix cacheable.
type ConversationOptions struct {
	Model  meter.Model
	System string
	Tools  []Tool
	// Effort is left out for a model that has none; see CheckEffort.
	Effort  string
	NoCache bool
}

// OutputLimit is the most tokens in a reply, reasoning included: the usual number, or
// more at a high effort.
func (o ConversationOptions) OutputLimit(usual int) int {
	if slices.Contains([]string{"high", "xhigh", "max"}, o.Effort) {
		return 16384
	}
	return usual
}

// settings are what a dialect needs to know.
type settings struct {
	ConversationOptions
	purpose artifact.Purpose
	// format is set for a single structured call, where only the stable parts are
	// worth caching. Without it, every request is a prefix of the next.
	format *format
}

func (s settings) outputLimit() int {
	if s.format != nil {
		return s.OutputLimit(4096)
	}
	return s.OutputLimit(8192)
}

// effort is the effort to send, if any.
func (s settings) effort() string {
	if len(efforts(s.Model)) == 0 {
		return ""
	}
	return s.Effort
}

// dialect is one wire format with the history so far.
type dialect interface {
	turn(ctx context.Context, parts []Part, results []ToolResult) (Reply, error)
}

func newDialect(acct *meter.Account, s settings) (dialect, error) {
	s.purpose = cmp.Or(s.purpose, artifact.ForAgent)
	switch s.Model.Provider {
	case meter.Anthropic:
		return newMessages(acct, s), nil
	case meter.Google:
		return newGeminiChat(acct, s), nil
	case meter.OpenAI, meter.OpenRouter:
		// From gpt-5.4 on, chat completions refuse tools while the model reasons.
		if len(s.Tools) > 0 && s.Model.Provider == meter.OpenAI && gptVersion(s.Model.ID).atLeast(5, 4) {
			return newResponseChain(acct, s), nil
		}
		return newChat(acct, s), nil
	}
	return nil, fmt.Errorf("%s is not a model that writes text", s.Model.ID)
}

// Conversation is a tool loop's history with one model. It only ever grows, so
// providers can cache it and their signatures over it stay valid.
type Conversation struct {
	acct    *meter.Account
	options ConversationOptions
	dialect dialect
	open    []ToolCall // the calls that await a result
}

// NewConversation starts an empty conversation. It serves one goroutine.
func NewConversation(acct *meter.Account, options ConversationOptions) *Conversation {
	return &Conversation{acct: acct, options: options}
}

// Send adds a turn and returns the model's reply. results must answer each call
// of the last reply, in order; parts follow them. A reply that is empty, cut off
// or garbled is asked for once more, and then gives ErrMalformed. After an error
// or a refusal the history is as it was before.
func (c *Conversation) Send(ctx context.Context, parts []Part, results []ToolResult) (Reply, error) {
	if !slices.EqualFunc(c.open, results, func(call ToolCall, result ToolResult) bool { return call.ID == result.CallID }) {
		return Reply{}, fmt.Errorf("%d tool results do not answer the %d open calls in order", len(results), len(c.open))
	}
	if len(results) == 0 && len(blocks(parts)) == 0 {
		return Reply{}, errors.New("a turn needs a message or a tool result")
	}
	if c.dialect == nil {
		d, err := newDialect(c.acct, settings{ConversationOptions: c.options})
		if err != nil {
			return Reply{}, err
		}
		c.dialect = d
	}
	reply, err := c.dialect.turn(ctx, parts, results)
	if err == nil && !reply.Refused {
		c.open = reply.Calls
	}
	return reply, err
}

// parameters is the tool's schema as all providers take it: an object with
// properties, which names no JSON Schema draft.
func (t Tool) parameters() map[string]any {
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	maps.Copy(schema, t.Schema)
	delete(schema, "$schema")
	return schema
}
