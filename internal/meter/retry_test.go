package meter_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anthropicfake"
	"errand/internal/testkit/must"
)

func providerError(t *testing.T, err error) *meter.ProviderError {
	t.Helper()
	e, ok := errors.AsType[*meter.ProviderError](err)
	if !ok {
		t.Fatalf("got %v, want a ProviderError", err)
	}
	return e
}

func TestFaultsAreRetriedAndTheBillIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		fault     fake.Fault
		uncertain bool
	}{
		"408": {408, false}, "429": {fake.RateLimit, false}, "500": {fake.ServerError, false}, "529": {fake.Overloaded, false},
		"504": {504, true}, "error in a 200": {fake.ErrorIn200, true}, "drop": {fake.Drop, true}, "cut off": {fake.CutOff, true}, "empty": {fake.Empty, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, account := onFake(t, meter.Terms{})
			server.Fail(c.fault)
			if status, body := direct(t, account, ask(100)); status != 200 || !strings.Contains(body, "hello") {
				t.Fatal(status, body)
			}
			call := account.Calls()[0]
			if u := call.Usage; call.Retries != 1 || (u.Uncertain > 0) != c.uncertain || server.Bill() < u.Cost || server.Bill() > u.Spent() || account.Refusal() != nil {
				t.Errorf("%+v against a bill of %v", call, server.Bill())
			}
		})
	}
}

func onFake(t *testing.T, terms meter.Terms) (*fake.Server, *meter.Account) {
	server := anthropicfake.Start(t, anthropicfake.Script(anthropicfake.Reply{Text: "hello"}))
	return server, meter.New(meter.Config{Getenv: server.Getenv, Backoff: time.Millisecond}).Open(terms)
}

func direct(t *testing.T, account *meter.Account, body string) (int, string) {
	conn := account.Connect(meter.Anthropic, artifact.ForAgent)
	return exchange(t, conn.Client, conn.BaseURL+"/v1/messages", body)
}

func TestAReplyWithoutUsageIsKeptAndUncertain(t *testing.T) {
	server, account := onFake(t, meter.Terms{})
	server.Fail(fake.NoUsage)
	_, body := direct(t, account, ask(100))
	if u := account.Calls()[0].Usage; !strings.Contains(body, "hello") || u.Cost != 0 || u.Uncertain < server.Bill() {
		t.Errorf("%+v against a bill of %v", u, server.Bill())
	}
}

func TestWhatIsNotRetried(t *testing.T) {
	for want, a := range map[string]answer{
		"anthropic answered 401: bad key $ANTHROPIC_API_KEY (check ANTHROPIC_API_KEY)": {status: 401, body: `{"error":{"message":"bad key ` + realKey + `"}}`},
		"anthropic answered 422: too short":                                            {status: 422, body: `{"detail":[{"msg":"too short","input":"the whole page"}]}`},
		"anthropic answered 429: pay":                                                  {status: 429, body: `{"error":{"message":"pay","code":"insufficient_quota"}}`},
		"anthropic answered 500: <p> no </p>":                                          {500, "<p>\n no\n</p>", []string{"X-Should-Retry", "false"}},
		"anthropic answered 307: no reason given":                                      {307, "", []string{"Location", "/elsewhere"}},
		"anthropic answered 400: no":                                                   ok(`{"status":"failed","error":{"code":"bio_policy","message":"no"}}`),
	} {
		w := script(a)
		account := newMeter(meter.Config{}, w).Open(meter.Terms{})
		e := providerError(t, claude(t, account, ask(10)))
		if e.Error() != want || len(w.sent()) != 1 || account.Calls()[0].Error != want || !errors.Is(account.Refusal(), e) {
			t.Errorf("after %d requests: %q, want %q", len(w.sent()), e, want)
		}
	}
}

func TestAMendedRequestClearsTheRefusal(t *testing.T) {
	account := newMeter(meter.Config{}, script(answer{status: 400}, said(1, 1, ""))).Open(meter.Terms{})
	if e := providerError(t, claude(t, account, ask(10))); !errors.Is(account.Refusal(), e) {
		t.Errorf("the refusal is %v", account.Refusal())
	}
	must.OK(t, claude(t, account, ask(10)))
	must.OK(t, account.Refusal())
}

func TestAConnectionNeverMadeCostsNothing(t *testing.T) {
	// The fake's certificate is not trusted, so the connection ends in the handshake.
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	env := map[string]string{"ANTHROPIC_API_KEY": realKey, "ANTHROPIC_BASE_URL": server.URL}
	account := meter.New(meter.Config{Getenv: func(name string) string { return env[name] }}).Open(meter.Terms{})
	e := providerError(t, claude(t, account, ask(10)))
	if call := account.Calls()[0]; call.Usage != (artifact.Usage{}) || call.Retries != 0 || !strings.Contains(e.Message, "certificate") {
		t.Errorf("%+v", call)
	}
}

func TestRetriesEndAndRetryAfterIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paused time.Duration
		w := script(answer{529, "busy", []string{"Retry-After", "86400"}})
		account := newMeter(meter.Config{}, w).Open(meter.Terms{Waiting: func() func() {
			from := time.Now()
			return func() { paused += time.Since(from) }
		}})
		e := providerError(t, claude(t, account, ask(10)))
		if call := account.Calls()[0]; e.Status != 529 || len(w.sent()) != 6 || paused != 5*time.Minute || call.WaitMs != 300_000 || call.Usage.Spent() != 0 {
			t.Errorf("%v after %d requests and %v: %+v", e, len(w.sent()), paused, call)
		}
	})
}

func TestARateLimitSlowsEveryRunOnThatProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMeter(meter.Config{}, script(answer{429, "", []string{"Retry-After", "8"}}, said(1, 1, "")))
		start, took := time.Now(), make(chan time.Duration)
		run := func() {
			if err := claude(t, m.Open(meter.Terms{}), ask(10)); err != nil {
				t.Error(err)
			}
			took <- time.Since(start)
		}
		go run()
		synctest.Wait()
		go run()
		_, err := post(t.Context(), m.Open(meter.Terms{}), meter.TypeSafe, "/v1/systemone", `{"model":"jev-latest"}`)
		if must.OK(t, err); time.Since(start) != 0 {
			t.Error("another provider was held up")
		}
		if first, second := <-took, <-took; first != 8*time.Second || second <= first {
			t.Errorf("the calls ended after %v and %v, want one by one from 8s on", first, second)
		}
	})
}

func hanging() *wire {
	return &wire{answer: func(_ int, req *http.Request) (*http.Response, error) {
		<-req.Context().Done()
		return nil, req.Context().Err()
	}}
}

func TestAHangIsTriedOnceMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		account := newMeter(meter.Config{}, hanging()).Open(meter.Terms{Journal: j.write})
		e := providerError(t, claude(t, account, ask(1000)))
		if u := account.Calls()[0].Usage; e.Message != "no answer for 4m0s (2 attempts)" || u.Uncertain != 2*j.lastReserved() {
			t.Errorf("%v: %+v", e, u)
		}
	})
}

func TestACapEatenByLostRepliesIsTheProvidersFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := claude(t, newMeter(meter.Config{}, hanging()).Open(meter.Terms{Cap: usd(0.05)}), ask(8192))
		if e := providerError(t, err); errors.Is(err, meter.ErrCap) || !strings.Contains(e.Message, "never came") {
			t.Error(err)
		}
	})
}

func TestACancelledCallIsUncertainAndNoRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := newMeter(meter.Config{}, hanging()).Open(meter.Terms{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go post(ctx, account, meter.Anthropic, "/v1/messages", ask(1000)) //nolint:errcheck // The account tells.
		synctest.Wait()
		account.Close()
		if calls := account.Calls(); len(calls) != 1 || calls[0].Usage.Uncertain < usd(0.025) || account.Refusal() != nil {
			t.Errorf("%+v, %v", calls, account.Refusal())
		}
		if err := claude(t, account, ask(10)); err == nil {
			t.Error("a closed account made a call")
		}
	})
}

const streamStart = `{"type":"message_start","message":{"usage":{"input_tokens":100,"output_tokens":0}}}`

func TestStreamsThatFail(t *testing.T) {
	const overloaded = `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`
	whole := events(streamStart, `{"type":"message_delta","usage":{"output_tokens":10}}`, `{"type":"message_stop"}`)
	for name, c := range map[string]struct {
		first    answer
		requests int
	}{
		"an error at once is retried":     {events(overloaded), 2},
		"an error later is passed on":     {events(streamStart, overloaded), 1},
		"an early end is not a whole one": {events(streamStart), 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := script(c.first, whole)
				account := newMeter(meter.Config{}, w).Open(meter.Terms{})
				reply, err := post(t.Context(), account, meter.Anthropic, "/v1/messages", ask(1000))
				if len(w.sent()) != c.requests || (err == nil) != (c.requests == 2) || (reply == whole.body) != (err == nil) {
					t.Errorf("after %d requests: %q, %v", len(w.sent()), reply, err)
				}
				if u := account.Calls()[0].Usage; u.InputTokens != 100 || u.Uncertain < usd(0.025) {
					t.Errorf("%+v", u)
				}
			})
		})
	}
}

// trickle answers with a stream that sends its first event, and then nothing.
func trickle() *wire {
	return &wire{answer: func(_ int, req *http.Request) (*http.Response, error) {
		resp := events(streamStart).response()
		rest, w := io.Pipe()
		context.AfterFunc(req.Context(), func() { w.CloseWithError(req.Context().Err()) })
		resp.Body = io.NopCloser(io.MultiReader(resp.Body, rest))
		return resp, nil
	}}
}

func TestAStreamLeftHalfWayIsSettled(t *testing.T) {
	for _, closes := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			account := newMeter(meter.Config{}, trickle()).Open(meter.Terms{})
			resp, err := open(t.Context(), account, meter.Anthropic, "/v1/messages", ask(1000))
			must.OK(t, err)
			if closes {
				resp.Body.Close()
			}
			account.Close()
			if u := account.Calls()[0].Usage; u.Cost != usd(0.0005) || u.Uncertain < usd(0.025) || (account.Refusal() == nil) != closes {
				t.Errorf("closed by the caller: %t; %+v, %v", closes, u, account.Refusal())
			}
		})
	}
}
