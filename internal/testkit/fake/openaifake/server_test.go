package openaifake_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/openaifake"
)

const pixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="

func post(t *testing.T, server *fake.Server, path, body string) (status int, reply gjson.Result) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+fake.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, gjson.ParseBytes(data)
}

func TestChatRejects(t *testing.T) {
	t.Parallel()
	const hi = `"messages":[{"role":"user","content":"hi"}]`
	const call = `{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"f","arguments":"{}"}}]}`
	server := openaifake.Start(t, fake.Sequence[openaifake.Request](openaifake.Reply{Text: "ok"}))
	for rest, want := range map[string]string{
		hi + `,"thinking":true`:              `unknown field "thinking"`,
		hi + `,"max_tokens":9`:               "max_completion_tokens",
		hi + `,"temperature":0.2`:            "temperature",
		hi + `,"frequency_penalty":0.3`:      "frequency_penalty",
		hi + `,"reasoning_effort":"minimal"`: "cannot be 'minimal'",
		hi + `,"tools":[{"type":"function","function":{"name":"f","parameters":{"type":"object"}}}]`:                                                                            "use /v1/responses",
		hi + `,"response_format":{"type":"json_schema","json_schema":{"name":"r","strict":true,"schema":{"type":"object","properties":{"a":{}},"additionalProperties":false}}}`: "missing 'a'",
		`"messages":[{"role":"user","content":[{"type":"text","text":"hi","cache_control":{"type":"ephemeral"}}]}]`:                                                             "cache_control",
		`"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}]`:                                                        "not a valid image/png",
		`"messages":[` + call + `,{"role":"user","content":"hi"}]`:                                                                                                              "did not have response messages",
	} {
		status, reply := post(t, server, "/v1/chat/completions", `{"model":"gpt-6-luna",`+rest+`}`)
		if message := reply.Get("error.message").Str; status != http.StatusBadRequest || !strings.Contains(message, want) {
			t.Errorf("%s: got %d %q, want a 400 with %q", rest, status, message, want)
		}
	}
	if server.Bill() != 0 {
		t.Errorf("rejected requests cost %s", server.Bill())
	}
}

func TestResponsesRejects(t *testing.T) {
	t.Parallel()
	const head = `{"model":"gpt-6-luna","tools":[{"type":"computer"}],`
	server := openaifake.Start(t, fake.Sequence[openaifake.Request](openaifake.Reply{Actions: []openaifake.Action{{"type": "wait"}}, SafetyCheck: "Sure?"}))
	_, first := post(t, server, "/v1/responses", head+`"input":"go"}`)
	next := head + `"previous_response_id":"` + first.Get("id").Str + `","input":`
	output := `{"type":"computer_call_output","call_id":"` + first.Get("output.0.call_id").Str + `","output":{"type":"computer_screenshot","image_url":"` + pixel + `"}`
	picture := `{"role":"user","content":[{"type":"input_image","image_url":"` + pixel + `"}]}`
	acknowledged := output + `,"acknowledged_safety_checks":` + first.Get("output.0.pending_safety_checks").Raw + `}`
	for body, want := range map[string]string{
		next + `"go on"}`:                                                                     "no tool output found",
		next + `[` + output + `}]}`:                                                           "pending safety checks",
		next + `[` + acknowledged + `,` + acknowledged + `]}`:                                 "no tool call found",
		next + `[` + acknowledged + `,` + picture + `,` + picture + `]}`:                      "multiple image inputs",
		head + `"previous_response_id":"resp_0","input":"go"}`:                                "not found",
		`{"model":"gpt-6-luna","input":"go","tools":[{"type":"computer","display_width":9}]}`: `unknown field "display_width"`,
		`{"model":"gpt-5.4","input":"go","prompt_cache_options":{"mode":"explicit"}}`:         "prompt_cache_options",
	} {
		status, reply := post(t, server, "/v1/responses", body)
		if message := reply.Get("error.message").Str; status != http.StatusBadRequest || !strings.Contains(message, want) {
			t.Errorf("%s: got %d %q, want a 400 with %q", body, status, message, want)
		}
	}
	if status, reply := post(t, server, "/v1/responses", next+`[`+acknowledged+`]}`); status != http.StatusOK {
		t.Errorf("a valid answer got %s", reply)
	}
}

// The SDK's own accumulator is the judge of the stream's shape.
func TestStreamIsMeteredAndReassembles(t *testing.T) {
	t.Parallel()
	const text = "Größere Antworten kommen in mehreren Stücken an."
	server := openaifake.Start(t, fake.Sequence[openaifake.Request](openaifake.Reply{Text: text, Calls: []fake.Call{{Name: "f", Arguments: `{"a":1}`}}}))
	acct := meter.New(meter.Config{Getenv: server.Getenv}).Open(meter.Terms{})
	conn := acct.Connect(meter.OpenAI, artifact.ForAgent)
	service := openai.NewChatCompletionService(option.WithBaseURL(conn.BaseURL), option.WithAPIKey(conn.Key), option.WithHTTPClient(conn.Client))
	stream := service.NewStreaming(t.Context(), openai.ChatCompletionNewParams{
		Model: "gpt-5.4", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("hi")},
	})
	var all openai.ChatCompletionAccumulator
	for stream.Next() {
		all.AddChunk(stream.Current())
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	stream.Close()
	acct.Close()
	if message := all.Choices[0].Message; message.Content != text || message.ToolCalls[0].Function.Arguments != `{"a":1}` {
		t.Errorf("reassembled %+v", message)
	}
	if cost := artifact.Total(acct.Calls()).Cost; cost == 0 || cost != server.Bill() {
		t.Errorf("metered %s, billed %s", cost, server.Bill())
	}
}
