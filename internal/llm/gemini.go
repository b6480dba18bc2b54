package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/genai"

	"errand/internal/artifact"
	"errand/internal/meter"
)

// GeminiChat is a conversation on Gemini's generateContent. The model's turns go
// back whole, which keeps their thought signatures in place.
type GeminiChat struct {
	settings settings
	acct     *meter.Account
	client   *genai.Client // made by the first call
	config   genai.GenerateContentConfig
	history  []*genai.Content
	open     []*genai.FunctionCall
}

// NewGeminiChat starts an agent's conversation with one of Gemini's built-in tools.
func NewGeminiChat(acct *meter.Account, options ConversationOptions, tool *genai.Tool) *GeminiChat {
	c := newGeminiChat(acct, settings{ConversationOptions: options, purpose: artifact.ForAgent})
	c.config.Tools = append(c.config.Tools, tool)
	return c
}

func newGeminiChat(acct *meter.Account, s settings) *GeminiChat {
	// The SDK would go on past a reply's limit with further requests.
	config := genai.GenerateContentConfig{AutomaticContinuation: new(false)}
	if s.System != "" {
		config.SystemInstruction = &genai.Content{Parts: []*genai.Part{{Text: s.System}}}
	}
	if effort := s.effort(); effort != "" {
		config.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(effort))}
	}
	if s.format != nil {
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", s.format.annotated()
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range s.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.parameters()})
	}
	if len(functions) > 0 {
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	return &GeminiChat{settings: s, acct: acct, config: config}
}

// Send adds a response to each open call and then parts, as Conversation.Send
// does. It fills in the responses' names and ids. They stay in the history, so a
// caller that empties a response's Parts takes its pictures out of later requests.
func (c *GeminiChat) Send(ctx context.Context, parts []Part, responses []*genai.FunctionResponse) (Reply, error) {
	if c.client == nil {
		client, err := geminiClient(ctx, c.acct, c.settings.purpose)
		if err != nil {
			return Reply{}, err
		}
		c.client = client
	}
	var answers []*genai.Part
	for i, response := range responses {
		response.ID, response.Name = c.open[i].ID, c.open[i].Name
		answers = append(answers, &genai.Part{FunctionResponse: response})
	}
	return c.settings.exchange(func(a attempt) (Reply, func(), error) {
		config := c.config
		config.MaxOutputTokens = int32(a.maxTokens)
		// Function responses have a turn to themselves.
		contents := slices.Concat(c.history, userContent(answers), userContent(geminiParts(a.after(parts))))
		response, err := c.client.Models.GenerateContent(ctx, c.settings.Model.ID, contents, &config)
		if err != nil {
			return Reply{}, nil, err
		}
		reply, err := readCandidate(response, len(contents))
		return reply, func() {
			c.history, c.open = append(contents, signedContent(response.Candidates[0].Content)), response.FunctionCalls()
		}, err
	})
}

func (c *GeminiChat) turn(ctx context.Context, parts []Part, results []ToolResult) (Reply, error) {
	var responses []*genai.FunctionResponse
	var pictures []Part // before Gemini 3, a function's response cannot hold them
	for _, result := range results {
		text, images := splitParts(result.Parts)
		response := &genai.FunctionResponse{Response: map[string]any{"output": text}}
		if result.IsError {
			response.Response = map[string]any{"error": text}
		}
		if versionIn(geminiID, c.settings.Model.ID).before(3, 0) {
			pictures, images = append(pictures, images...), nil
		}
		for _, part := range images {
			response.Parts = append(response.Parts, genai.NewFunctionResponsePartFromBytes(part.Image.Data, part.Image.MediaType))
		}
		responses = append(responses, response)
	}
	return c.Send(ctx, append(pictures, parts...), responses)
}

func geminiParts(parts []Part) []*genai.Part {
	out := make([]*genai.Part, len(parts))
	for i, part := range parts {
		if part.Image != nil {
			out[i] = genai.NewPartFromBytes(part.Image.Data, part.Image.MediaType)
		} else {
			out[i] = genai.NewPartFromText(part.Text)
		}
	}
	return out
}

// userContent returns one user turn, or none for no parts.
func userContent(parts []*genai.Part) []*genai.Content {
	if len(parts) == 0 {
		return nil
	}
	return []*genai.Content{{Role: genai.RoleUser, Parts: parts}}
}

// signedContent is a reply as it goes back in the history. A part of empty text
// would be encoded as a part with no data, which Gemini refuses. Only the signatures
// on calls are required back.
func signedContent(content *genai.Content) *genai.Content {
	return &genai.Content{Role: genai.RoleModel, Parts: slices.DeleteFunc(slices.Clone(content.Parts), func(part *genai.Part) bool {
		return part.Text == "" && part.FunctionCall == nil
	})}
}

// readCandidate reads a reply. turn makes ids for the calls that come without one.
func readCandidate(response *genai.GenerateContentResponse, turn int) (Reply, error) {
	if feedback := response.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		return Reply{Refused: true, Text: feedback.BlockReasonMessage, StopReason: string(feedback.BlockReason)}, nil
	}
	if len(response.Candidates) == 0 {
		return Reply{}, nil
	}
	candidate := response.Candidates[0]
	reply := Reply{StopReason: string(candidate.FinishReason)}
	switch candidate.FinishReason {
	case genai.FinishReasonStop, genai.FinishReasonUnspecified, "":
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		reply.cutOff = true
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, genai.FinishReasonImageSafety,
		genai.FinishReasonImageProhibitedContent, genai.FinishReasonEscalation, genai.FinishReasonModelArmor:
		reply.Refused, reply.Text = true, candidate.FinishMessage
		return reply, nil
	case genai.FinishReasonMissingThoughtSignature, genai.FinishReasonPupLimitedDisabled: // no fault of the model
		return reply, &meter.ProviderError{Provider: meter.Google, Status: http.StatusOK, Message: cmp.Or(candidate.FinishMessage, reply.StopReason)}
	default:
		reply.garbled = true
	}
	if candidate.Content == nil {
		return reply, nil
	}
	for i, part := range candidate.Content.Parts {
		switch call := part.FunctionCall; {
		case call != nil:
			arguments := json.RawMessage("{}")
			if len(call.Args) > 0 {
				arguments, _ = json.Marshal(call.Args) // they were decoded from JSON
			}
			reply.Calls = append(reply.Calls, ToolCall{ID: cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", turn, i)), Name: call.Name, Arguments: arguments})
		case part.Thought:
			reply.Thoughts = Paragraphs(reply.Thoughts, part.Text)
		default:
			reply.Text += part.Text
		}
	}
	return reply, nil
}
