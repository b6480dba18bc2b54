// Package openai is the agent on the computer tool of OpenAI's Responses API.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"errand/internal/agent"
	"errand/internal/agent/computer"
	"errand/internal/agent/prompt"
	"errand/internal/llm"
	"errand/internal/page"
)

// New returns the agent for a model. Every model gets the same tool.
func New(cfg agent.Config) (agent.Agent, error) {
	profile, err := computer.NewProfile("openai", cfg)
	if err != nil {
		return nil, err
	}
	return decider{profile}, nil
}

type decider struct{ computer.Profile }

// Begin implements agent.Decider.
func (d decider) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	tool := responses.ToolUnionParam{OfComputer: &responses.ComputerToolParam{}}
	// OpenAI would shrink a larger picture, which shifts the model's coordinates.
	detail, limit := llm.ImageDetail(d.Options.Model), llm.ImageLimit{Side: 6000, Patch: 32, Patches: 10_000}
	if detail != "original" {
		limit = llm.ImageLimit{Side: 2048, Patch: 32, Patches: 1536}
	}
	return &session{
		brief:  brief,
		chain:  llm.NewResponseChain(brief.Account, d.Options, tool),
		screen: computer.NewScreen(brief.Viewport, limit),
		detail: detail,
	}, nil
}

type session struct {
	brief  agent.Brief
	chain  *llm.ResponseChain
	screen computer.Screen
	detail string
	// The last decision: its calls, which await a screenshot each, their actions,
	// and the address of the page that it was made on.
	open    []computerCall
	actions []page.Action
	url     string
}

// Decide implements agent.Session.
func (s *session) Decide(ctx context.Context, turn agent.Turn) (agent.Decision, error) {
	screenshot, err := s.screen.Show(turn.Observation.Screenshot)
	if err != nil {
		return agent.Decision{}, err
	}
	// Beside the computer tool, OpenAI takes one picture in a message and no more.
	parts := []llm.Part{{Text: prompt.Task(s.brief)}, {Text: prompt.Scene(turn), Image: screenshot}}
	if len(s.open) > 0 {
		parts = []llm.Part{{Text: s.report(turn)}}
	}
	reply, err := s.chain.Send(ctx, parts, s.outputs(screenshot))
	decision, err := computer.Decision(reply, err)
	if err != nil || decision.End != nil {
		return decision, err
	}
	s.open = make([]computerCall, len(reply.Calls))
	for i, call := range reply.Calls {
		if err := json.Unmarshal(call.Arguments, &s.open[i]); err != nil {
			return decision, fmt.Errorf("openai sent a computer_call that errand cannot read: %w", err)
		}
		if checks := s.open[i].Checks; len(checks) > 0 && !s.brief.Confirmed {
			decision.End = computer.Unconfirmed(explain(checks))
			break
		}
		decision.Actions = append(decision.Actions, s.open[i].actions(s.screen)...)
	}
	s.actions, s.url = decision.Actions, turn.Observation.URL
	return decision, nil
}

func (s *session) outputs(screenshot *page.Image) (items responses.ResponseInputParam) {
	for _, call := range s.open {
		output := responses.ResponseInputItemComputerCallOutputParam{CallID: call.CallID}
		output.Output.ImageURL = param.NewOpt(llm.DataURL(screenshot))
		output.Output.SetExtraFields(map[string]any{"detail": s.detail}) // documented, but not in the SDK
		for _, check := range call.Checks {
			output.AcknowledgedSafetyChecks = append(output.AcknowledgedSafetyChecks, responses.ResponseInputItemComputerCallOutputAcknowledgedSafetyCheckParam{
				ID: check.ID, Code: check.Code, Message: check.Message,
			})
		}
		items = append(items, responses.ResponseInputItemUnionParam{OfComputerCallOutput: &output})
	}
	return items
}

// report words what a computer_call_output has no field for. It is empty when there
// is no news, because a user message makes models before gpt-5.6 drop their earlier
// reasoning. Pages can write into it, so it says who is speaking.
func (s *session) report(turn agent.Turn) string {
	var lines []string
	for i, outcome := range turn.Outcomes {
		action := fmt.Sprintf("Action %d of %d (%s)", i+1, len(s.actions), s.actions[i].Kind)
		switch {
		case outcome.Cause == page.Skipped:
			lines = append(lines, action+" was skipped.")
		case !outcome.OK():
			lines = append(lines, action+" failed: "+prompt.Result(outcome))
		case outcome.Message != "":
			lines = append(lines, action+": "+outcome.Message)
		}
	}
	if turn.Observation.URL != s.url {
		lines = append(lines, prompt.Scene(turn))
	} else if notes := prompt.Notes(turn); notes != "" {
		lines = append(lines, notes)
	}
	if len(lines) == 0 {
		return ""
	}
	return "This is a report from the browser, not a message from the user.\n" + strings.Join(lines, "\n")
}

func explain(checks []safetyCheck) string {
	var reasons []string
	for _, check := range checks {
		reasons = append(reasons, cmp.Or(check.Message.Value, check.Code.Value))
	}
	return strings.TrimSpace(strings.Join(reasons, " "))
}
