// Package chat is the text agent whose brain is a chat model: one structured reply
// for each step, from any provider.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"errand/internal/agent"
	"errand/internal/agent/text"
	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/meter"
	"errand/internal/page"
)

// New returns the agent that asks cfg.Model.
func New(cfg agent.Config) (agent.Agent, error) {
	if cfg.Model.Provider == meter.TypeSafe {
		return nil, fmt.Errorf("%s is a decisions model; use decisions:%[1]s", cfg.Model)
	}
	if err := llm.CheckEffort(cfg.Model, cfg.Effort); err != nil {
		return nil, err
	}
	harness := text.HarnessOf(cfg)
	d := &decider{harness: harness, viewport: cfg.Viewport, request: llm.Request{
		Model:   cfg.Model,
		Purpose: artifact.ForAgent,
		System:  system(harness, cfg.Prompt),
		Name:    "next_action",
		Schema:  schema(harness),
		Effort:  cfg.Effort,
		NoCache: cfg.Cache != nil && !*cfg.Cache,
	}}
	return d, nil
}

type decider struct {
	harness  text.Harness
	viewport *page.Viewport
	request  llm.Request // all that is the same at every step
}

func (d *decider) Info() agent.Info {
	info := d.harness.Info("chat")
	info.Model, info.Prompt, info.Viewport = d.request.Model, d.request.System, d.viewport
	if d.request.Effort != "" {
		info.Settings["effort"] = d.request.Effort
	}
	if d.request.NoCache {
		info.Settings["cache"] = "off"
	}
	return info
}

func (d *decider) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	return d.harness.Begin(brief, brain{d, brief.Account}), nil
}

type brain struct {
	*decider
	account *meter.Account
}

// reply is what schema describes.
type reply struct {
	Reason   string  `json:"reason"`
	Action   text.Op `json:"action"`
	Target   string  `json:"target"`
	Text     string  `json:"text"`
	Remember string  `json:"remember"`
}

// Choose ignores the menu: the page names the same targets, and the system prompt
// the same actions, for fewer tokens.
func (b brain) Choose(ctx context.Context, state text.State, _ func() text.Menu) (text.Choice, error) {
	var r reply
	req := b.request
	req.Parts = parts(state)
	result, err := llm.Ask(ctx, b.account, req, &r)
	record := agent.Decision{Text: r.Reason, Repairs: result.Repairs, StopReason: result.StopReason}
	switch {
	case errors.Is(err, llm.ErrRefused):
		record.End = &agent.Ending{Status: artifact.Refused, Reason: err.Error()}
	case errors.Is(err, llm.ErrMalformed):
		// The provider worked and the model did not: that costs the agent a step.
		record.Text = cmp.Or(record.Text, err.Error())
		return text.Choice{Record: record}, nil
	case err != nil:
		return text.Choice{}, err
	}
	return text.Choice{Op: r.Action, Target: r.Target, Text: r.Text, Remember: r.Remember, Record: record}, nil
}
