package meter_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/must"
)

func used(input, output, read, written int64, cost, uncached float64) artifact.Usage {
	return artifact.Usage{
		InputTokens: input, OutputTokens: output, CacheReadTokens: read, CacheCreationTokens: written,
		Cost: usd(cost), Uncached: usd(uncached),
	}
}

// The expected costs were worked out from the vendors' price lists.
func TestUsageOfEveryDialect(t *testing.T) {
	const (
		gemini     = "/v1beta/models/gemini-3.5-flash"
		metadata   = `"usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":600,"candidatesTokenCount":50,"thoughtsTokenCount":150,"toolUsePromptTokenCount":100}`
		geminiLast = `{"candidates":[{"finishReason":"STOP"}],` + metadata + `}`
		response   = `{"status":"completed","error":null,"usage":{"input_tokens":1000,"output_tokens":100,"output_tokens_details":{"reasoning_tokens":60},` +
			`"input_tokens_details":{"cached_tokens":500,"cache_write_tokens":300,"cache_write_tokens_details":{"ttl_12h_tokens":100}}}}`
		chatUsage = `"usage":{"prompt_tokens":1000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":400}`
	)
	for name, c := range map[string]struct {
		provider    meter.Provider
		path, model string
		reply       answer
		want        artifact.Usage
	}{
		"messages": {meter.Anthropic, "/v1/messages", "claude-opus-4-8",
			ok(`{"usage":{"input_tokens":5454,"cache_read_input_tokens":12223,"output_tokens":408}}`), used(5454, 408, 12223, 0, 0.0435815, 0.098585)},
		"messages with both cache lifetimes": {meter.Anthropic, "/v1/messages", "claude-opus-4-8",
			ok(`{"usage":{"input_tokens":0,"output_tokens":0,"cache_creation_input_tokens":3000,"cache_creation":{"ephemeral_1h_input_tokens":1000}}}`), used(0, 0, 0, 3000, 0.0225, 0.015)},
		"messages in the US only": {meter.Anthropic, "/v1/messages", "claude-opus-4-8",
			ok(`{"usage":{"input_tokens":1000,"output_tokens":0,"inference_geo":"us"}}`), used(1000, 0, 0, 0, 0.0055, 0.0055)},
		"messages above a size tier": {meter.Anthropic, "/v1/messages", "claude-haiku-5-5",
			ok(`{"usage":{"input_tokens":1000,"cache_read_input_tokens":100000,"output_tokens":1000}}`), used(1000, 1000, 100000, 0, 0.008, 0.053)},
		"messages streamed": {meter.Anthropic, "/v1/messages", "claude-opus-4-8", events(
			`{"type":"message_start","message":{"usage":{"input_tokens":100,"cache_read_input_tokens":1000,"output_tokens":1}}}`,
			`{"type":"message_delta","delta":{},"usage":{"input_tokens":null,"output_tokens":40}}`, `{"type":"message_stop"}`), used(100, 40, 1000, 0, 0.002, 0.0065)},
		"responses": {meter.OpenAI, "/responses", "gpt-6-sol", ok(response), used(200, 100, 500, 300, 0.0025, 0.003)},
		"responses streamed": {meter.OpenAI, "/responses", "gpt-6-sol", events(
			`{"type":"response.created","response":{"usage":null}}`, `{"type":"response.completed","response":`+response+`}`), used(200, 100, 500, 300, 0.0025, 0.003)},
		"chat": {meter.OpenAI, "/chat/completions", "gpt-5.5", ok(`{"choices":[{}],` + chatUsage + `}}`), used(600, 100, 400, 0, 0.0062, 0.008)},
		"OpenRouter's own cost": {meter.OpenRouter, "/chat/completions", "meta/llama",
			ok(`{"choices":[{}],` + chatUsage + `,"cost":0.00123}}`), used(600, 100, 400, 0, 0.00123, 0.00123)},
		"OpenRouter with the user's key": {meter.OpenRouter, "/chat/completions", "meta/llama",
			ok(`{"choices":[{}],` + chatUsage + `,"cost":0.001,"is_byok":true,"cost_details":{"upstream_inference_cost":0.02}}}`), used(600, 100, 400, 0, 0.021, 0.021)},
		"gemini":           {meter.Google, gemini + ":generateContent", "", ok(geminiLast), used(500, 200, 600, 0, 0.00264, 0.00345)},
		"gemini streamed":  {meter.Google, gemini + ":streamGenerateContent?alt=sse", "", events(`{"usageMetadata":{"promptTokenCount":1000}}`, geminiLast), used(500, 200, 600, 0, 0.00264, 0.00345)},
		"gemini as a list": {meter.Google, gemini + ":streamGenerateContent", "", ok(`[{},` + geminiLast + `]`), used(500, 200, 600, 0, 0.00264, 0.00345)},
		"decisions": {meter.TypeSafe, "/v1/systemone", "jev-latest",
			ok(`{"usage":{"input_tokens":410,"output_tokens":60}}`), used(410, 60, 0, 0, 0.00001722, 0.00001722)},
		"an unknown price": {meter.OpenAI, "/chat/completions", "llama",
			ok(`{"choices":[{}],` + chatUsage + `}}`), artifact.Usage{InputTokens: 600, OutputTokens: 100, CacheReadTokens: 400, Unpriced: true}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMeter(meter.Config{Budget: usd(25)}, script(c.reply))
			account := m.Open(meter.Terms{})
			reply, err := post(t.Context(), account, c.provider, c.path, `{"model":"`+c.model+`"}`)
			must.OK(t, err)
			if reply != c.reply.body {
				t.Errorf("the reply became %q", reply)
			}
			if diff := cmp.Diff(c.want, artifact.Total(account.Calls())); diff != "" || m.Spent() != c.want.Cost {
				t.Errorf("spent %v; usage (-want +got):\n%s", m.Spent(), diff)
			}
		})
	}
}

func TestChatStreamIsAskedForItsUsage(t *testing.T) {
	const usage = `{"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":0}}`
	for options, passedOn := range map[string]bool{"": false, `,"stream_options":{"include_usage":true}`: true} {
		w := script(events(`{"choices":[{"finish_reason":"stop"}]}`, usage, "[DONE]"))
		account := newMeter(meter.Config{}, w).Open(meter.Terms{})
		reply, err := post(t.Context(), account, meter.OpenAI, "/chat/completions", `{"model":"gpt-5.5","stream":true`+options+`}`)
		must.OK(t, err)
		if !gjson.Get(w.sent()[0], "stream_options.include_usage").Bool() || account.Calls()[0].Usage.Spent() != usd(0.005) {
			t.Errorf("sent %s, and counted %+v", w.sent(), account.Calls())
		}
		if strings.Contains(reply, usage) != passedOn || !strings.HasSuffix(reply, "data: [DONE]\n\n") {
			t.Errorf("with options %q the caller got %q", options, reply)
		}
	}
}

func TestCompressedBodies(t *testing.T) {
	zip := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, text)
		must.OK(t, w.Close())
		return out.String()
	}
	plain := said(1000, 0, "end_turn").body
	w := script(answer{200, zip(plain), []string{"Content-Encoding", "gzip"}})
	account := newMeter(meter.Config{}, w).Open(meter.Terms{})
	conn := account.Connect(meter.Anthropic, artifact.ForAgent)
	req, _ := http.NewRequest(http.MethodPost, conn.BaseURL+"/v1/messages", strings.NewReader(zip(ask(10))))
	req.Header.Set("Content-Encoding", "gzip")
	resp, err := conn.Client.Do(req)
	must.OK(t, err)
	defer resp.Body.Close()
	if reply, _ := io.ReadAll(resp.Body); string(reply) != plain || w.sent()[0] != ask(10) || account.Calls()[0].Usage.Cost != usd(0.005) {
		t.Errorf("sent %q, got %q, counted %+v", w.sent(), reply, account.Calls())
	}
}
