package anthropicfake_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/meter"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anthropicfake"
)

// post sends a request with these messages, and with fields that each end in a comma.
func post(t *testing.T, s *fake.Server, model, fields string, messages ...string) gjson.Result {
	t.Helper()
	body := fmt.Sprintf(`{"model":"claude-%s","max_tokens":100,%s"messages":[%s]}`, model, fields, strings.Join(messages, ","))
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/messages", strings.NewReader(body))
	req.Header = http.Header{"X-Api-Key": {fake.Key}, "Anthropic-Version": {"2023-06-01"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body)
	return gjson.ParseBytes(reply)
}

func user(blocks ...string) string {
	return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
}

func assistant(blocks ...string) string {
	return strings.Replace(user(blocks...), "user", "assistant", 1)
}

func picture(width, height int) string {
	data := base64.StdEncoding.EncodeToString(agenttest.Screenshot(width, height, 0).Data)
	return `{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"` + data + `"}}`
}

const (
	hi       = `{"type":"text","text":"hi"}`
	marked   = `{"type":"text","text":"hi","cache_control":{"type":"ephemeral"}}`
	computer = `"tools":[{"type":"computer_toolset_20260801"}],`
)

func TestRejects(t *testing.T) {
	s := anthropicfake.Start(t, anthropicfake.Script(anthropicfake.Reply{Text: "ok"}))
	answered := func(toolset, member, fields string, content ...string) []string {
		return []string{
			user(hi),
			assistant(fmt.Sprintf(`{"type":"tool_use","id":"a","name":%q,"toolset_name":%q,"input":{}}`, member, toolset)),
			user(fmt.Sprintf(`{"type":"tool_result","tool_use_id":"a",%s"content":[%s]}`, fields, strings.Join(content, ","))),
		}
	}
	const named, inBrowser = `"toolset_name":"computer",`, `"toolset_name":"browser",`
	const tab = `{"type":"browser_state","tabs":[{"tab_id":"t","title":"","url":"","active":true}]}`
	const dated = `"tools":[{"type":"computer_20251124","name":"computer","display_width_px":9,"display_height_px":9}],`
	schema := func(s string) string { return `"output_config":{"format":{"type":"json_schema","schema":` + s + `}},` }
	for _, c := range []struct {
		want, model, fields string
		messages            []string
	}{
		{"body.colour: Extra inputs", "opus-4-8", `"colour":1,`, nil},
		{"does not support the tool type", "sonnet-4-6", computer, nil},
		{"does not support the tool type", "opus-5-5", dated, nil},
		{"needs the beta header", "sonnet-4-6", dated, nil},
		{"name: Extra inputs", "opus-4-8", `"tools":[{"type":"computer_toolset_20260801","name":"computer"}],`, nil},
		{"sampling parameters", "opus-4-8", `"temperature":0,`, nil},
		{`"adaptive" is not supported`, "haiku-4-5", `"thinking":{"type":"adaptive"},`, nil},
		{`"any" is not supported`, "opus-5-5", `"tool_choice":{"type":"any"},`, nil},
		{"additionalProperties", "opus-4-8", schema(`{"type":"object"}`), nil},
		{`"minimum" is not supported`, "opus-4-8", schema(`{"type":"array","items":{"type":"number","minimum":0}}`), nil},
		{"recursive", "opus-4-8", schema(`{"$ref":"#/$defs/a","$defs":{"a":{"items":{"$ref":"#/$defs/a"}}}}`), nil},
		{"prefill", "opus-4-8", "", []string{user(hi), assistant(hi)}},
		{"non-whitespace", "opus-4-8", "", []string{user(`{"type":"text","text":" "}`)}},
		{"A maximum of 4", "opus-4-8", "", []string{user(marked, marked, marked, marked, marked)}},
		{"exceeds 2000 pixels", "opus-4-8", "", []string{user(strings.Repeat(picture(8, 8)+",", 20) + picture(2001, 8))}},
		{"too many images", "haiku-4-5", "", []string{user(strings.Repeat(picture(8, 8)+",", 100) + picture(8, 8))}},
		{"without tool_result", "opus-4-8", computer, append(answered("computer", "key", named, hi)[:2], user(hi))},
		{"toolset_name: must be", "opus-4-8", computer, answered("computer", "key", "", hi)},
		{"must hold an image", "opus-4-8", computer, answered("computer", "zoom", named, hi)},
		{"is too large", "opus-4-8", computer, answered("computer", "zoom", named, picture(2600, 8))},
		{"if is_error is true", "opus-4-8", computer, answered("computer", "key", named+`"is_error":true,`, picture(8, 8))},
		{"only in a result of the browser", "opus-4-8", computer, answered("computer", "key", named, tab)},
		{"must be one browser_state", "opus-4-8", "", answered("browser", "list_tabs", inBrowser, tab, hi)},
		{"must report tab_opened", "opus-4-8", "", answered("browser", "new_tab", inBrowser, tab)},
		{"exactly one tab", "opus-4-8", "", answered("browser", "list_tabs", inBrowser, strings.Replace(tab, "true", "false", 1))},
	} {
		if c.messages == nil {
			c.messages = []string{user(hi)}
		}
		if got := post(t, s, c.model, c.fields, c.messages...).Get("error.message").Str; !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if s.Bill() != 0 {
		t.Errorf("rejected requests cost %v", s.Bill())
	}
}

func TestThinkingMustComeBackUnchanged(t *testing.T) {
	s := anthropicfake.Start(t, anthropicfake.Script(anthropicfake.Do(anthropicfake.Key("a"))))
	first := post(t, s, "fable-5-2", computer, user(hi))
	thinking, use := first.Get("content.0").Raw, first.Get("content.1").Raw
	result := user(`{"type":"tool_result","toolset_name":"computer","tool_use_id":` + first.Get("content.1.id").Raw + `}`)
	for want, messages := range map[string][]string{
		"":                       {user(marked), assistant(thinking, use), result},
		"must be sent back":      {user(hi), assistant(use), result},
		"Invalid signature":      {user(hi), assistant(strings.Replace(thinking, `"thinking":""`, `"thinking":"x"`, 1), use), result},
		"different conversation": {user(hi, hi), assistant(thinking, use), result},
	} {
		if got := post(t, s, "fable-5-2", computer, messages...).Get("error.message").Str; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCacheMatchesPrefixes(t *testing.T) {
	s := anthropicfake.Start(t, anthropicfake.Script(anthropicfake.Reply{Text: "ok"}))
	more := func(n int) string { return strings.Repeat(hi+",", n) + marked }
	for _, step := range []struct {
		why, fields, message string
		read, written        int64
	}{
		{"a short prompt is not kept", "", user(marked), 0, 0},
		{"the first request writes", computer, user(marked), 0, 4504},
		{"a longer one reads that", computer, user(more(2)), 4504, 8},
		{"no marker, no cache", computer, user(hi), 0, 0},
		{"the look-back ends", computer, user(more(23)), 0, 4596},
		{"a setting is part of the key", computer + `"output_config":{"effort":"low"},`, user(marked), 0, 4504},
	} {
		usage := post(t, s, "opus-4-8", step.fields, step.message).Get("usage")
		if usage.Get("cache_read_input_tokens").Int() != step.read || usage.Get("cache_creation_input_tokens").Int() != step.written {
			t.Errorf("%s: %s", step.why, usage.Raw)
		}
	}
}

func TestTheSDKReadsAStream(t *testing.T) {
	s := anthropicfake.Start(t, anthropicfake.Script(anthropicfake.Reply{Text: "hello", Calls: []fake.Call{{Name: "f", Arguments: `{"a":1}`}}}))
	client := llm.Anthropic(agenttest.Account(t, s, meter.Terms{}), artifact.ForAgent)
	stream := client.Messages.NewStreaming(t.Context(), anthropic.MessageNewParams{
		Model: "claude-opus-5", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("hi"))},
	})
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	if c := message.Content; stream.Err() != nil || len(c) != 3 || c[0].Signature == "" || c[1].Text != "hello" || string(c[2].Input) != `{"a":1}` {
		t.Errorf("%v: %s", stream.Err(), message.RawJSON())
	}
}
