package openaifake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"errand/internal/testkit/fake"
)

type responsesRequest struct {
	sampling
	Model           string                   `json:"model"`
	Instructions    string                   `json:"instructions"`
	Input           content[json.RawMessage] `json:"input"`
	Previous        string                   `json:"previous_response_id"`
	MaxOutputTokens int                      `json:"max_output_tokens"`
	Truncation      string                   `json:"truncation"`
	Include         []string                 `json:"include"`
	Tools           []json.RawMessage        `json:"tools"`
	ToolChoice      json.RawMessage          `json:"tool_choice"`
	Reasoning       struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary"`
	} `json:"reasoning"`
	Text struct {
		Format struct {
			Type string `json:"type"`
			definition
		} `json:"format"`
	} `json:"text"`
}

type inputPart struct {
	Type        string      `json:"type"`
	Text        string      `json:"text"`
	ImageURL    string      `json:"image_url"`
	Detail      string      `json:"detail"`
	Breakpoint  *breakpoint `json:"prompt_cache_breakpoint"`
	Annotations []any       `json:"annotations"`
}

// itemHead holds the fields that any item may have.
type itemHead struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Status string `json:"status"`
}

type safetyCheck struct {
	ID      string  `json:"id"`
	Code    *string `json:"code"`
	Message *string `json:"message"`
}

// computerToolTokens is what the tool's definition adds to a prompt. It is a guess.
const computerToolTokens = 1100

// conversation is what the server stores behind a response's id.
type conversation struct {
	prompt *prompt
	open   map[string]openCall // by call id
	// pictures counts the images in messages.
	pictures int
}

type openCall struct {
	output string // the type of the item that must answer it
	checks []string
}

// preamble validates the settings, and lays out what precedes the conversation.
func (r *responsesRequest) preamble(m model) (Request, *prompt, error) {
	request := Request{Conversation: fake.Conversation{Model: r.Model, Effort: r.Reasoning.Effort, MaxTokens: r.MaxOutputTokens}}
	p := new(prompt)
	errs := []error{m.check(r.sampling, request.Effort), expect("truncation", r.Truncation, "", "auto", "disabled")}
	if r.MaxOutputTokens != 0 && r.MaxOutputTokens < 16 {
		errs = append(errs, errors.New("invalid 'max_output_tokens': expected a value >= 16"))
	}
	for _, tool := range r.Tools {
		errs = append(errs, declareTool(tool, m, &request, p))
	}
	if format := r.Text.Format; format.Type == "json_schema" {
		request.Schema = format.Schema
		p.hidden(string(format.Schema))
		errs = append(errs, format.check(format.Schema))
	}
	if r.Instructions != "" {
		p.begin("system")
		p.text(r.Instructions)
	}
	return request, p, errors.Join(errs...)
}

func declareTool(raw json.RawMessage, m model, request *Request, p *prompt) error {
	kind := gjson.GetBytes(raw, "type").Str
	if kind == "computer" && m.reasons {
		request.Computer = true
		p.spans = append(p.spans, fake.Span{Content: kind, Tokens: computerToolTokens})
		return fake.Decode(raw, &struct{ Type string }{})
	}
	if kind != "function" {
		return m.unsupported("the tool '" + kind + "'")
	}
	var tool struct {
		Type string `json:"type"`
		definition
	}
	if err := fake.Decode(raw, &tool); err != nil {
		return err
	}
	return tool.declare(request, p)
}

// resume returns the stored conversation with the request's input added.
func (s *server) resume(r *responsesRequest, m model) (*conversation, error) {
	c := &conversation{prompt: new(prompt), open: map[string]openCall{}}
	if r.Previous != "" {
		stored, ok := s.stored.Load(r.Previous)
		if !ok {
			return nil, fmt.Errorf("previous response with id '%s' not found", r.Previous)
		}
		previous := stored.(*conversation)
		c = &conversation{c.prompt.then(previous.prompt), maps.Clone(previous.open), previous.pictures}
	}
	if r.Input.empty() {
		return nil, errors.New("missing required parameter: 'input'")
	}
	if r.Input.text != nil {
		c.prompt.begin("user")
	}
	if err := r.Input.addTo(c.prompt, func(item json.RawMessage) error { return c.add(item, m) }); err != nil {
		return nil, err
	}
	if len(c.open) > 0 {
		return nil, fmt.Errorf("no tool output found for the calls %v", slices.Sorted(maps.Keys(c.open)))
	}
	return c, nil
}

func (c *conversation) add(item json.RawMessage, m model) error {
	switch kind := gjson.GetBytes(item, "type").Str; kind {
	case "", "message":
		return c.addMessage(item, m)
	case "computer_call_output":
		return c.addScreenshot(item, m)
	case "function_call_output":
		var output struct {
			itemHead
			CallID string             `json:"call_id"`
			Output content[inputPart] `json:"output"`
		}
		if err := fake.Decode(item, &output); err != nil {
			return err
		}
		return cmp.Or(c.answer(output.CallID, kind, nil), output.Output.addTo(c.prompt, func(part inputPart) error { return c.addPart(part, m) }))
	default:
		return fmt.Errorf("this fake keeps history only by previous_response_id, and takes no item of type '%s'", kind)
	}
}

func (c *conversation) addMessage(item json.RawMessage, m model) error {
	var message struct {
		itemHead
		Role    string             `json:"role"`
		Phase   string             `json:"phase"`
		Content content[inputPart] `json:"content"`
	}
	if err := fake.Decode(item, &message); err != nil {
		return err
	}
	if message.Content.empty() {
		return errors.New("missing required parameter: a message's 'content'")
	}
	c.prompt.begin(message.Role)
	return cmp.Or(expect("role", message.Role, "user", "assistant", "system", "developer"),
		message.Content.addTo(c.prompt, func(part inputPart) error {
			if part.Type == "input_image" {
				c.pictures++
			}
			return c.addPart(part, m)
		}))
}

func (c *conversation) addPart(part inputPart, m model) error {
	err := expect("a part's type", part.Type, "input_text", "output_text", "input_image")
	if part.Type == "input_image" {
		err = c.prompt.image(part.ImageURL, part.Detail, m)
	} else {
		c.prompt.text(part.Text)
	}
	return cmp.Or(err, part.Breakpoint.addTo(c.prompt, m))
}

func (c *conversation) addScreenshot(item json.RawMessage, m model) error {
	var output struct {
		itemHead
		CallID string `json:"call_id"`
		Output struct {
			Type     string `json:"type"`
			ImageURL string `json:"image_url"`
			Detail   string `json:"detail"`
		} `json:"output"`
		Acknowledged []safetyCheck `json:"acknowledged_safety_checks"`
	}
	if err := fake.Decode(item, &output); err != nil {
		return err
	}
	var checks []string
	for _, check := range output.Acknowledged {
		checks = append(checks, check.ID)
	}
	return cmp.Or(
		c.answer(output.CallID, output.Type, checks),
		expect("output.type", output.Output.Type, "computer_screenshot"),
		c.prompt.image(output.Output.ImageURL, output.Output.Detail, m),
	)
}

// answer closes a call, and begins the message that holds its output.
func (c *conversation) answer(callID, output string, checks []string) error {
	c.prompt.begin("tool")
	call := c.open[callID]
	delete(c.open, callID)
	switch {
	case call.output != output:
		return fmt.Errorf("no tool call found for the %s with call_id '%s'", output, callID)
	case !slices.Equal(call.checks, checks):
		return fmt.Errorf("the pending safety checks are %v, but %v are acknowledged", call.checks, checks)
	}
	return nil
}
