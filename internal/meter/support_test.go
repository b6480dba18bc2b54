package meter_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
)

const realKey = "sk-real-0123456789"

func usd(dollars float64) money.USD { return money.FromDollars(dollars) }

// wire is a provider in memory, so that tests can run on synctest's clock.
type wire struct {
	answer func(n int, req *http.Request) (*http.Response, error)

	mu     sync.Mutex
	bodies []string
}

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(req.Body)
	w.mu.Lock()
	w.bodies = append(w.bodies, string(body))
	n := len(w.bodies) - 1
	w.mu.Unlock()
	req.Body = io.NopCloser(strings.NewReader(string(body)))
	return w.answer(n, req)
}

func (w *wire) sent() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return append([]string(nil), w.bodies...)
}

// answer is a response that has yet to be sent.
type answer struct {
	status int
	body   string
	header []string // names and values
}

func ok(body string) answer { return answer{status: 200, body: body} }

func events(data ...string) answer {
	return answer{200, "data: " + strings.Join(data, "\n\ndata: ") + "\n\n", []string{"Content-Type", "text/event-stream"}}
}

func (a answer) response() *http.Response {
	resp := &http.Response{StatusCode: a.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(a.body))}
	for i := 0; i < len(a.header); i += 2 {
		resp.Header.Set(a.header[i], a.header[i+1])
	}
	return resp
}

// script gives these answers in turn, and repeats the last.
func script(answers ...answer) *wire {
	return &wire{answer: func(n int, _ *http.Request) (*http.Response, error) {
		return answers[min(n, len(answers)-1)].response(), nil
	}}
}

func newMeter(cfg meter.Config, w *wire) *meter.Meter {
	cfg.Transport = w
	cfg.Getenv = func(name string) string {
		if strings.HasSuffix(name, "_KEY") {
			return realKey
		}
		return ""
	}
	return meter.New(cfg)
}

// ask is a request to Opus 4.8, which costs $5 and $25 a million tokens.
func ask(maxTokens int) string {
	return fmt.Sprintf(`{"model":"claude-opus-4-8","max_tokens":%d,"messages":[{"role":"user","content":"hi"}]}`, maxTokens)
}

func said(input, output int, stop string) answer {
	return ok(fmt.Sprintf(`{"id":"m","stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}}`, stop, input, output))
}

func open(ctx context.Context, a *meter.Account, p meter.Provider, path, body string) (*http.Response, error) {
	conn := a.Connect(p, artifact.ForAgent)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, conn.BaseURL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return conn.Client.Do(req)
}

func post(ctx context.Context, a *meter.Account, p meter.Provider, path, body string) (string, error) {
	resp, err := open(ctx, a, p, path, body)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func claude(t *testing.T, a *meter.Account, body string) error {
	_, err := post(t.Context(), a, meter.Anthropic, "/v1/messages", body)
	return err
}

// journal keeps an account's entries.
type journal struct{ entries []artifact.Spend }

func (j *journal) write(e artifact.Spend) error {
	j.entries = append(j.entries, e)
	return nil
}

func (j *journal) lastReserved() money.USD { return j.entries[len(j.entries)-1].Reserved }
