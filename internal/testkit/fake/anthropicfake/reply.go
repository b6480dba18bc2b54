package anthropicfake

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"errand/internal/testkit/fake"
)

// message is a reply in the making, within the request's output limit.
type message struct {
	id, model string
	content   []object
	tokens    int
	limit     int
	stop      string
	details   any
}

// spend counts output, and returns how much of it fits.
func (m *message) spend(tokens int) int {
	fits := min(tokens, m.limit-m.tokens)
	if m.tokens += fits; fits < tokens {
		m.stop = "max_tokens"
	}
	return fits
}

// write turns the brain's reply into a message. An error means that the brain did
// what no model could.
func (p *parser) write(r Reply) (*message, error) {
	m := &message{id: "msg_" + rand.Text(), model: p.Model, content: []object{}, limit: p.MaxTokens}
	if r.Refusal != "" {
		m.stop, m.details = "refusal", object{"type": "refusal", "category": "general_harms", "explanation": r.Refusal}
		return m, nil
	}
	if p.Forced != "" && r.Calls == nil && r.Text != "" {
		r.Text, r.Calls = "", []fake.Call{{Name: p.Forced, Arguments: r.Text}}
	}
	calls, err := p.toolUses(r)
	if err != nil {
		return nil, err
	}
	signature := p.think(m, r)
	if r.Text != "" && m.stop == "" {
		fits := m.spend(fake.Tokens(r.Text))
		m.content = append(m.content, object{"type": "text", "text": strings.ToValidUTF8(r.Text[:min(len(r.Text), 4*fits)], "")})
	}
	for _, call := range calls {
		if m.stop != "" {
			break
		}
		if m.spend(callTokens(call["name"].(string), string(call["input"].(json.RawMessage)))); m.stop != "" {
			call["input"] = json.RawMessage("{}")
		}
		toolset, _ := call["toolset_name"].(string)
		p.server.calls.Store(call["id"], issued{toolset, signature})
		m.content = append(m.content, call)
	}
	switch {
	case len(calls) > 0:
		m.stop = cmp.Or(m.stop, "tool_use")
	case r.Pause:
		m.stop = cmp.Or(m.stop, "pause_turn")
		p.server.paused.Store(r.Text, nil)
	default:
		m.stop = cmp.Or(m.stop, "end_turn")
	}
	return m, nil
}

// think spends the hidden tokens, in a thinking block if the request allows one.
func (p *parser) think(m *message, r Reply) (signature string) {
	if !p.thinks {
		m.spend(r.Reasoning)
		return ""
	}
	t := thought{prefix: string(p.prefix.Sum(nil)), tokens: m.spend(cmp.Or(r.Reasoning, 12))}
	if p.showsThinking {
		t.text = "Let me look at this."
	}
	// A real signature holds the thinking, encrypted, and so is at least as long.
	signature = rand.Text() + strings.Repeat("AAAA", t.tokens)
	p.server.thoughts.Store(signature, t)
	m.content = append(m.content, object{"type": "thinking", "thinking": t.text, "signature": signature})
	return signature
}

func (p *parser) toolUses(r Reply) ([]object, error) {
	var calls []object
	add := func(name string, input []byte) object {
		calls = append(calls, object{
			"type": "tool_use", "id": "toolu_" + rand.Text(), "name": name,
			"input": json.RawMessage(input), "caller": object{"type": "direct"},
		})
		return calls[len(calls)-1]
	}
	for _, action := range r.Actions {
		input, name, toolset := Input{}, action.Name, "computer"
		maps.Copy(input, action.Input)
		switch {
		case p.Browser:
			toolset = "browser"
		case p.Computer != computerToolset:
			input["action"], name, toolset = name, "computer", ""
		}
		data, err := json.Marshal(input)
		if err != nil || !p.enabled[strings.TrimPrefix(toolset+"."+name, ".")] {
			return nil, fmt.Errorf("the brain called %s, which the request does not offer", action.Name)
		}
		if call := add(name, data); toolset != "" {
			call["toolset_name"] = toolset
		}
	}
	for _, call := range r.Calls {
		input := []byte(cmp.Or(call.Arguments, "{}"))
		if !json.Valid(input) {
			return nil, fmt.Errorf("the brain's input for %s is not JSON", call.Name)
		}
		add(call.Name, input)
	}
	if p.oneCall {
		calls = calls[:min(1, len(calls))]
	}
	return calls, nil
}

func (m *message) body(u usage) object {
	return object{
		"id": m.id, "type": "message", "role": "assistant", "model": m.model, "content": m.content,
		"stop_reason": m.stop, "stop_sequence": nil, "stop_details": m.details, "usage": u.body(),
	}
}

func (m *message) events(u usage) []fake.Event {
	var events []fake.Event
	send := func(kind string, data object) {
		data["type"] = kind
		events = append(events, fake.Event{Name: kind, Data: data})
	}
	u.output = 1
	start := m.body(u)
	start["content"], start["stop_reason"], start["stop_details"] = []object{}, nil, nil
	send("message_start", object{"message": start})
	send("ping", object{})
	for i, block := range m.content {
		empty, deltas := split(block)
		send("content_block_start", object{"index": i, "content_block": empty})
		for _, delta := range deltas {
			send("content_block_delta", object{"index": i, "delta": delta})
		}
		send("content_block_stop", object{"index": i})
	}
	send("message_delta", object{
		"delta": object{"stop_reason": m.stop, "stop_sequence": nil, "stop_details": m.details},
		"usage": object{"output_tokens": m.tokens},
	})
	send("message_stop", object{})
	return events
}

// split returns a block as a stream opens it, and the deltas that fill it.
func split(block object) (empty object, deltas []object) {
	empty = maps.Clone(block)
	if input, ok := block["input"].(json.RawMessage); ok {
		empty["input"] = object{}
		return empty, []object{{"type": "input_json_delta", "partial_json": string(input)}}
	}
	for _, field := range []string{"text", "thinking", "signature"} {
		if value, ok := block[field]; ok {
			empty[field] = ""
			deltas = append(deltas, object{"type": field + "_delta", field: value})
		}
	}
	return empty, deltas
}
