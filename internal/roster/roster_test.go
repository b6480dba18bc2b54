package roster

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"errand/internal/meter"
	"errand/internal/task"
)

func ready(meter.Provider) error { return nil }

func TestSelectorsNameAnAdapterAndAModel(t *testing.T) {
	known := Roster{Ready: ready, Configured: map[string]task.Agent{
		"gpt-6-sol-2": {Use: "gpt-6-sol"}, "careful": {Use: "claude"}, "second": {Use: "careful"},
		"mixed": {Use: "claude", ModelID: "gpt-6-sol", Tool: "computer_20251124"},
	}}
	for selector, want := range map[string]string{
		"browser-use":                            "browser-use claude-opus-4-8",
		"browser-use:gpt-6-sol":                  "browser-use gpt-6-sol",
		"chat:openai/llama3:8b":                  "chat openai/llama3:8b",
		"solution":                               "solution ",
		"browser-use:gemini-3.5-flash":           "Anthropic's and OpenAI's",
		"browseruse":                             `did you mean "browser-use"`,
		"chat":                                   "name a model",
		"idle:gpt-6-sol":                         "uses no model",
		"decisions:openrouter/":                  "is not a model's id",
		"decisions:~typesafe/jev-latest":         "decisions jev-latest",
		"decisions:openrouter/typesafe/jev-1.13": "decisions openrouter/typesafe/jev-1.13",
		"claude-browsr":                          `did you mean "claude-browser"`,
		"gpt-6-sol":                              "openai gpt-6-sol",
		"gpt-6-sol-2":                            "openai gpt-6-sol",
		"careful2":                               `did you mean "careful"`,
		"second":                                 "no such agent; choose a model",
		"mixed":                                  "tool applies only to Claude",
	} {
		var got string
		if a, err := known.New(selector); err != nil {
			got = err.Error()
		} else {
			got = a.Info().Adapter + " " + a.Info().Model.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", selector, got, want)
		}
	}
}

// A key that the project file accepts must change the agent, or be refused by it.
func TestNoKeyIsIgnored(t *testing.T) {
	file := filepath.Join(t.TempDir(), "errand.yaml")
	kinds := []string{
		"use: claude", "use: claude-browser", "use: gpt-6-sol", "use: gemini-3.5-flash", "use: browser-use",
		"use: 'chat:gpt-6-sol'", "use: jev", "use: keyword", "use: solution", "use: idle",
		"command: [a]", "command: [a], protocol: decider", "command: [a], protocol: driver", "mcp: [a, '{{cdp}}'], model: gpt-6-sol",
	}
	keys := []string{
		"viewport: {width: 500, height: 400}", "effort: high", "prompt: Take care.", "cache: false", "tool: computer_20251124",
		"harness: study", "maxOptions: 9", "vision: false", "ownJudge: false",
	}
	for _, kind := range kinds {
		for _, key := range keys {
			if err := os.WriteFile(file, []byte("agents: {plain: {"+kind+"}, variant: {"+kind+", "+key+"}}"), 0o644); err != nil {
				t.Fatal(err)
			}
			project, err := task.LoadProject(file)
			if err != nil {
				if key == keys[0] || !strings.Contains(err.Error(), "does not apply") {
					t.Errorf("%s with %s: %v", kind, key, err)
				}
				continue
			}
			known := Roster{Configured: project.Agents, Ready: ready}
			plain, err := known.New("plain")
			if err != nil {
				t.Fatal(err)
			}
			if variant, err := known.New("variant"); err == nil && reflect.DeepEqual(plain.Info(), variant.Info()) {
				t.Errorf("%s ignores %s", kind, key)
			}
		}
	}
}
