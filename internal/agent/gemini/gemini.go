// Package gemini is the agent on the computer-use tool of the Gemini API.
package gemini

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"errand/internal/agent"
	"errand/internal/agent/computer"
	"errand/internal/agent/prompt"
	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/words"
)

// New returns the agent for a model. Every model gets the same tool, and calls
// whichever set of its functions it was trained on.
func New(cfg agent.Config) (agent.Agent, error) {
	profile, err := computer.NewProfile("gemini", cfg)
	if err != nil {
		return nil, err
	}
	return decider{profile}, nil
}

type decider struct{ computer.Profile }

// Begin implements agent.Decider.
func (d decider) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	tool := &genai.Tool{ComputerUse: &genai.ComputerUse{Environment: genai.EnvironmentBrowser}}
	return &session{brief: brief, chat: llm.NewGeminiChat(brief.Account, d.Options, tool)}, nil
}

type session struct {
	brief agent.Brief
	chat  *llm.GeminiChat
	open  []openCall
	album album
}

// openCall is a call that awaits its response.
type openCall struct {
	actions   int // how many of the decision's it became
	confirmed bool
}

// Decide implements agent.Session.
func (s *session) Decide(ctx context.Context, turn agent.Turn) (agent.Decision, error) {
	decision, calls, err := s.ask(ctx, turn)
	s.open = nil
	for _, call := range calls {
		arguments := gjson.ParseBytes(call.Arguments)
		decision.Text = llm.Paragraphs(decision.Text, arguments.Get("intent").Str)
		verdict, why := arguments.Get("safety_decision.decision").Str, arguments.Get("safety_decision.explanation").Str
		// A verdict that errand does not know is not taken for leave to go ahead.
		asks := !slices.Contains([]string{"", "regular", "allowed"}, verdict)
		if verdict == "blocked" {
			decision.End = &agent.Ending{Status: artifact.Refused, Reason: cmp.Or(why, "Gemini's safety system blocked the action")}
			break
		}
		if asks && !s.brief.Confirmed {
			decision.End = computer.Unconfirmed(why)
			break
		}
		actions := translate(call, s.brief.Viewport)
		decision.Actions = append(decision.Actions, actions...)
		s.open = append(s.open, openCall{len(actions), asks})
	}
	return decision, err
}

// ask shows the model the turn: with the task at first, and then as the response
// to each open call.
func (s *session) ask(ctx context.Context, turn agent.Turn) (agent.Decision, []llm.ToolCall, error) {
	// Gemini spends the same tokens on any picture, and its coordinates are relative.
	screenshot, err := llm.ImageLimit{Side: 1600}.Fit(turn.Observation.Screenshot)
	if err != nil {
		return agent.Decision{}, nil, err
	}
	var parts []llm.Part
	var responses []*genai.FunctionResponse
	if len(s.open) == 0 {
		parts = []llm.Part{{Text: prompt.Task(s.brief)}, {Text: prompt.Scene(turn), Image: screenshot}}
	} else {
		responses = s.responses(turn)
		if err := s.album.add(responses, screenshot); err != nil {
			return agent.Decision{}, nil, err
		}
	}
	reply, err := s.chat.Send(ctx, parts, responses)
	decision, err := computer.Decision(reply, err)
	return decision, reply.Calls, err
}

func (s *session) responses(turn agent.Turn) []*genai.FunctionResponse {
	responses := make([]*genai.FunctionResponse, len(s.open))
	outcomes := turn.Outcomes
	for i, call := range s.open {
		fields := map[string]any{"url": words.Clip(turn.Observation.URL, 500)}
		var remarks []string
		for _, outcome := range outcomes[:call.actions] {
			if !outcome.OK() {
				fields["error"] = prompt.Result(outcome)
				break
			}
			remarks = append(remarks, outcome.Message)
		}
		outcomes = outcomes[call.actions:]
		if i == len(s.open)-1 {
			remarks = append(remarks, prompt.Notes(turn))
		}
		if notes := llm.Paragraphs(remarks...); notes != "" {
			fields["notes"] = notes
		}
		if call.confirmed {
			fields["safety_acknowledgement"] = "true"
		}
		responses[i] = &genai.FunctionResponse{Response: fields}
	}
	return responses
}
