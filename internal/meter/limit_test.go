package meter_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/must"
)

func TestJournalComesBeforeTheCall(t *testing.T) {
	var j journal
	w := &wire{answer: func(int, *http.Request) (*http.Response, error) {
		if len(j.entries) != 1 || j.entries[0].Settled != nil || j.entries[0].Reserved < usd(0.025) {
			t.Errorf("when the call went out the journal held %+v", j.entries)
		}
		return said(10, 10, "end_turn").response(), nil
	}}
	m := newMeter(meter.Config{}, w)
	must.OK(t, claude(t, m.Open(meter.Terms{Journal: j.write}), ask(1000)))
	if last := j.entries[1]; last.Call != j.entries[0].Call || last.Settled.Cost != usd(0.0003) {
		t.Errorf("settled as %+v", last)
	}

	full := errors.New("no space left on device")
	err := claude(t, m.Open(meter.Terms{Journal: func(artifact.Spend) error { return full }}), ask(1000))
	if !errors.Is(err, full) || len(w.sent()) != 1 {
		t.Errorf("with no journal: %v after %d requests", err, len(w.sent()))
	}
}

func TestNearALimitTheOutputIsLowered(t *testing.T) {
	for want, limits := range map[error][2]float64{meter.ErrCap: {0.05, 25}, meter.ErrBudget: {25, 0.05}} {
		w := script(said(10, 100, "end_turn"), said(10, 1700, "max_tokens"))
		account := newMeter(meter.Config{Budget: usd(limits[1])}, w).Open(meter.Terms{Cap: usd(limits[0])})
		must.OK(t, claude(t, account, ask(8192)))
		if limit := gjson.Get(w.sent()[0], "max_tokens").Int(); limit < 1800 || limit >= 2000 {
			t.Errorf("five cents gave a limit of %d", limit)
		}
		if err := claude(t, account, ask(8192)); !errors.Is(err, want) || !errors.Is(account.Refusal(), want) {
			t.Errorf("a reply cut off by the lowered limit gave %v, want %v", err, want)
		}
		if err := claude(t, account, ask(8192)); !errors.Is(err, want) || len(w.sent()) != 2 {
			t.Errorf("with nothing left: %v after %d requests", err, len(w.sent()))
		}
		if got := artifact.Total(account.Calls()).Cost; got != usd(0.0451) {
			t.Errorf("the two replies were counted as %v", got)
		}
	}
}

func TestTheCallersOwnLimitIsNotTheCaps(t *testing.T) {
	account := newMeter(meter.Config{}, script(said(10, 300, "max_tokens"))).Open(meter.Terms{Cap: usd(1)})
	must.OK(t, claude(t, account, ask(300)))
}

func TestEachDialectsLimitIsLowered(t *testing.T) {
	for _, c := range []struct {
		provider          meter.Provider
		path, body, field string
		most              int64 // what ten cents buy, had the prompt been free
	}{
		{meter.OpenAI, "/responses", `{"model":"gpt-6-sol"}`, "max_output_tokens", 10_000},
		{meter.OpenAI, "/chat/completions", `{"model":"gpt-6-sol","n":4}`, "max_completion_tokens", 2500},
		{meter.OpenAI, "/chat/completions", `{"model":"gpt-6-sol","max_tokens":50000}`, "max_tokens", 10_000},
		{meter.Google, "/v1beta/models/gemini-4-argon:generateContent", `{}`, "generationConfig.maxOutputTokens", 2500},
		{meter.Google, "/v1beta/models/gemini-4-argon:generateContent", `{"generation_config":{"max_output_tokens":9000}}`, "generation_config.max_output_tokens", 2500},
	} {
		w := script(ok(`{"choices":[{}]}`))
		_, err := post(t.Context(), newMeter(meter.Config{}, w).Open(meter.Terms{Cap: usd(0.1)}), c.provider, c.path, c.body)
		must.OK(t, err)
		if limit := gjson.Get(w.sent()[0], c.field).Int(); limit > c.most || limit < c.most*9/10 {
			t.Errorf("%s became %s", c.body, w.sent()[0])
		}
	}
}

func TestWhatHasNoPriceIsRefusedOnlyUnderACap(t *testing.T) {
	for _, body := range []string{
		`{"model":"claude-next"}`,
		`{"model":"claude-opus-4-8","max_tokens":9,"speed":"fast"}`,
		`{"model":"claude-opus-4-8","max_tokens":9,"tools":[{"type":"web_search_20250305"}]}`,
	} {
		w := script(said(10, 5, "end_turn"))
		m := newMeter(meter.Config{Budget: usd(25)}, w)
		if err := claude(t, m.Open(meter.Terms{Cap: usd(5)}), body); err == nil || !strings.Contains(err.Error(), "no known price") || len(w.sent()) > 0 {
			t.Errorf("%s under a cap: %v", body, err)
		}
		account := m.Open(meter.Terms{})
		if must.OK(t, claude(t, account, body)); !account.Calls()[0].Usage.Unpriced {
			t.Errorf("%s was priced: %+v", body, account.Calls())
		}
	}
}

func TestReservations(t *testing.T) {
	page := strings.Repeat("word ", 8000)
	picture := base64.StdEncoding.EncodeToString(append(agenttest.Screenshot(1280, 800, 0).Data, make([]byte, 200_000)...))
	message := func(content ...string) string {
		return `{"model":"claude-opus-4-8","max_tokens":1,"messages":[{"role":"user","content":[` + strings.Join(content, `]},{"role":"user","content":[`) + `]}]}`
	}
	text := func(s, rest string) string { return `{"type":"text","text":"` + s + `"` + rest + `}` }
	const marker = `,"cache_control":{"type":"ephemeral"}`

	var j journal
	account := newMeter(meter.Config{}, script(said(1400, 1, ""), said(10_000, 1, ""))).Open(meter.Terms{Journal: j.write})
	for _, step := range []struct {
		why, body   string
		least, most int64 // tokens
		rate        float64
	}{
		{"an image counts by its size", message(`{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"` + picture + `"}}`), 1334, 2000, 5},
		{"new text counts by the byte, as a cache write", message(text(page, marker)), 40_000, 41_000, 6.25},
		{"known text counts as it did, wherever the marker is", message(text(page, ""), text("more", marker)), 10_001, 10_100, 6.25},
		{"a repeat is new", message(text(page, ""), text(page, "")), 20_000, 51_000, 5},
		{"a long cache lifetime costs more", message(text(page, `,"cache_control":{"type":"ephemeral","ttl":"1h"}`)), 10_000, 10_100, 10},
		{"a toolset has a definition", `{"model":"claude-opus-4-8","max_tokens":1,"tools":[{"type":"browser_toolset_20260801"}]}`, 6600, 10_000, 5},
	} {
		must.OK(t, claude(t, account, step.body))
		if tokens := int64(j.lastReserved() / (usd(step.rate) / 1e6)); tokens < step.least || tokens > step.most {
			t.Errorf("%s: reserved %d tokens, want %d to %d", step.why, tokens, step.least, step.most)
		}
	}
}

func TestReservationCoversHistoryOnTheServer(t *testing.T) {
	var j journal
	w := script(ok(`{"id":"resp_1","usage":{"input_tokens":300,"output_tokens":40000}}`))
	account := newMeter(meter.Config{}, w).Open(meter.Terms{Journal: j.write})
	for _, step := range []struct {
		previous    string
		least, most float64
	}{{"", 0.0245, 0.03}, {"resp_1", 0.1107, 0.115}, {"resp_unknown", 5, 6}} {
		// The tool's definition is in the stored count. The input, of one cent, is new each time.
		const request = `{"model":"gpt-6-sol","max_output_tokens":16,"tools":[{"type":"computer"}],"input":%q,"previous_response_id":%q}`
		_, err := post(t.Context(), account, meter.OpenAI, "/responses", fmt.Sprintf(request, strings.Repeat("a", 4000), step.previous))
		must.OK(t, err)
		if got := j.lastReserved(); got < usd(step.least) || got > usd(step.most) {
			t.Errorf("after %q: reserved %v", step.previous, got)
		}
	}
}

func TestCallsWaitForOthersReservations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each call holds about $0.21 and costs $0.001, so the budget has room for one at a time.
		w := &wire{answer: func(int, *http.Request) (*http.Response, error) {
			time.Sleep(time.Second)
			return said(100, 20, "end_turn").response(), nil
		}}
		m := newMeter(meter.Config{Budget: usd(0.3)}, w)
		var runs sync.WaitGroup
		var waits atomic.Int32
		for range 5 {
			runs.Go(func() {
				if err := claude(t, m.Open(meter.Terms{Waiting: func() func() { return func() { waits.Add(1) } }}), ask(8192)); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		for _, body := range w.sent() {
			if body != ask(8192) {
				t.Errorf("a call was lowered instead of waiting: %s", body)
			}
		}
		if waits.Load() != 4 || m.Spent() != usd(0.005) {
			t.Errorf("%d runs waited, and they spent %v", waits.Load(), m.Spent())
		}
	})
}

func TestEarlierSpendingCountsAgainstTheBudget(t *testing.T) {
	m := newMeter(meter.Config{Budget: usd(1)}, script())
	m.Charge(usd(0.999))
	if err := claude(t, m.Open(meter.Terms{}), ask(1000)); !errors.Is(err, meter.ErrBudget) {
		t.Error(err)
	}
}

// The provider writes as much as it may, and loses some replies. Whatever the order
// of the calls, the bill stays within the limits and within what the meter reports.
func TestNoLimitIsEverPassed(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		budget, runCap := usd(rapid.Float64Range(0.01, 2).Draw(rt, "budget")), usd(rapid.Float64Range(0.01, 1).Draw(rt, "cap"))
		shares := rapid.SliceOfN(rapid.IntRange(-20, 100), 1, 20).Draw(rt, "shares of the limit; negative ones are lost")
		synctest.Test(t, func(t *testing.T) {
			var bill atomic.Int64
			m := newMeter(meter.Config{Budget: budget}, &wire{answer: func(n int, req *http.Request) (*http.Response, error) {
				body, _ := io.ReadAll(req.Body)
				share := shares[n%len(shares)]
				output := int(gjson.GetBytes(body, "max_tokens").Int()) * max(share, 30) / 100
				bill.Add(int64(usd(0.000005)*50 + usd(0.000025)*money.USD(output)))
				if time.Sleep(time.Duration(output) * time.Millisecond); share < 0 {
					return nil, io.ErrUnexpectedEOF
				}
				return said(50, output, "end_turn").response(), nil
			}})
			accounts := []*meter.Account{m.Open(meter.Terms{Cap: runCap}), m.Open(meter.Terms{Cap: runCap}), m.Open(meter.Terms{Cap: runCap})}
			var callers sync.WaitGroup
			for i := range 6 {
				callers.Go(func() {
					for claude(t, accounts[i%3], ask(4096)) == nil {
						continue
					}
				})
			}
			callers.Wait()
			var total artifact.Usage
			for _, account := range accounts {
				own := artifact.Total(account.Calls())
				if total.Add(own); own.Spent() > runCap {
					rt.Errorf("a run spent %v of %v", own.Spent(), runCap)
				}
			}
			if billed := money.USD(bill.Load()); billed < total.Cost || billed > total.Spent() || total.Spent() > budget || total.Spent() != m.Spent() {
				rt.Errorf("billed %v; counted %+v; spent %v of %v", billed, total, m.Spent(), budget)
			}
		})
	})
}
