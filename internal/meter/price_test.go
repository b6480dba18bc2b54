package meter_test

import (
	"strings"
	"testing"

	"errand/internal/meter"
	"errand/internal/testkit/must"
)

func TestParseModel(t *testing.T) {
	for text, want := range map[string]meter.Model{
		"claude-opus-4-8":              {meter.Anthropic, "claude-opus-4-8"},
		"google/gemini-3.5-flash":      {meter.Google, "gemini-3.5-flash"},
		"o4-mini":                      {meter.OpenAI, "o4-mini"},
		"jev-latest":                   {meter.TypeSafe, "jev-latest"},
		"openai/Qwen/Qwen3:8b":         {meter.OpenAI, "Qwen/Qwen3:8b"},
		"openai/claude-opus-4-8":       {meter.OpenAI, "claude-opus-4-8"},
		"openrouter/openai/gpt-6-luna": {meter.OpenRouter, "openai/gpt-6-luna"},
	} {
		got, err := meter.ParseModel(text)
		again, _ := meter.ParseModel(got.String())
		if err != nil || got != want || again != want {
			t.Errorf("%s is %v (%v), and %v once printed and read again", text, got, err, again)
		}
	}
	for _, text := range []string{"", "llama3", "openai/", "meta/llama", "claude-opus 4"} {
		if m, err := meter.ParseModel(text); err == nil {
			t.Errorf("%q was read as %v", text, m)
		}
	}
}

func TestPriceLookup(t *testing.T) {
	m := meter.New(meter.Config{Prices: map[string]meter.Price{
		"claude-sonnet-5": {Input: usd(7)}, "openai/llama": {Input: usd(8)}, "openrouter/meta/llama": {Input: usd(9)},
	}})
	for text, input := range map[string]float64{
		"claude-haiku-4-5-20251001":             1,
		"gpt-5.4-2026-03-05":                    2.5,
		"openrouter/anthropic/claude-opus-4.8":  5,
		"openrouter/~typesafe/jev-latest":       0.042,
		"openrouter/typesafe/jev-1.13-20260917": 0.042,
		"claude-sonnet-5-20260601":              7,
		"openai/llama":                          8,
		"openrouter/meta/llama":                 9,
		"claude-opus-4-8-fast":                  0,
		"gpt-5.5-pro":                           0,
		"openrouter/other/gpt-5.5":              0,
		"openrouter/openai/gpt-5.5:online":      0,
	} {
		model, err := meter.ParseModel(text)
		must.OK(t, err)
		if price, known := m.Price(model); price.Input != usd(input) || known != (input > 0) {
			t.Errorf("%s costs %v (known: %t), want $%g", text, price.Input, known, input)
		}
	}
}

func TestReady(t *testing.T) {
	for _, c := range []struct {
		provider meter.Provider
		env      map[string]string
		want     string
	}{
		{meter.Anthropic, nil, "ANTHROPIC_API_KEY is not set"},
		{meter.OpenAI, map[string]string{"OPENAI_API_KEY": " "}, "OPENAI_API_KEY is not set"},
		{meter.OpenAI, map[string]string{"OPENAI_BASE_URL": "https://api.openai.com/v1/"}, "OPENAI_API_KEY is not set"},
		{meter.OpenAI, map[string]string{"OPENAI_BASE_URL": "http://localhost:11434/v1"}, ""},
		{meter.Google, map[string]string{"GEMINI_API_KEY": "k\r\n"}, ""},
		{meter.Google, map[string]string{"GEMINI_API_KEY": "k", "GOOGLE_GEMINI_BASE_URL": "localhost:80"}, "GOOGLE_GEMINI_BASE_URL must be"},
	} {
		err := meter.New(meter.Config{Getenv: func(name string) string { return c.env[name] }}).Ready(c.provider)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %v: %v, want %q", c.provider, c.env, err, c.want)
		}
	}
}
