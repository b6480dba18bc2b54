package geminifake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"errand/internal/testkit/fake"
)

// What a picture and the computer-use tool's definition add to a prompt. The second is a guess.
const (
	pictureTokens      = 1120
	computerToolTokens = 2000
)

type wireRequest struct {
	Contents          []content `json:"contents"`
	SystemInstruction content   `json:"systemInstruction"`
	Tools             []tool    `json:"tools"`
	Config            config    `json:"generationConfig"`
}

type config struct {
	MaxOutputTokens int             `json:"maxOutputTokens"`
	Temperature     *float64        `json:"temperature"`
	TopP            *float64        `json:"topP"`
	TopK            *float64        `json:"topK"`
	MIMEType        string          `json:"responseMimeType"`
	Schema          json.RawMessage `json:"responseJsonSchema"`
	Thinking        struct {
		IncludeThoughts bool   `json:"includeThoughts"`
		Level           string `json:"thinkingLevel"`
		Budget          *int   `json:"thinkingBudget"`
	} `json:"thinkingConfig"`
}

type tool struct {
	Functions []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parametersJsonSchema"`
	} `json:"functionDeclarations"`
	ComputerUse *struct {
		Environment     string   `json:"environment"`
		Excluded        []string `json:"excludedPredefinedFunctions"`
		DetectInjection bool     `json:"enablePromptInjectionDetection"`
	} `json:"computerUse"`
}

type content struct {
	Role  string `json:"role"`
	Parts []part `json:"parts,omitempty"`
}

type part struct {
	Text             *string           `json:"text,omitempty"`
	InlineData       *blob             `json:"inlineData,omitempty"`
	FunctionCall     *functionCall     `json:"functionCall,omitempty"`
	FunctionResponse *functionResponse `json:"functionResponse,omitempty"`
	Thought          bool              `json:"thought,omitempty"`
	ThoughtSignature []byte            `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type functionCall struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	Args Args   `json:"args"`
}

type functionResponse struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Response object `json:"response"`
	Parts    []struct {
		InlineData blob `json:"inlineData"`
	} `json:"parts"`
}

// parsed is a request as the brain and as the cache see it.
type parsed struct {
	Request
	spans []fake.Span
}

func parse(model string, body []byte) (*parsed, error) {
	var r wireRequest
	if err := fake.Decode(body, &r); err != nil {
		return nil, err
	}
	p := new(parsed)
	p.Conversation = fake.Conversation{Model: model, Effort: r.Config.Thinking.Level, Schema: r.Config.Schema, MaxTokens: r.Config.MaxOutputTokens}
	p.count(model+string(p.Schema), fake.Tokens(string(p.Schema)))
	errs := []error{r.Config.check(model)}
	for _, t := range r.Tools {
		errs = append(errs, p.declare(t))
	}
	errs = append(errs, p.read("system", r.SystemInstruction))
	for _, c := range r.Contents {
		errs = append(errs, p.read(strings.Replace(c.Role, "model", "assistant", 1), c))
	}
	return p, errors.Join(append(errs, p.checkTurns(r.Contents))...)
}

func (p *parsed) count(content string, tokens int) {
	p.spans = append(p.spans, fake.Span{Content: content, Tokens: tokens, Lookup: true, Store: true})
}

func (c config) check(model string) error {
	level := c.Thinking.Level
	switch {
	case !slices.Contains([]string{"", "MINIMAL", "LOW", "MEDIUM", "HIGH", "XHIGH"}, level):
		return fmt.Errorf("invalid value at 'generation_config.thinking_config.thinking_level': %q", level)
	case level != "" && (beforeThree(model) || c.Thinking.Budget != nil):
		return errors.New("thinking level is not supported for this model, or beside a budget")
	case strings.HasPrefix(model, "gemini-4") && cmp.Or(c.Temperature, c.TopP, c.TopK) != nil:
		return errors.New("sampling is not configurable for this model")
	case c.Schema != nil && c.MIMEType != "application/json":
		return errors.New("a response schema needs the MIME type application/json")
	}
	return nil
}

var functionName = regexp.MustCompile(`^[a-zA-Z_][\w.:-]{0,63}$`)

func (p *parsed) declare(t tool) error {
	if use := t.ComputerUse; use != nil {
		p.Computer = true
		p.count(fake.Encode(use), computerToolTokens)
		if use.Environment != "ENVIRONMENT_BROWSER" {
			return fmt.Errorf("invalid value at 'computer_use.environment': %q", use.Environment)
		}
	} else if len(t.Functions) == 0 {
		return errors.New("a tool must have one initialized field")
	}
	for _, f := range t.Functions {
		p.Tools = append(p.Tools, fake.Tool(f))
		p.count(fake.Encode(f), fake.Tokens(fake.Encode(f)))
		if !functionName.MatchString(f.Name) {
			return fmt.Errorf("invalid function name %q", f.Name)
		}
	}
	return nil
}

// read adds a turn as one message, with the pictures of its function responses.
func (p *parsed) read(role string, c content) error {
	turn := fake.Message{Role: role}
	var pictures []blob
	for _, part := range c.Parts {
		var text string
		switch {
		case part.Text != nil && *part.Text != "":
			text = *part.Text
			turn.AddText(text)
		case part.InlineData != nil:
			pictures = append(pictures, *part.InlineData)
		case part.FunctionCall != nil:
			text = fake.Encode(part.FunctionCall)
		case part.FunctionResponse != nil:
			text = fake.Encode(part.FunctionResponse.Response)
			turn.AddText(text)
			for _, inner := range part.FunctionResponse.Parts {
				pictures = append(pictures, inner.InlineData)
			}
		default:
			return errors.New("a part's required oneof field 'data' must have one initialized field")
		}
		p.count(c.Role+text, fake.Tokens(text))
	}
	for _, b := range pictures {
		picture, err := fake.Picture(b.MIMEType, b.Data)
		if err != nil {
			return err
		}
		turn.Images = append(turn.Images, picture)
		p.count(string(b.Data), pictureTokens)
	}
	p.Messages = append(p.Messages, turn)
	return nil
}

// checkTurns requires signed calls, each answered in order by the turn that follows.
func (p *parsed) checkTurns(contents []content) error {
	if len(contents) == 0 || contents[len(contents)-1].Role != "user" {
		return errors.New("contents must end with a user turn")
	}
	var open []*functionCall
	for i, c := range contents {
		if len(c.Parts) == 0 || c.Role != "user" && c.Role != "model" {
			return fmt.Errorf("contents[%d] needs parts, and the role user or model", i)
		}
		latest := !slices.ContainsFunc(contents[i:], func(c content) bool { return c.Role == "model" })
		if err := p.checkAnswers(open, c.Parts, latest); err != nil {
			return fmt.Errorf("contents[%d]: %w", i, err)
		}
		open = nil
		for _, part := range c.Parts {
			call := part.FunctionCall
			if call == nil {
				continue
			}
			if len(open) == 0 && !beforeThree(p.Model) && !bytes.Equal(part.ThoughtSignature, sign(call)) {
				return fmt.Errorf("contents[%d]: the function call %s is missing a valid thought_signature", i, call.Name)
			}
			open = append(open, call)
		}
	}
	return nil
}

func (p *parsed) checkAnswers(calls []*functionCall, parts []part, latest bool) error {
	answers := slices.DeleteFunc(slices.Clone(parts), func(part part) bool { return part.FunctionResponse == nil })
	if len(answers) != len(calls) || len(calls) > 0 && len(parts) != len(calls) {
		return fmt.Errorf("the turn after %d function calls must hold as many function responses and nothing else", len(calls))
	}
	for i, call := range calls {
		if err := p.checkAnswer(call, answers[i].FunctionResponse, latest); err != nil {
			return fmt.Errorf("the response to %s %w", call.Name, err)
		}
	}
	return nil
}

func (p *parsed) checkAnswer(call *functionCall, answer *functionResponse, latest bool) error {
	predefined := p.Computer && !slices.ContainsFunc(p.Tools, func(f fake.Tool) bool { return f.Name == call.Name })
	url, _ := answer.Response["url"].(string)
	switch {
	case answer.ID != call.ID || answer.Name != call.Name:
		return errors.New("must repeat the call's id and name")
	case answer.Response == nil:
		return errors.New("has no response")
	case !predefined && beforeThree(p.Model) && len(answer.Parts) > 0:
		return errors.New("cannot be multimodal for this model")
	case predefined && url == "":
		return errors.New("must contain the URL of the web page in the field 'url'")
	case predefined && latest && (len(answer.Parts) == 0 || answer.Parts[0].InlineData.MIMEType != "image/png"):
		return errors.New("must contain an image of mime_type image/png")
	case (call.Args["safety_decision"] != nil) != (answer.Response["safety_acknowledgement"] == "true"):
		return errors.New("must acknowledge a safety decision, and only then")
	}
	return nil
}
