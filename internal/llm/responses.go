package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"errand/internal/artifact"
	"errand/internal/meter"
)

// ResponseChain is a conversation on OpenAI's Responses API. The history, with its
// reasoning items, stays on the server, so a request holds only the new turn.
type ResponseChain struct {
	settings settings
	client   openai.Client
	params   responses.ResponseNewParams // with the id of the last response
}

// NewResponseChain starts an agent's conversation with one of OpenAI's built-in
// tools. A computer_call comes back as a ToolCall whose arguments are the whole item.
func NewResponseChain(acct *meter.Account, options ConversationOptions, tool responses.ToolUnionParam) *ResponseChain {
	c := newResponseChain(acct, settings{ConversationOptions: options, purpose: artifact.ForAgent})
	c.params.Tools = append(c.params.Tools, tool)
	return c
}

func newResponseChain(acct *meter.Account, s settings) *ResponseChain {
	params := responses.ResponseNewParams{
		Model: s.Model.ID,
		// A run that outgrows the context window loses its oldest turns instead of failing.
		Truncation: responses.ResponseNewParamsTruncationAuto,
	}
	if s.System != "" {
		params.Instructions = openai.String(s.System)
	}
	params.Reasoning.Effort = openai.ReasoningEffort(s.effort())
	if s.NoCache && cachesAtBreakpoints(s.Model) {
		params.PromptCacheOptions.Mode = "explicit"
	}
	for _, tool := range s.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.parameters(), Strict: openai.Bool(false),
		}})
	}
	return &ResponseChain{settings: s, client: openAIClient(acct, meter.OpenAI, s.purpose), params: params}
}

// Send adds the outputs of the open calls and then parts, as Conversation.Send does.
func (c *ResponseChain) Send(ctx context.Context, parts []Part, outputs responses.ResponseInputParam) (Reply, error) {
	return c.settings.exchange(func(a attempt) (Reply, func(), error) {
		params := c.params
		params.MaxOutputTokens = openai.Int(int64(a.maxTokens))
		params.Input.OfInputItemList = slices.Concat(outputs, c.inputMessage(a.after(parts)))
		response, err := c.client.Responses.New(ctx, params)
		if err != nil {
			return Reply{}, nil, err
		}
		return readResponse(response), func() { c.params.PreviousResponseID = openai.String(response.ID) }, nil
	})
}

func (c *ResponseChain) turn(ctx context.Context, parts []Part, results []ToolResult) (Reply, error) {
	var outputs responses.ResponseInputParam
	for _, result := range results {
		text, images := result.flatten()
		content := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: text}}}
		for _, part := range images {
			content = append(content, responses.ResponseFunctionCallOutputItemUnionParam{
				OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: openai.String(DataURL(part.Image))},
			})
		}
		output := responses.ResponseInputItemFunctionCallOutputParam{CallID: openai.String(result.CallID)}
		output.Output.OfResponseFunctionCallOutputItemArray = content
		outputs = append(outputs, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &output})
	}
	return c.Send(ctx, parts, outputs)
}

// inputMessage returns one user message, or none for no parts.
func (c *ResponseChain) inputMessage(parts []Part) responses.ResponseInputParam {
	if len(parts) == 0 {
		return nil
	}
	content := make(responses.ResponseInputMessageContentListParam, len(parts))
	for i, part := range parts {
		if part.Image == nil {
			content[i].OfInputText = &responses.ResponseInputTextParam{Text: part.Text}
			continue
		}
		content[i].OfInputImage = &responses.ResponseInputImageParam{
			ImageURL: openai.String(DataURL(part.Image)), Detail: responses.ResponseInputImageDetail(ImageDetail(c.settings.Model)),
		}
	}
	return responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser)}
}

// readResponse reads a reply. The meter has turned a failed one into an error.
func readResponse(response *responses.Response) Reply {
	reply := Reply{StopReason: cmp.Or(response.IncompleteDetails.Reason, string(response.Status))}
	if reply.StopReason == "content_filter" {
		reply.Refused = true
		return reply
	}
	reply.cutOff = response.Status == responses.ResponseStatusIncomplete
	for _, item := range response.Output {
		reply.addItem(item)
	}
	return reply
}

func (r *Reply) addItem(item responses.ResponseOutputItemUnion) {
	switch item.Type {
	case "reasoning":
		for _, summary := range item.Summary {
			r.Thoughts = Paragraphs(r.Thoughts, summary.Text)
		}
	case "message":
		for _, content := range item.Content {
			r.Refused = r.Refused || content.Type == "refusal"
			if item.Phase == responses.ResponseOutputMessagePhaseCommentary {
				r.Thoughts = Paragraphs(r.Thoughts, content.Text)
			} else {
				r.Text = Paragraphs(r.Text, content.Text, content.Refusal)
			}
		}
	case "function_call":
		arguments := json.RawMessage(cmp.Or(item.Arguments.OfString, "{}"))
		r.Calls = append(r.Calls, ToolCall{ID: item.CallID, Name: item.Name, Arguments: arguments})
	case "computer_call":
		r.Calls = append(r.Calls, ToolCall{ID: item.CallID, Name: "computer", Arguments: json.RawMessage(item.RawJSON())})
	}
}
