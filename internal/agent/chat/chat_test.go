package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/agent"
	"errand/internal/agent/chat"
	"errand/internal/agent/decisions"
	"errand/internal/agent/text"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/fake/decisionsfake"
	"errand/internal/testkit/fake/openaifake"
	"errand/internal/testkit/must"
	"errand/internal/testkit/textpage"
)

func begin(t *testing.T, create func(agent.Config) (agent.Agent, error), name string, server agenttest.Provider) (*agenttest.Run, *meter.Account) {
	account := agenttest.Account(t, server, meter.Terms{})
	r := agenttest.Begin(t, create, agent.Config{Model: must.Get(meter.ParseModel(name))}, agent.Brief{
		Goal: "Find a mug for 2027-02-16.", Inputs: []task.Input{{Name: "search", Value: "mug"}}, Secrets: []string{"PIN"}, MaxSteps: 99, Account: account,
	})
	r.Page = textpage.Of(`[e1] textbox "Search"`, `[e2] button "Go"`, "Arrives 16 Feb 2027, for $7.00")
	r.Page.Change = "appeared: a mug"
	return r, account
}

func speaking(b brain.Brain) anyfake.Brain {
	return func(r anyfake.Request) anyfake.Reply { return anyfake.JSON(b.Chat(r.Prompt)) }
}

func TestOneReplyAStepOnEveryProvider(t *testing.T) {
	script := brain.Script(brain.Fill("Search", "free text"), brain.Done(`\$[\d.]+`))
	hosted := anyfake.Start(t, speaking(script))
	local := openaifake.StartCompatible(t, func(r openaifake.Request) openaifake.Reply { return openaifake.JSON(script.Chat(r.Prompt())) })
	servers := map[string]agenttest.Provider{
		"gpt-6-luna": hosted[meter.OpenAI], "claude-opus-4-8": hosted[meter.Anthropic], "gemini-4-carbon": hosted[meter.Google],
		"openrouter/maker/model": hosted[meter.OpenRouter], "openai/local": local,
	}
	for name, server := range servers {
		r, account := begin(t, chat.New, name, server)
		first, last := r.Next(), r.Next()
		want := []page.Action{{Kind: page.Fill, Target: page.Target{Ref: "e1"}, Text: "free text"}}
		if !cmp.Equal(first.Actions, want) || last.End.Answer != "$7.00" || len(account.Calls()) != 2 {
			t.Errorf("%s: got %+v and %+v in %d calls", name, first.Actions, last.End, len(account.Calls()))
		}
	}
}

func TestBothProtocolsCarryTheSameState(t *testing.T) {
	var seen text.State
	spy := brain.Brain(func(s text.State) brain.Move { seen = s; return brain.Move{Op: text.Click, Target: "e2"} })
	third := func(r *agenttest.Run, _ *meter.Account) text.State {
		r.Next()
		r.Next(page.Outcome{Cause: page.Covered, Message: "a banner is over it"})
		r.Next()
		seen.Page = strings.TrimSpace(seen.Page)
		return seen
	}
	byChat := third(begin(t, chat.New, "gpt-6-luna", anyfake.Start(t, speaking(spy))))
	byMenu := third(begin(t, decisions.New, "jev-latest", decisionsfake.Start(t, spy.Decide)))
	if diff := cmp.Diff(byChat, byMenu); diff != "" || len(byChat.History) != 2 || byChat.Hints == nil || byChat.Changed == "" {
		t.Errorf("chat saw %+v\n%s", byChat, diff)
	}
}

func TestTheHistoryIsReadFromTheCache(t *testing.T) {
	for _, name := range []string{"claude-opus-4-8", "gpt-6-luna"} {
		r, account := begin(t, chat.New, name, anyfake.Start(t, speaking(func(s text.State) brain.Move {
			return brain.Move{Op: text.Fill, Target: "e1", Text: strings.Repeat(s.Step, 10)}
		})))
		r.Next()
		for i := range 50 {
			r.Page.Text += fmt.Sprint(i)
			r.Next(page.Outcome{Message: strings.Repeat("A remark. ", 30)})
		}
		if u := account.Calls()[50].Usage; u.CacheReadTokens < 10*(u.InputTokens+u.CacheCreationTokens) {
			t.Errorf("%s: the last step used %+v", name, u)
		}
	}
}

func TestBadReplies(t *testing.T) {
	good := anyfake.JSON(brain.Script(brain.Click("Go")).Chat("\npage:\n" + `[e2] button "Go"`))
	unknown := anyfake.Say(`{"reason":"","action":"fly","target":"","text":"","remember":""}`)
	server := anyfake.Start(t, fake.Sequence[anyfake.Request](
		anyfake.Say("I would click Go."), good,
		unknown, unknown,
		anyfake.Reply{Refusal: "I will not."},
	))
	r, _ := begin(t, chat.New, "gpt-6-luna", server)
	if d := r.Next(); d.Repairs != 1 || d.Actions[0].Target.Ref != "e2" {
		t.Errorf("a reply that was repaired gave %+v", d)
	}
	if d := r.Next(); d.Repairs != 1 || d.End != nil || d.Actions[0].Invalid == "" {
		t.Errorf("a reply beyond repair must cost a step, but gave %+v", d)
	}
	if d := r.Next(); d.End == nil || d.End.Status != artifact.Refused {
		t.Errorf("a refusal gave %+v", d)
	}
}
