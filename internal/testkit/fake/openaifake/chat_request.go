package openaifake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"errand/internal/testkit/fake"
)

type chatRequest struct {
	sampling
	Model               string        `json:"model"`
	Messages            []chatMessage `json:"messages"`
	MaxTokens           int           `json:"max_tokens"`
	MaxCompletionTokens int           `json:"max_completion_tokens"`
	ReasoningEffort     string        `json:"reasoning_effort"`
	FrequencyPenalty    float64       `json:"frequency_penalty"`
	PresencePenalty     float64       `json:"presence_penalty"`
	Seed                int64         `json:"seed"`
	Stream              bool          `json:"stream"`
	StreamOptions       *struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	ResponseFormat *struct {
		Type       string     `json:"type"`
		JSONSchema definition `json:"json_schema"`
	} `json:"response_format"`
	Tools []struct {
		Type     string     `json:"type"`
		Function definition `json:"function"`
	} `json:"tools"`
	ToolChoice json.RawMessage `json:"tool_choice"`

	// OpenRouter's own.
	Reasoning *struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	CacheControl *cacheControl `json:"cache_control"`
}

type cacheControl struct {
	Type string `json:"type"`
	TTL  string `json:"ttl"`
}

type chatMessage struct {
	Role       string            `json:"role"`
	Name       string            `json:"name"`
	Content    content[chatPart] `json:"content"`
	Refusal    *string           `json:"refusal"`
	ToolCalls  []toolCall        `json:"tool_calls"`
	ToolCallID string            `json:"tool_call_id"`
	// ReasoningDetails is OpenRouter's carrier for the makers' signatures.
	ReasoningDetails []reasoningDetail `json:"reasoning_details"`
}

type chatPart struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL struct {
		URL    string `json:"url"`
		Detail string `json:"detail"`
	} `json:"image_url"`
	Breakpoint   *breakpoint   `json:"prompt_cache_breakpoint"`
	CacheControl *cacheControl `json:"cache_control"`
}

type toolCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type reasoningDetail struct {
	Type string `json:"type"`
	Data string `json:"data"`
}

func signature(calls []toolCall) reasoningDetail {
	return reasoningDetail{"reasoning.encrypted", "signed-" + calls[0].ID}
}

// checkSettings refuses the settings that the host or the model does not take.
func (s *server) checkSettings(r *chatRequest, m model) error {
	switch {
	case len(r.Messages) == 0:
		return errors.New("missing required parameter: 'messages'")
	case r.StreamOptions != nil && !r.Stream:
		return errors.New("the 'stream_options' parameter is only allowed when 'stream' is enabled")
	case s.host == openRouter:
		return nil // it drops what a model does not take
	case r.Reasoning != nil || r.CacheControl != nil:
		return errors.New("unknown parameter: 'reasoning' or 'cache_control'")
	case s.host == selfHosted && (r.MaxCompletionTokens != 0 || r.CacheOptions != nil):
		return m.unsupported("max_completion_tokens or prompt_cache_options")
	case s.host == selfHosted:
		return nil
	case m.reasons && r.MaxTokens != 0:
		return m.unsupported("max_tokens (use max_completion_tokens)")
	case m.reasons && (r.FrequencyPenalty != 0 || r.PresencePenalty != 0):
		return m.unsupported("frequency_penalty or presence_penalty")
	case len(r.Tools) > 0 && r.ReasoningEffort != "none" && (m.breakpoints || m.reasons && r.ReasoningEffort != ""):
		return fmt.Errorf("function tools with reasoning_effort are not supported for %s in /v1/chat/completions; use /v1/responses", m.id)
	}
	return m.check(r.sampling, r.ReasoningEffort)
}

// readChat validates a request, and lays it out.
func (s *server) readChat(r *chatRequest, m model) (Request, *prompt, error) {
	request := Request{Conversation: fake.Conversation{Model: r.Model, Effort: r.ReasoningEffort, MaxTokens: cmp.Or(r.MaxCompletionTokens, r.MaxTokens)}}
	if r.Reasoning != nil {
		request.Effort = r.Reasoning.Effort
	}
	p := new(prompt)
	errs := []error{s.checkSettings(r, m)}
	for _, tool := range r.Tools {
		errs = append(errs, expect("a tool's type", tool.Type, "function"), tool.Function.declare(&request, p))
	}
	if format := r.ResponseFormat; format != nil && format.Type == "json_schema" {
		request.Schema = format.JSONSchema.Schema
		p.hidden(string(request.Schema))
		errs = append(errs, format.JSONSchema.check(request.Schema))
	} else if format != nil {
		errs = append(errs, expect("response_format.type", format.Type, "text", "json_object"))
	}
	for _, message := range r.Messages {
		errs = append(errs, s.addMessage(p, message, m))
	}
	if m.markers && len(p.marks()) > writesPerRequest {
		errs = append(errs, errors.New("a maximum of 4 blocks with cache_control may be provided"))
	}
	request.Messages = p.messages
	return request, p, errors.Join(append(errs, checkAnswered(r.Messages))...)
}

func expect(what, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("invalid value: '%s' for %s; supported values are %q", value, what, allowed)
	}
	return nil
}

func (s *server) addMessage(p *prompt, message chatMessage, m model) error {
	role := message.Role
	if role == "developer" && s.host != selfHosted {
		role = "system"
	}
	signed := len(message.ToolCalls) > 0 && slices.Contains(message.ReasoningDetails, signature(message.ToolCalls))
	switch {
	case message.Content.empty() && len(message.ToolCalls) == 0:
		return fmt.Errorf("a %s message has no content", role)
	case message.ToolCalls != nil && len(message.ToolCalls) == 0:
		return errors.New("invalid 'tool_calls': empty array")
	case s.host != openRouter && message.ReasoningDetails != nil:
		return errors.New("unknown parameter: 'reasoning_details'")
	case s.host == openRouter && len(message.ToolCalls) > 0 && !signed:
		return errors.New("reasoning details must be preserved in each request")
	}
	p.begin(role)
	err := message.Content.addTo(p, func(part chatPart) error { return s.addPart(p, part, role, m) })
	for _, call := range message.ToolCalls {
		p.hidden(call.Function.Name + call.Function.Arguments)
	}
	return cmp.Or(expect("role", role, "system", "user", "assistant", "tool"), err)
}

func (s *server) addPart(p *prompt, part chatPart, role string, m model) error {
	switch {
	case part.Type == "text":
		p.text(part.Text)
	case part.Type == "image_url" && role == "user":
		if err := p.image(part.ImageURL.URL, part.ImageURL.Detail, m); err != nil {
			return err
		}
	default:
		return fmt.Errorf("a %s message cannot hold a part of type '%s'", role, part.Type)
	}
	if part.CacheControl != nil {
		if s.host != openRouter || part.CacheControl.Type != "ephemeral" {
			return errors.New("unknown parameter: 'cache_control'")
		}
		p.mark()
	}
	return part.Breakpoint.addTo(p, m)
}

// checkAnswered requires that tool messages follow their calls at once, one for each.
func checkAnswered(messages []chatMessage) error {
	var open []string
	for _, message := range append(slices.Clip(messages), chatMessage{}) {
		if message.Role == "tool" {
			i := slices.Index(open, message.ToolCallID)
			if i < 0 {
				return errors.New("messages with role 'tool' must be a response to a preceding message with 'tool_calls'")
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			return fmt.Errorf("the following tool_call_ids did not have response messages: %v", open)
		}
		for _, call := range message.ToolCalls {
			open = append(open, call.ID)
		}
	}
	return nil
}
