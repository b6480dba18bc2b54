// Package claude holds the agents on Anthropic's own tools: computer use, which has
// only pixels, and the browser toolset, which also has element references.
package claude

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/agent"
	"errand/internal/agent/computer"
	"errand/internal/llm"
	"errand/internal/meter"
)

// New returns the computer-use agent for a model.
func New(cfg agent.Config) (agent.Agent, error) {
	takes := traitsOf(cfg.Model.ID).tool
	tool := cmp.Or(cfg.Tool, takes)
	known := []string{computerToolset, computer20251124, computer20250124} // the newest first
	if !slices.Contains(known, tool) {
		return nil, fmt.Errorf("tool %q is not one of %s", tool, strings.Join(known, ", "))
	}
	// The other way round is allowed: a cloud may keep an older tool for a newer model.
	if slices.Index(known, tool) < slices.Index(known, takes) {
		return nil, fmt.Errorf("%s takes only %s, not %s", cfg.Model.ID, takes, tool)
	}
	return newDecider("claude", tool, cfg)
}

// NewBrowser returns the agent on the browser toolset for a model.
func NewBrowser(cfg agent.Config) (agent.Agent, error) {
	if traitsOf(cfg.Model.ID).tool != computerToolset {
		return nil, fmt.Errorf("%s does not have the browser toolset, which came with claude-opus-4-8", cfg.Model.ID)
	}
	return newDecider("claude-browser", browserToolset, cfg)
}

type decider struct {
	info    agent.Info
	options llm.ConversationOptions
	tool    string
}

func newDecider(adapter, tool string, cfg agent.Config) (agent.Agent, error) {
	if cfg.Model.Provider != meter.Anthropic {
		return nil, fmt.Errorf("%s needs one of Anthropic's models, not %s", adapter, cfg.Model)
	}
	profile, err := computer.NewProfile(adapter, cfg)
	if err != nil {
		return nil, err
	}
	info := profile.Info()
	info.Settings["tool"] = tool
	return decider{info, profile.Options, tool}, nil
}

// Info implements agent.Agent.
func (d decider) Info() agent.Info { return d.info }

// Begin implements agent.Decider.
func (d decider) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	traits := traitsOf(d.options.Model.ID)
	screen := computer.NewScreen(brief.Viewport, traits.image)
	var tool tool = &computerTool{version: d.tool, screen: screen}
	if d.tool == browserToolset {
		tool = &browserTool{screen: screen, uploads: len(brief.Files) > 0}
	}
	return &session{
		brief:        brief,
		screen:       screen,
		limit:        traits.image,
		tool:         tool,
		conversation: newConversation(brief.Account, d.options, traits, tool),
	}, nil
}
