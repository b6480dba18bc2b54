package meter_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/secret"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/must"
)

var opus = meter.Model{Provider: meter.Anthropic, ID: "claude-opus-4-8"}

func send(t *testing.T, client *http.Client, url, body string, header ...string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	must.OK(t, err)
	req.Header.Set("Anthropic-Version", "2023-06-01")
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := client.Do(req)
	must.OK(t, err)
	return resp
}

func exchange(t *testing.T, client *http.Client, url, body string, header ...string) (int, string) {
	t.Helper()
	resp := send(t, client, url, body, header...)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	must.OK(t, err)
	return resp.StatusCode, string(reply)
}

func serve(t *testing.T, account *meter.Account, model meter.Model) *meter.Gateway {
	g, err := account.Serve(model)
	must.OK(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

func through(t *testing.T, g *meter.Gateway, path, body string, header ...string) (int, string) {
	t.Helper()
	return exchange(t, http.DefaultClient, g.URL+path, body, append([]string{"X-Api-Key", g.Token}, header...)...)
}

func TestGatewayMetersAChild(t *testing.T) {
	server, account := onFake(t, meter.Terms{})
	g := serve(t, account, opus)
	if want := []string{"ANTHROPIC_BASE_URL=" + g.URL, "ANTHROPIC_API_KEY=" + g.Token}; !slices.Equal(g.Environ(), want) || g.Token == fake.Key {
		t.Errorf("the child gets %v", g.Environ())
	}
	server.Fail(fake.Overloaded)
	_, whole := through(t, g, "/v1/messages?beta=true", ask(100), "Anthropic-Workspace-Id", "another")
	_, streamed := through(t, g, "/v1/messages", strings.Replace(ask(100), "{", `{"stream":true,`, 1), meter.PurposeHeader, "side")
	_, counted := through(t, g, "/v1/messages/count_tokens", `{"model":"claude-opus-4-8","messages":[{"role":"user","content":"hi"}]}`)
	if !strings.Contains(whole, "hello") || !strings.Contains(streamed, "event: message_stop") || !strings.Contains(counted, "input_tokens") {
		t.Errorf("the replies are %s, %s and %s", whole, streamed, counted)
	}
	calls := account.Calls()
	if len(calls) != 2 || calls[0].Purpose != artifact.ForAgent || calls[1].Purpose != artifact.ForSide || artifact.Total(calls).Spent() != server.Bill() {
		t.Errorf("%+v against a bill of %v", calls, server.Bill())
	}
	for _, req := range server.Requests() {
		if sent := fmt.Sprint(req.Header); strings.Contains(sent, g.Token) || strings.Contains(sent, "another") {
			t.Errorf("the provider got %s", sent)
		}
	}
}

func TestGatewayServesOnlyItsRun(t *testing.T) {
	server, account := onFake(t, meter.Terms{})
	g, other := serve(t, account, opus), serve(t, account, opus)
	for _, c := range []struct {
		token, path, body string
		want              int
	}{
		{"", "/v1/messages", ask(9), 401},
		{other.Token, "/v1/messages", ask(9), 401},
		{g.Token, "/v1/messages/batches", ask(9), 404},
		{g.Token, "/other/v1/messages", ask(9), 404},
		{g.Token, "/v1/chat/completions", ask(9), 404},
		{g.Token, "/v1/messages", `{"model":"claude-fable-5"}`, 403},
		{g.Token, "/v1/messages", `{"model":"claude-fable-5","model":"claude-opus-4-8"}`, 400},
		{g.Token, "/v1/messages", `not JSON`, 400},
	} {
		if status, body := through(t, g, c.path, c.body, "X-Api-Key", c.token); status != c.want || !gjson.Get(body, "error.message").Exists() {
			t.Errorf("%+v: %d %s", c, status, body)
		}
	}
	account.Close()
	if status, _ := through(t, g, "/v1/messages", ask(9)); status != 401 || len(server.Requests()) > 0 {
		t.Errorf("after the run: %d; %d requests got through", status, len(server.Requests()))
	}
}

func TestGatewayRoutes(t *testing.T) {
	for _, c := range []struct{ model, path, want string }{
		{"gpt-6-sol", "/responses", "https://api.openai.com/v1/responses"},
		{"gpt-6-sol", "/chat/completions", "https://api.openai.com/v1/chat/completions"},
		{"openrouter/a/b", "/chat/completions", "https://openrouter.ai/api/v1/chat/completions"},
		{"openrouter/a/b", "/../alpha/decisions", "https://openrouter.ai/api/alpha/decisions"},
		{"jev-latest", "/v1/systemone", "https://api.typesafe.ai/v1/systemone"},
		{"gemini-4-neon", "/v1beta/models/gemini-4-neon:streamGenerateContent?alt=sse&key=x", "https://generativelanguage.googleapis.com/v1beta/models/gemini-4-neon:streamGenerateContent?alt=sse"},
	} {
		model, _ := meter.ParseModel(c.model)
		w := &wire{answer: func(_ int, req *http.Request) (*http.Response, error) {
			if req.URL.String() != c.want || !strings.Contains(fmt.Sprint(req.Header), realKey) {
				t.Errorf("%s went to %s with %v", c.path, req.URL, req.Header)
			}
			return ok(`{"choices":[{}]}`).response(), nil
		}}
		g := serve(t, newMeter(meter.Config{}, w).Open(meter.Terms{}), model)
		url := strings.Replace(g.URL+c.path, "/v1/..", "", 1)
		if status, body := exchange(t, http.DefaultClient, url, `{"model":"`+model.ID+`"}`, "Authorization", "Bearer "+g.Token); status != 200 {
			t.Errorf("%s: %d %s", c.path, status, body)
		}
	}
}

func TestGatewayRefusalsAreFinal(t *testing.T) {
	for want, runCap := range map[int]float64{http.StatusPaymentRequired: 0.001, http.StatusFailedDependency: 1} {
		server, account := onFake(t, meter.Terms{Cap: usd(runCap)})
		server.Fail(slices.Repeat([]fake.Fault{fake.ServerError}, 6)...)
		g := serve(t, account, opus)
		for range 2 {
			if status, body := through(t, g, "/v1/messages", ask(1000)); status != want {
				t.Errorf("%d %s, want %d", status, body, want)
			}
		}
		<-g.Refused()
		if errors.Is(account.Refusal(), meter.ErrCap) != (want == http.StatusPaymentRequired) || server.Bill() != 0 {
			t.Errorf("%v, with a bill of %v", account.Refusal(), server.Bill())
		}
	}
}

func TestGatewayPassesOnAnInvalidRequestsError(t *testing.T) {
	_, account := onFake(t, meter.Terms{})
	g := serve(t, account, opus)
	if status, body := through(t, g, "/v1/messages", ask(0)); status != 400 || gjson.Get(body, "error.type").Str != "invalid_request_error" {
		t.Error(status, body)
	}
	if status, body := through(t, g, "/v1/messages", ask(10)); status != 200 {
		t.Error(status, body)
	}
}

func TestGatewayStreamsAsEventsCome(t *testing.T) {
	account := newMeter(meter.Config{}, trickle()).Open(meter.Terms{})
	g := serve(t, account, opus)
	resp := send(t, http.DefaultClient, g.URL+"/v1/messages", ask(1000), "X-Api-Key", g.Token)
	defer resp.Body.Close()
	if line, err := bufio.NewReader(resp.Body).ReadString('\n'); !strings.Contains(line, "message_start") {
		t.Fatal(line, err)
	}
	must.OK(t, g.Close())
	account.Close()
	if calls := account.Calls(); len(calls) != 1 || calls[0].Usage.Uncertain == 0 {
		t.Errorf("%+v", calls)
	}
}

func TestSecretsAreMaskedInTextOnly(t *testing.T) {
	const request = `{"model":"claude-opus-4-8","system":"log in as %[1]s","max_tokens":5,"messages":[{"role":"user","content":[` +
		`{"type":"image","source":{"data":"AAuserAA"}},{"image_url":"data:image/png;base64,AAuserAA"},` +
		`{"type":"thinking","thinking":"the user asks","signature":"user"},{"type":"tool_use","input":{"name":"%[1]s"}},` +
		`{"type":"document","source":{"data":"I am %[1]s"}}]}]}`
	w := script(said(1, 1, ""))
	account := newMeter(meter.Config{}, w).Open(meter.Terms{Secrets: secret.New([]secret.Value{{Name: "LOGIN", Value: "user"}})})
	through(t, serve(t, account, opus), "/v1/messages", fmt.Sprintf(request, "user"))
	if want := fmt.Sprintf(request, "{{LOGIN}}"); w.sent()[0] != want {
		t.Errorf("sent\n%s\nwant\n%s", w.sent()[0], want)
	}
}
