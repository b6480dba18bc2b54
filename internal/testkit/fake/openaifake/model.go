package openaifake

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"errand/internal/money"
	"errand/internal/testkit/fake"
)

// model is what a model takes, and its dollars for a million tokens.
type model struct {
	id                   string
	in, write, read, out float64
	// large is the prompt size above which input costs twice and output 1.5 times as much.
	large       int
	reasons     bool
	breakpoints bool // it caches at breakpoints, and bills the writes
	markers     bool // it caches only at Anthropic's markers
}

func gptModel(id string) model {
	m := model{id: id, reasons: true, breakpoints: true}
	rates := map[string][4]float64{
		"gpt-6-luna":    {0.10, 0.125, 0.01, 0.50},
		"gpt-6.1-terra": {1, 1.25, 0.05, 5},
		"gpt-6-sol":     {2, 2.5, 0.20, 10},
		"gpt-6.1-sol":   {2, 2.5, 0.10, 10},
		"gpt-6.2-sol":   {2, 2.5, 0.10, 10},
		"gpt-6-astra":   {10, 12.5, 1, 50},
		"gpt-6.2-astra": {8, 10, 0.40, 40},
		"gpt-5.6-luna":  {0.20, 0.25, 0.02, 1.20},
		"gpt-5.6-terra": {2, 2.5, 0.20, 12},
		"gpt-5.6-sol":   {4, 5, 0.40, 20},
		"gpt-5.5":       {5, 0, 0.50, 30},
		"gpt-5.4":       {2.5, 0, 0.25, 15},
		"gpt-5.4-mini":  {0.75, 0, 0.075, 4.5},
	}[id]
	m.in, m.write, m.read, m.out = rates[0], rates[1], rates[2], rates[3]
	switch {
	case strings.HasPrefix(id, "gpt-6"):
		m.large = 272_000
	case strings.HasPrefix(id, "gpt-4"):
		m.reasons, m.breakpoints = false, false
	case strings.HasPrefix(id, "gpt-5.4"), strings.HasPrefix(id, "gpt-5.5"):
		m.breakpoints = false
	}
	return m
}

func (s *server) model(id string) (model, error) {
	maker, name, routed := strings.Cut(id, "/")
	switch {
	case s.host == selfHosted && id != "":
		return model{id: id}, nil
	case s.host == openAI && strings.HasPrefix(id, "gpt-"):
		return gptModel(id), nil
	case s.host == openRouter && maker == "openai":
		return gptModel(name), nil
	case s.host == openRouter && maker == "anthropic":
		return model{id: id, in: 3, write: 3.75, read: 0.3, out: 15, markers: true}, nil
	case s.host == openRouter && routed:
		return model{id: id, in: 0.2, read: 0.05, out: 0.8}, nil
	}
	return model{}, fake.Rejection{Status: http.StatusNotFound, Message: fmt.Sprintf("The model `%s` does not exist or you do not have access to it.", id)}
}

// sampling holds the settings that both APIs share.
type sampling struct {
	Temperature  *float64 `json:"temperature"`
	TopP         *float64 `json:"top_p"`
	CacheKey     string   `json:"prompt_cache_key"`
	CacheOptions *struct {
		Mode string `json:"mode"`
		TTL  string `json:"ttl"`
	} `json:"prompt_cache_options"`
	ParallelCalls    *bool             `json:"parallel_tool_calls"`
	Store            *bool             `json:"store"`
	Metadata         map[string]string `json:"metadata"`
	ServiceTier      string            `json:"service_tier"`
	SafetyIdentifier string            `json:"safety_identifier"`
	User             string            `json:"user"`
}

func (p sampling) explicit() bool { return p.CacheOptions != nil && p.CacheOptions.Mode == "explicit" }

// check refuses what one of OpenAI's own models does not take.
func (m model) check(p sampling, effort string) error {
	switch {
	case effort != "" && !m.reasons:
		return m.unsupported("reasoning effort")
	case effort != "" && !slices.Contains([]string{"none", "low", "medium", "high", "xhigh", "max"}, effort):
		return fmt.Errorf("unsupported value: the effort of %s cannot be '%s'", m.id, effort)
	case m.reasons && effort != "none" && (p.TopP != nil || p.Temperature != nil && *p.Temperature != 1):
		return m.unsupported("temperature or top_p")
	case p.CacheOptions != nil && !m.breakpoints:
		return m.unsupported("prompt_cache_options")
	case p.CacheOptions != nil && !slices.Contains([]string{"", "implicit", "explicit"}, p.CacheOptions.Mode):
		return fmt.Errorf("invalid value: '%s' for prompt_cache_options.mode", p.CacheOptions.Mode)
	}
	return nil
}

func (m model) unsupported(parameter string) error {
	return fmt.Errorf("unsupported parameter: %s is not supported with %s", parameter, m.id)
}

// usage is what a call consumed. read and written are parts of input, and reasoning of output.
type usage struct {
	input, read, written, output, reasoning int
}

func (m model) cost(u usage) money.USD {
	in := fake.Cost(u.input-u.read-u.written, m.in) + fake.Cost(u.read, m.read) + fake.Cost(u.written, m.write)
	out := fake.Cost(u.output, m.out)
	if m.large > 0 && u.input > m.large {
		return 2*in + out*3/2
	}
	return in + out
}

// wire spells usage under the names of one of the two APIs.
func (u usage) wire(in, out string) object {
	return object{
		in: u.input, in + "_details": object{"cached_tokens": u.read, "cache_write_tokens": u.written},
		out: u.output, out + "_details": object{"reasoning_tokens": u.reasoning},
		"total_tokens": u.input + u.output,
	}
}
