package openaifake

import (
	"errors"
	"time"

	"errand/internal/testkit/fake"
)

// respond serves the Responses API, without streaming.
func (s *server) respond(body []byte) (fake.Response, error) {
	var r responsesRequest
	if err := fake.Decode(body, &r); err != nil {
		return fake.Response{}, err
	}
	m, err := s.model(r.Model)
	if err != nil {
		return fake.Response{}, err
	}
	request, preamble, err := r.preamble(m)
	if err != nil {
		return fake.Response{}, err
	}
	c, err := s.resume(&r, m)
	if err != nil {
		return fake.Response{}, err
	}
	if request.Computer && c.pictures > 1 {
		return fake.Response{}, errors.New("the computer tool cannot use multiple image inputs")
	}
	whole := preamble.then(c.prompt)
	request.Messages = whole.messages
	used := s.read(m, whole, !r.explicit())
	reply, tokens, cutOff := s.brain(request).within(request.MaxTokens)
	used.output, used.reasoning = tokens, reply.Reasoning

	id, status, incomplete := s.id("resp_"), "completed", object(nil)
	if cutOff {
		status, incomplete = "incomplete", object{"reason": "max_output_tokens"}
	} else if reply.Filtered {
		status, incomplete = "incomplete", object{"reason": "content_filter"}
	}
	output := s.outputItems(reply, status, c)
	c.prompt.begin("assistant")
	c.prompt.messages[len(c.prompt.messages)-1].Text = reply.Text
	c.prompt.spans = append(c.prompt.spans, fake.Span{Content: id, Tokens: tokens})
	if r.Store == nil || *r.Store {
		s.stored.Store(id, c)
	}
	return fake.Response{Cost: m.cost(used), Body: object{
		"id": id, "object": "response", "created_at": time.Now().Unix(), "model": r.Model, "status": status,
		"error": nil, "incomplete_details": incomplete, "output": output, "usage": used.wire("input_tokens", "output_tokens"),
	}}, nil
}

// outputItems spells a reply, and opens its calls in the conversation.
func (s *server) outputItems(reply Reply, status string, c *conversation) []object {
	items := []object{}
	if reply.Reasoning > 0 {
		items = append(items, object{"type": "reasoning", "id": s.id("rs_"), "summary": []object{}, "encrypted_content": s.id("gAAAA")})
	}
	say := func(phase string, part object) {
		items = append(items, object{"type": "message", "id": s.id("msg_"), "role": "assistant", "status": status, "phase": phase, "content": []object{part}})
	}
	if reply.Commentary != "" {
		say("commentary", object{"type": "output_text", "text": reply.Commentary, "annotations": []object{}})
	}
	if reply.Text != "" {
		say("final_answer", object{"type": "output_text", "text": reply.Text, "annotations": []object{}})
	}
	if reply.Refusal != "" {
		say("final_answer", object{"type": "refusal", "refusal": reply.Refusal})
	}
	for _, call := range reply.Calls {
		id := s.id("call_")
		c.open[id] = openCall{output: "function_call_output"}
		items = append(items, object{"type": "function_call", "id": s.id("fc_"), "call_id": id, "status": status, "name": call.Name, "arguments": call.Arguments})
	}
	if len(reply.Actions) > 0 {
		id, call := s.id("call_"), openCall{output: "computer_call_output"}
		item := object{"type": "computer_call", "id": s.id("cu_"), "call_id": id, "status": status, "actions": reply.Actions}
		if reply.SafetyCheck != "" {
			call.checks = []string{s.id("cu_sc_")}
			item["pending_safety_checks"] = []safetyCheck{{call.checks[0], new("sensitive_domain"), &reply.SafetyCheck}}
		}
		c.open[id] = call
		items = append(items, item)
	}
	return items
}
