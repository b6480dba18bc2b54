package decisions_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/agent"
	"errand/internal/agent/decisions"
	"errand/internal/agent/text"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/decisionsfake"
	"errand/internal/testkit/textpage"
)

var (
	typeSafe   = meter.Model{Provider: meter.TypeSafe, ID: "jev-latest"}
	openRouter = meter.Model{Provider: meter.OpenRouter, ID: "~typesafe/jev-latest"}
)

func begin(t *testing.T, cfg agent.Config, account *meter.Account, obs page.Observation) *agenttest.Run {
	r := agenttest.Begin(t, decisions.New, cfg, agent.Brief{
		Goal: "Fly <soon>", Inputs: []task.Input{{Name: "from", Value: "Oslo"}, {Name: "to", Value: "Lima"}}, MaxSteps: 20, Account: account,
	})
	r.Page = obs
	return r
}

// lenient opens an account whose requests the server may refuse.
func lenient(t *testing.T, server *decisionsfake.Server) *meter.Account {
	account := meter.New(meter.Config{Getenv: server.Getenv, Backoff: time.Millisecond}).Open(meter.Terms{})
	t.Cleanup(account.Close)
	return account
}

func form() page.Observation {
	return textpage.Of(`[e10] textbox "From"`, `[e9] textbox "To"`, `[e2] button "Search"`, "From $420")
}

func links(n int, padding string) page.Observation {
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprintf(`[e%d] link "Item %d"`, i+1, i))
	}
	obs := textpage.Of(lines...)
	for i := range obs.View.Elements {
		obs.View.Elements[i].Line = lines[i] + padding
	}
	return obs
}

func clicks(ref string) decisionsfake.Brain {
	return brain.Brain(func(text.State) brain.Move { return brain.Move{Op: text.Click, Target: ref} }).Decide
}

func TestAStepIsOneRequestOnEitherRoute(t *testing.T) {
	script := brain.Script(brain.Fill("From", "$from"), brain.Fill("To", "$to"), brain.Done(`\$\d+`))
	terse := decisionsfake.StartOpenRouter(t, script.Decide)
	terse.Terse = true
	for _, c := range []struct {
		model       meter.Model
		server      *decisionsfake.Server
		path        string
		probability float64
	}{
		{typeSafe, decisionsfake.Start(t, script.Decide), "/v1/systemone", 0.95},
		{openRouter, decisionsfake.StartOpenRouter(t, script.Decide), "/api/alpha/decisions", 0.95},
		{openRouter, terse, "/api/alpha/decisions", 0},
	} {
		r := begin(t, agent.Config{Model: c.model}, agenttest.Account(t, c.server, meter.Terms{}), form())
		first, second, last := r.Next(), r.Next(), r.Next()
		if a, b := first.Actions[0], second.Actions[0]; a.Target.Ref+a.Text+b.Target.Ref+b.Text != "e10Osloe9Lima" {
			t.Errorf("each field must get its own text; got %+v and %+v", a, b)
		}
		if want := (agent.Ending{Status: artifact.Completed, Answer: "From $420"}); *last.End != want {
			t.Errorf("ended with %+v", last.End)
		}
		requests := c.server.Requests()
		if len(requests) != 3 || requests[0].Path != c.path {
			t.Fatalf("3 steps took %d requests, to %s", len(requests), requests[0].Path)
		}
		body := gjson.ParseBytes(requests[0].Body)
		if order := body.Get("questions.click_target.criteria.@keys").Raw; order != `["e10","e9","e2"]` {
			t.Errorf("the options are not in reading order: %s", order)
		}
		if goal := body.Get("state.goal").Raw; goal != `"Fly <soon>"` {
			t.Errorf("the goal went out as %s", goal)
		}
		var used []string
		for _, q := range first.Questions {
			if !q.Unused {
				used = append(used, q.ID+"="+q.Choice)
			}
			if q.ID == "fill_e10" && (q.Options[0] != artifact.Option{ID: "v1", Label: `from: "Oslo"`, Probability: c.probability}) {
				t.Errorf("the record has %+v", q.Options[0])
			}
		}
		want := []string{"action=fill", "fill_target=e10", "fill_e10=v1", "met=false"}
		if sent := len(body.Get("questions").Map()); !slices.Equal(used, want) || len(first.Questions) != sent {
			t.Errorf("kept %d of %d questions, and used %v", len(first.Questions), sent, used)
		}
	}
}

func TestEveryTargetOfALongListCanBeReached(t *testing.T) {
	for name, c := range map[string]struct {
		links, maxOptions, requests int
		padding                     string
	}{
		"at the cap":           {255, 255, 1, ""},
		"past the cap":         {511, 255, 2, ""},
		"a small local server": {100, 26, 2, ""},
		"two options at most":  {9, 2, 6, ""},
		"past the token limit": {250, 255, 4, strings.Repeat(" word", 180)},
	} {
		for _, n := range []int{1, c.links / 2, c.links} {
			ref := fmt.Sprint("e", n)
			server := decisionsfake.Start(t, clicks(ref))
			server.MaxOptions = c.maxOptions
			cfg := agent.Config{Model: typeSafe, Agent: task.Agent{MaxOptions: c.maxOptions}}
			d := begin(t, cfg, agenttest.Account(t, server, meter.Terms{}), links(c.links, c.padding)).Next()
			if got := d.Actions[0].Target.Ref; got != ref || len(server.Requests()) > c.requests {
				t.Errorf("%s: got %s for %s, in %d requests", name, got, ref, len(server.Requests()))
			}
		}
	}
}

func TestARequestThatTheServerFindsTooLongIsSplit(t *testing.T) {
	for model, start := range map[meter.Model]func(testing.TB, decisionsfake.Brain) *decisionsfake.Server{
		typeSafe: decisionsfake.Start, openRouter: decisionsfake.StartOpenRouter,
	} {
		server := start(t, clicks("e200"))
		server.MaxTokens = 12_000
		account := lenient(t, server)
		d := begin(t, agent.Config{Model: model}, account, links(250, strings.Repeat(" word", 50))).Next()
		if d.Actions[0].Target.Ref != "e200" || len(server.Rejections()) != 1 || account.Refusal() != nil {
			t.Errorf("%s: got %+v after %q, and %v", model, d.Actions, server.Rejections(), account.Refusal())
		}
	}
}

func TestStudyAsksItsQuestionsInTurn(t *testing.T) {
	server := decisionsfake.Start(t, brain.Script(brain.Fill("To", "$to")).Decide)
	cfg := agent.Config{Model: typeSafe, Agent: task.Agent{Harness: "study"}}
	d := begin(t, cfg, agenttest.Account(t, server, meter.Terms{}), form()).Next()
	var asked []string
	for _, r := range server.Requests() {
		asked = append(asked, gjson.GetBytes(r.Body, "questions.@keys").Raw)
	}
	if want := []string{`["action"]`, `["fill_target"]`, `["fill_e9"]`}; !slices.Equal(asked, want) || d.Actions[0].Text != "Lima" {
		t.Errorf("asked %v, and did %+v", asked, d.Actions)
	}
}

func TestADoneThatTheModelItselfDoubtsIsWithheldOnce(t *testing.T) {
	server := decisionsfake.Start(t, func(q decisionsfake.Question) string {
		if slices.ContainsFunc(q.Options, func(o decisionsfake.Option) bool { return o.ID == "done" }) {
			return "done"
		}
		return q.Options[len(q.Options)-1].ID
	})
	r := begin(t, agent.Config{Model: typeSafe}, agenttest.Account(t, server, meter.Terms{}), form())
	if first, second := r.Next(), r.Next(); first.End != nil || first.Actions[0].Kind != page.Wait || second.End == nil {
		t.Errorf("got %+v, then %+v", first.End, second.End)
	}
}

func TestABrokenProviderIsAnError(t *testing.T) {
	server := decisionsfake.Start(t, func(decisionsfake.Question) string { return "fly" })
	r := begin(t, agent.Config{Model: typeSafe}, lenient(t, server), form())
	server.Fail(fake.Overloaded)
	if _, err := r.Try(); err == nil || !strings.Contains(err.Error(), "none of its options") {
		t.Errorf("an answer that was not offered gave %v", err)
	}
	server.Fail(fake.Unauthorized)
	_, err := r.Try()
	if refusal, ok := errors.AsType[*meter.ProviderError](err); !ok || refusal.Status != 401 {
		t.Errorf("a wrong key gave %v", err)
	}
}
