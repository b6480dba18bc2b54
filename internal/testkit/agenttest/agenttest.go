// Package agenttest puts a model-driven agent, or one model call, before a fake provider.
package agenttest

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"net/http"
	"testing"
	"time"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
)

// Provider is a running fake.
type Provider interface {
	Getenv(name string) string
	Bill() money.USD
	Rejections() []string
}

// Account opens an account that calls the fake. When the test ends, the fake must
// have rejected nothing, and its bill must be what the meter counted: exactly,
// unless a reply was lost.
func Account(t testing.TB, provider Provider, terms meter.Terms) *meter.Account {
	// A test server that stops closes the default transport's connections, also those of parallel tests.
	acct := meter.New(meter.Config{Getenv: provider.Getenv, Transport: new(http.Transport), Backoff: time.Millisecond}).Open(terms)
	t.Cleanup(func() {
		acct.Close()
		if used, bill := artifact.Total(acct.Calls()), provider.Bill(); bill < used.Cost || bill > used.Spent() && !used.Unpriced {
			t.Errorf("the meter counted %d (and %d uncertain), but the bill is %d", used.Cost, used.Uncertain, bill)
		}
		if rejections := provider.Rejections(); len(rejections) > 0 {
			t.Errorf("the provider rejected requests: %q", rejections)
		}
	})
	return acct
}

// Screenshot returns a JPEG of one shade of grey.
func Screenshot(width, height int, shade uint8) *page.Image {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
	var data bytes.Buffer
	_ = jpeg.Encode(&data, picture, nil) // a buffer takes everything
	return &page.Image{Data: data.Bytes(), MediaType: "image/jpeg", Width: width, Height: height}
}

// Run is a decider's session, shown made-up pages.
type Run struct {
	// Page is what the next turn shows. A test may change it.
	Page page.Observation

	t       testing.TB
	session agent.Session
	step    int
	actions int // of the last decision
}

// Begin starts a run of the agent that create makes.
func Begin(t testing.TB, create func(agent.Config) (agent.Agent, error), cfg agent.Config, brief agent.Brief) *Run {
	t.Helper()
	a, err := create(cfg)
	if err != nil {
		t.Fatal(err)
	}
	session, err := a.(agent.Decider).Begin(t.Context(), brief)
	if err != nil {
		t.Fatal(err)
	}
	size := brief.Viewport
	return &Run{t: t, session: session, Page: page.Observation{
		URL: "http://shop.test/", Viewport: size, Screenshot: Screenshot(size.Width, size.Height, 200),
	}}
}

// Try asks for the next decision. The last one's actions have these outcomes, and
// those beyond them succeeded.
func (r *Run) Try(outcomes ...page.Outcome) (agent.Decision, error) {
	outcomes = append(outcomes, make([]page.Outcome, r.actions-len(outcomes))...)
	decision, err := r.session.Decide(r.t.Context(), agent.Turn{Step: r.step, Observation: &r.Page, Outcomes: outcomes})
	r.step, r.actions = r.step+1, len(decision.Actions)
	return decision, err
}

// Next is Try for a decision that must not fail.
func (r *Run) Next(outcomes ...page.Outcome) agent.Decision {
	r.t.Helper()
	decision, err := r.Try(outcomes...)
	if err != nil {
		r.t.Fatal(err)
	}
	return decision
}
