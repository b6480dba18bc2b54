package openaifake

import (
	"maps"
	"slices"
	"time"

	"errand/internal/testkit/fake"
)

// complete serves chat completions.
func (s *server) complete(body []byte) (fake.Response, error) {
	var r chatRequest
	if err := fake.Decode(body, &r); err != nil {
		return fake.Response{}, err
	}
	m, err := s.model(r.Model)
	if err != nil {
		return fake.Response{}, err
	}
	request, p, err := s.readChat(&r, m)
	if err != nil {
		return fake.Response{}, err
	}
	used := s.read(m, p, m.breakpoints && !r.explicit() || m.markers && r.CacheControl != nil)
	reply, tokens, cutOff := s.brain(request).within(request.MaxTokens)
	used.output, used.reasoning = tokens, reply.Reasoning

	response := fake.Response{Cost: m.cost(used)}
	counts := used.wire("prompt_tokens", "completion_tokens")
	switch s.host {
	case openRouter:
		counts["cost"] = response.Cost
	case selfHosted:
		counts["prompt_tokens_details"], counts["completion_tokens_details"] = nil, nil
	}
	head := object{"id": s.id("chatcmpl-"), "created": time.Now().Unix(), "model": r.Model}
	message, finish := s.assistantMessage(reply, r.Stream), finishReason(reply, cutOff)
	if !r.Stream {
		choice := object{"index": 0, "message": message, "finish_reason": finish, "logprobs": nil}
		response.Body = with(head, object{"object": "chat.completion", "choices": []object{choice}, "usage": counts})
		return response, nil
	}
	head["object"] = "chat.completion.chunk"
	for _, choice := range deltas(message, finish) {
		response.Events = append(response.Events, fake.Event{Data: with(head, object{"choices": []object{choice}})})
	}
	if s.host == openRouter || r.StreamOptions != nil && r.StreamOptions.IncludeUsage {
		response.Events = append(response.Events, fake.Event{Data: with(head, object{"choices": []object{}, "usage": counts})})
	}
	response.Events = append(response.Events, fake.Event{Data: "[DONE]"})
	return response, nil
}

func with(base, more object) object {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func finishReason(reply Reply, cutOff bool) string {
	switch {
	case cutOff:
		return "length"
	case reply.Filtered:
		return "content_filter"
	case len(reply.Calls) > 0:
		return "tool_calls"
	}
	return "stop"
}

func (s *server) assistantMessage(reply Reply, streamed bool) object {
	message := object{"role": "assistant", "content": reply.Text, "refusal": nil}
	if reply.Text == "" {
		message["content"] = nil
	}
	if reply.Refusal != "" {
		message["refusal"] = reply.Refusal
	}
	if len(reply.Calls) == 0 {
		return message
	}
	calls := make([]toolCall, len(reply.Calls))
	for i, call := range reply.Calls {
		calls[i] = toolCall{ID: s.id("call_"), Type: "function"}
		calls[i].Function.Name, calls[i].Function.Arguments = call.Name, call.Arguments
		if streamed {
			calls[i].Index = &i
		}
	}
	message["tool_calls"] = calls
	if s.host == openRouter {
		message["reasoning_details"] = []reasoningDetail{signature(calls)}
	}
	return message
}

// deltas cuts a message into the choices of a stream's chunks.
func deltas(message object, finish string) []object {
	text, _ := message["content"].(string)
	choices := []object{{"index": 0, "delta": with(message, object{"content": ""}), "finish_reason": nil}}
	for piece := range slices.Chunk([]rune(text), 16) {
		choices = append(choices, object{"index": 0, "delta": object{"content": string(piece)}, "finish_reason": nil})
	}
	return append(choices, object{"index": 0, "delta": object{}, "finish_reason": finish})
}
