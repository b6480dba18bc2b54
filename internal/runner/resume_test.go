package runner

import (
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/money"
)

func TestResumingRefusesRulesThatCouldHaveChangedARun(t *testing.T) {
	type rules = artifact.Rules
	var (
		usual  = rules{TimeoutMs: 60_000, MaxCost: 2 * money.Dollar}
		judged = rules{TimeoutMs: 60_000, MaxCost: 2 * money.Dollar, Judge: "a"}
		other  = rules{TimeoutMs: 60_000, MaxCost: 2 * money.Dollar, Judge: "b"}
		longer = rules{TimeoutMs: 90_000, MaxCost: 2 * money.Dollar}
		brief  = rules{TimeoutMs: 10_000, MaxCost: 2 * money.Dollar}
		cheap  = rules{TimeoutMs: 60_000, MaxCost: money.Dollar}
		noCap  = rules{TimeoutMs: 60_000}

		free     = artifact.Run{Verdict: artifact.Pass, FinishedAtMs: 5000}
		paid     = artifact.Run{Verdict: artifact.Pass, FinishedAtMs: 30_000, Calls: make([]artifact.Call, 1)}
		approved = artifact.Run{Verdict: artifact.Pass, Judge: &artifact.Judgement{Pass: true}}
		late     = artifact.Run{Verdict: artifact.Fail, Status: artifact.Timeout}
		capped   = artifact.Run{Verdict: artifact.Fail, Status: artifact.BudgetExceeded}
		spoilt   = artifact.Run{Verdict: artifact.Unmeasured, Status: artifact.BudgetExceeded}
	)
	for i, c := range []struct {
		run         artifact.Run
		before, now rules
		want        string
	}{
		{late, usual, usual, ""},
		{paid, usual, longer, ""},
		{late, usual, longer, "--timeout 60"},
		{free, usual, brief, ""},
		{paid, usual, brief, "--timeout 60"},

		{capped, usual, usual, ""},
		{paid, cheap, usual, ""},
		{paid, usual, noCap, ""},
		{capped, usual, noCap, "cap of $2.00"},
		{spoilt, cheap, judged, ""},
		{free, noCap, cheap, ""},
		{paid, usual, cheap, "cap of $2.00"},
		{paid, noCap, cheap, "without --max-cost"},

		{approved, judged, judged, ""},
		{approved, judged, usual, "graded by the judge"},
		{approved, judged, other, "judgeModel a"},
		{paid, usual, judged, "with --no-judge"},
		{late, usual, judged, ""},

		{late, rules{}, usual, ""},
		{approved, rules{}, judged, ""},
		{paid, rules{}, cheap, ""},
		{paid, rules{}, judged, "with --no-judge"},
	} {
		if got := ruleChanged(&c.run, c.before, c.now); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
