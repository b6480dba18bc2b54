// Package decisions is the text agent whose brain cannot write: it only picks from
// menus. The brain is a decisions model such as JEV, or the built-in word matcher.
package decisions

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"errand/internal/agent"
	"errand/internal/agent/decisions/wire"
	"errand/internal/agent/keyword"
	"errand/internal/agent/prompt"
	"errand/internal/agent/text"
	"errand/internal/artifact"
)

// New returns the agent that asks cfg.Model, at TypeSafe or OpenRouter.
func New(cfg agent.Config) (agent.Agent, error) {
	return build("decisions", cfg, func(brief agent.Brief) oracle {
		return client{cfg.Model.Provider, brief.Account.Connect(cfg.Model.Provider, artifact.ForAgent)}.ask
	}), nil
}

// NewKeyword returns the agent whose requests a word matcher answers, with no key.
func NewKeyword(cfg agent.Config) (agent.Agent, error) {
	return build("keyword", cfg, func(agent.Brief) oracle {
		return func(_ context.Context, req wire.Request) (wire.Answers, error) { return keyword.Answer(req) }
	}), nil
}

// oracle answers a request.
type oracle func(context.Context, wire.Request) (wire.Answers, error)

type decider struct {
	info       agent.Info
	harness    text.Harness
	rules      string
	maxOptions int
	connect    func(agent.Brief) oracle
}

func build(adapter string, cfg agent.Config, connect func(agent.Brief) oracle) agent.Agent {
	harness := text.HarnessOf(cfg)
	d := &decider{
		info:       harness.Info(adapter),
		harness:    harness,
		rules:      prompt.System(harness.Rules(), cfg.Prompt),
		maxOptions: cmp.Or(cfg.MaxOptions, wire.MaxOptions),
		connect:    connect,
	}
	d.info.Model, d.info.Viewport = cfg.Model, cfg.Viewport
	d.info.Prompt = fmt.Sprintln(d.rules, whichAction, goalMet(), harness.Actions())
	d.info.Settings["maxOptions"] = strconv.Itoa(d.maxOptions)
	return d
}

func (d *decider) Info() agent.Info { return d.info }

func (d *decider) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	return d.harness.Begin(brief, &brain{decider: d, oracle: d.connect(brief), maxTokens: maxTokens}), nil
}
