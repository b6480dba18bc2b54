// Package roster turns the selectors that users write into agents.
package roster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"errand/internal/agent"
	"errand/internal/agent/browseruse"
	"errand/internal/agent/chat"
	"errand/internal/agent/claude"
	"errand/internal/agent/command"
	"errand/internal/agent/decisions"
	"errand/internal/agent/gemini"
	"errand/internal/agent/idle"
	"errand/internal/agent/mcp"
	"errand/internal/agent/openai"
	"errand/internal/agent/program"
	"errand/internal/agent/protocol"
	"errand/internal/agent/solution"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/task"
)

// DefaultModel is the model of claude, claude-browser and browser-use.
const DefaultModel = "claude-opus-4-8"

// Roster knows the built-in agents and a project's own.
type Roster struct {
	Configured map[string]task.Agent
	// Ready says whether a provider has its key, which decides the route to JEV.
	Ready   func(meter.Provider) error
	Environ []string
	// Secrets names the variables that hold the tasks' secrets. No agent's program inherits them.
	Secrets []string
}

// kind is a built-in harness.
type kind struct {
	// fallback is its model when the selector names none.
	fallback string
	// model resolves a model's name. It is nil for a harness that calls none.
	model func(name string) (meter.Model, error)
	build func(agent.Config) (agent.Agent, error)
}

func (r Roster) kinds() map[string]kind {
	plain := func(build func() agent.Agent) kind {
		return kind{build: func(config agent.Config) (agent.Agent, error) {
			return framed{build().(agent.Decider), config.Viewport}, nil
		}}
	}
	return map[string]kind{
		"claude":         {DefaultModel, meter.ParseModel, computerUse},
		"claude-browser": {DefaultModel, meter.ParseModel, claude.NewBrowser},
		"browser-use":    {DefaultModel, meter.ParseModel, browseruse.New},
		"chat":           {"", meter.ParseModel, chat.New},
		"jev":            {"jev-latest", r.decisionsModel, decisions.New},
		"decisions":      {"", r.decisionsModel, decisions.New},
		"keyword":        {build: decisions.NewKeyword},
		"solution":       plain(solution.New),
		"idle":           plain(idle.New),
	}
}

// framed gives a viewport to an agent that has no settings of its own.
type framed struct {
	agent.Decider
	viewport *page.Viewport
}

func (f framed) Info() agent.Info {
	info := f.Decider.Info()
	info.Viewport = f.viewport
	return info
}

// New makes the agent that a selector names.
func (r Roster) New(selector string) (agent.Agent, error) {
	a, err := r.build(selector)
	if err != nil {
		return nil, fmt.Errorf("agent %q: %w", selector, err)
	}
	return a, nil
}

func (r Roster) build(selector string) (agent.Agent, error) {
	entry, configured := r.Configured[selector]
	if !configured {
		entry.Use = selector
	}
	k, model, err := r.lookUp(entry, configured)
	if err != nil {
		return nil, err
	}
	config := agent.Config{Agent: entry, Environ: program.Without(r.Environ, r.Secrets)}
	model = cmp.Or(config.ModelID, model, k.fallback)
	switch {
	case k.model == nil && model != "":
		return nil, fmt.Errorf("it uses no model, so it cannot use %q", model)
	case k.model == nil:
	case model == "" && config.Use != "":
		return nil, fmt.Errorf("name a model, as in %s:MODEL", strings.TrimSuffix(config.Use, ":"))
	case model != "":
		if config.Model, err = k.model(model); err != nil {
			return nil, err
		}
	}
	return k.build(config)
}

// lookUp returns an entry's harness, and the model that its selector names.
func (r Roster) lookUp(entry task.Agent, configured bool) (k kind, model string, err error) {
	switch {
	case entry.MCP != nil:
		return kind{model: meter.ParseModel, build: mcp.New}, "", nil
	case entry.Protocol != "":
		return kind{model: meter.ParseModel, build: protocol.New}, "", nil
	case entry.Command != nil:
		return kind{model: meter.ParseModel, build: command.New}, "", nil
	}
	kinds, selector := r.kinds(), entry.Use
	name, model, _ := strings.Cut(selector, ":")
	if k, ok := kinds[name]; ok {
		return k, model, nil
	}

	_, notModel := meter.ParseModel(selector)
	known := Names()
	// A variant's name often differs little from its model's id, and cannot itself be used by another.
	if notModel != nil && !configured {
		known = append(known, slices.Sorted(maps.Keys(r.Configured))...)
	}
	distance := func(candidate string) int { return levenshtein.ComputeDistance(strings.ToLower(name), candidate) }
	nearest := slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case distance(nearest) <= 2:
		return k, "", fmt.Errorf("no such agent; did you mean %q?", nearest)
	case notModel != nil:
		return k, "", fmt.Errorf("no such agent; choose a model (claude-…, gpt-…, gemini-…) or one of: %s", strings.Join(known, ", "))
	}
	return kinds["claude"], selector, nil
}

// computerUse picks the vendor's own computer-use tool.
func computerUse(config agent.Config) (agent.Agent, error) {
	if config.Tool != "" && config.Model.Provider != meter.Anthropic {
		return nil, fmt.Errorf("tool applies only to Claude, not to %s", config.Model)
	}
	switch config.Model.Provider {
	case meter.Anthropic:
		return claude.New(config)
	case meter.OpenAI:
		return openai.New(config)
	case meter.Google:
		return gemini.New(config)
	case meter.TypeSafe:
		return nil, fmt.Errorf("%s has no computer-use tool; try decisions:%s", config.Model.Provider, config.Model.ID)
	}
	return nil, fmt.Errorf("%s has no computer-use tool; try chat:%s/%s", config.Model.Provider, config.Model.Provider, config.Model.ID)
}

// decisionsModel routes a decisions model through whichever provider has its key.
func (r Roster) decisionsModel(name string) (meter.Model, error) {
	id := strings.TrimPrefix(strings.TrimPrefix(name, "~"), "typesafe/")
	switch {
	case strings.Contains(id, "/"):
		return meter.ParseModel("openrouter/" + strings.TrimPrefix(name, "openrouter/"))
	case r.Ready(meter.TypeSafe) == nil || r.Ready(meter.OpenRouter) != nil:
		return meter.ParseModel("typesafe/" + id)
	case strings.HasSuffix(id, "-latest"):
		return meter.ParseModel("openrouter/~typesafe/" + id)
	}
	return meter.ParseModel("openrouter/typesafe/" + id)
}

// Names lists the built-in harnesses.
func Names() []string { return slices.Sorted(maps.Keys(Roster{}.kinds())) }
