package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/tidwall/gjson"

	"errand/internal/meter"
)

// chat speaks chat completions: OpenAI's, OpenRouter's and a compatible server's.
type chat struct {
	settings
	client openai.Client
	params openai.ChatCompletionNewParams // with the history
	hosted bool                           // one of OpenAI's own models, asked directly
	claude bool                           // through OpenRouter
}

func newChat(acct *meter.Account, s settings) *chat {
	routed := s.Model.Provider == meter.OpenRouter
	c := &chat{
		settings: s,
		client:   openAIClient(acct, s.Model.Provider, s.purpose),
		params:   openai.ChatCompletionNewParams{Model: s.Model.ID},
		hosted:   !routed && openAIID.MatchString(s.Model.ID),
		claude:   routedClaude(s.Model),
	}
	if system := Paragraphs(s.System, c.schemaInWords()); system != "" {
		c.params.Messages = append(c.params.Messages, openai.SystemMessage(system))
	}
	for _, tool := range s.Tools {
		c.params.Tools = append(c.params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.parameters(),
		}))
	}
	if s.format != nil {
		c.params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: s.format.name, Strict: openai.Bool(true), Schema: s.format.ordered()},
		}
	}
	extra := map[string]any{}
	if effort := s.effort(); routed && effort != "" {
		extra["reasoning"] = map[string]string{"effort": effort}
	} else {
		c.params.ReasoningEffort = openai.ReasoningEffort(effort)
	}
	if cachesAtBreakpoints(s.Model) && (s.NoCache || s.format != nil) {
		// The implicit breakpoint would pay to write the whole prompt, which never recurs.
		c.params.PromptCacheOptions.Mode = "explicit"
	}
	if c.claude && !s.NoCache && s.format == nil {
		extra["cache_control"] = ephemeral()
	}
	c.params.SetExtraFields(extra)
	return c
}

func ephemeral() map[string]string { return map[string]string{"type": "ephemeral"} }

// schemaInWords tells the model of the schema. llama.cpp, Ollama and vLLM only
// constrain sampling with it, and some of OpenRouter's providers ignore it.
func (c *chat) schemaInWords() string {
	if c.format == nil || c.hosted {
		return ""
	}
	schema, _ := json.Marshal(c.format.ordered()) // it was decoded from JSON
	return "Reply with nothing but one JSON object that fits this schema:\n" + string(schema)
}

func (c *chat) turn(ctx context.Context, parts []Part, results []ToolResult) (Reply, error) {
	return c.exchange(func(a attempt) (Reply, func(), error) {
		params := c.params
		// OpenAI's reasoning models refuse max_tokens, and other servers may know nothing else.
		if limit := openai.Int(int64(a.maxTokens)); c.hosted {
			params.MaxCompletionTokens = limit
		} else {
			params.MaxTokens = limit
		}
		params.Messages = slices.Concat(params.Messages, c.userMessages(a.after(parts), results))
		completion, err := c.client.Chat.Completions.New(ctx, params)
		if err != nil || len(completion.Choices) == 0 { // the meter has turned an error inside a 200 into err
			return Reply{}, nil, err
		}
		choice := completion.Choices[0]
		return readChoice(choice), func() { c.params.Messages = append(params.Messages, echo(choice.Message)) }, nil
	})
}

func (c *chat) userMessages(parts []Part, results []ToolResult) []openai.ChatCompletionMessageParamUnion {
	var out []openai.ChatCompletionMessageParamUnion
	var pictures []Part // a tool message holds only text
	for _, result := range results {
		text, images := result.flatten()
		out = append(out, openai.ToolMessage(text, result.CallID))
		if len(images) > 0 {
			pictures = append(append(pictures, Part{Text: "From tool call " + result.CallID + ":"}), images...)
		}
	}
	parts = append(pictures, parts...)
	if len(parts) == 0 {
		return out
	}
	marks := c.cacheMarks(parts)
	if text, images := splitParts(parts); len(images) == 0 && len(marks) == 0 {
		return append(out, openai.UserMessage(text)) // every chat template takes a string
	}
	content := make([]openai.ChatCompletionContentPartUnionParam, len(parts))
	for i, part := range parts {
		content[i] = c.contentPart(part, slices.Contains(marks, i))
	}
	return append(out, openai.UserMessage(content))
}

// cacheMarks returns the indexes of the parts that get a marker.
func (c *chat) cacheMarks(parts []Part) []int {
	var marks []int
	switch {
	case c.NoCache || c.format == nil:
	case c.claude:
		marks = lastStable(parts, anthropicMarkers)
	case cachesAtBreakpoints(c.Model):
		// OpenAI reads its cache only at this request's breakpoints, so the place where
		// the last call's stable prefix ended needs one too.
		for _, last := range lastStable(parts, 1) {
			for i := max(last+1-openAIBreakpoints, 0); i <= last; i++ {
				marks = append(marks, i)
			}
		}
	}
	return marks
}

// openAIBreakpoints is how many of the latest breakpoints OpenAI looks at.
const openAIBreakpoints = 50

func (c *chat) contentPart(part Part, marked bool) openai.ChatCompletionContentPartUnionParam {
	var marker map[string]any
	if marked && c.claude {
		marker = map[string]any{"cache_control": ephemeral()}
	} else if marked {
		marker = map[string]any{"prompt_cache_breakpoint": map[string]string{"mode": "explicit"}}
	}
	if part.Image != nil {
		content := openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: DataURL(part.Image)})
		content.OfImageURL.SetExtraFields(marker)
		return content
	}
	content := openai.TextContentPart(part.Text)
	content.OfText.SetExtraFields(marker)
	return content
}

func readChoice(choice openai.ChatCompletionChoice) Reply {
	message := choice.Message
	reply := Reply{Text: message.Content, StopReason: choice.FinishReason, cutOff: choice.FinishReason == "length"}
	if message.Refusal != "" || choice.FinishReason == "content_filter" {
		reply.Refused, reply.Text = true, message.Refusal
	}
	for _, call := range message.ToolCalls {
		arguments := json.RawMessage(cmp.Or(call.Function.Arguments, "{}"))
		reply.Calls = append(reply.Calls, ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
	}
	return reply
}

// echo is a reply as it goes back in the history. It keeps the server's own
// spelling, since calls and reasoning can carry signatures that the SDK would drop.
func echo(message openai.ChatCompletionMessage) openai.ChatCompletionMessageParamUnion {
	kept := map[string]any{"role": "assistant", "content": message.Content}
	for _, name := range []string{"tool_calls", "reasoning_details", "reasoning_content"} {
		if field := gjson.Get(message.RawJSON(), name); len(field.Array()) > 0 {
			kept[name] = json.RawMessage(field.Raw)
		}
	}
	return openai.ChatCompletionMessageParamUnion{OfAssistant: new(param.Override[openai.ChatCompletionAssistantMessageParam](kept))}
}
