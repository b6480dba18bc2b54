package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
)

// ringer rings the bell of bellPage with any computer-use tool.
func ringer() anyfake.Brain {
	return anyfake.Script(anyfake.Do(anyfake.Click(100, 100)), anyfake.Say("It rang."))
}

// wanderer never ends a run, and never changes bellPage.
func wanderer() anyfake.Brain { return anyfake.Script(anyfake.Do(anyfake.Click(900, 600))) }

func providers(t *testing.T, p *errandtest.Project, brain anyfake.Brain) anyfake.Servers {
	servers := anyfake.Start(t, brain)
	p.Setenv(servers.Env())
	t.Cleanup(func() {
		if rejected := servers.Rejections(); len(rejected) > 0 {
			t.Errorf("a provider rejected requests: %q", rejected)
		}
	})
	return servers
}

// wantBill checks that a provider's bill lies within the bounds that errand gave.
func wantBill(t *testing.T, usage artifact.Usage, bill money.USD) {
	t.Helper()
	if bill == 0 || bill < usage.Cost || bill > usage.Spent() {
		t.Errorf("the bill is %d, but errand counted %d and %d uncertain", bill, usage.Cost, usage.Uncertain)
	}
}

func TestCapStopsARunThatIsStillGraded(t *testing.T) {
	p := bellProject(t, "maxSteps: 200\nmaxCostUsd: 0.15", "")
	servers := providers(t, p, anyfake.Script(anyfake.Do(anyfake.Click(100, 100))))
	p.Run(0, "run", "tasks", "--max-cost", "5")
	run := p.Folder(out).Runs[0]
	wantRun(t, run, artifact.BudgetExceeded, artifact.Pass)
	if bill := servers.Bill(); bill != run.Usage.Cost || bill > money.FromDollars(0.15) || len(run.Steps) < 3 {
		t.Errorf("billed %s, counted %s, in %d steps", bill, run.Usage.Cost, len(run.Steps))
	}
}

func TestBudgetHoldsAcrossParallelRunsAndResuming(t *testing.T) {
	p := bellProject(t, "", "")
	servers := providers(t, p, ringer())
	args := []string{"run", "tasks", "--models", "gpt-6-astra", "-k", "8", "--resume"}
	p.Run(3, append(args, "--budget", "0.12")...).Says("budget")
	f := p.Folder(out)
	if bill := servers.Bill(); bill > money.FromDollars(0.12) || bill != f.Manifest.TotalCost {
		t.Errorf("billed %s, counted %s", bill, f.Manifest.TotalCost)
	}
	for _, run := range f.Runs {
		if run.Verdict == artifact.Fail {
			t.Errorf("%s failed for want of budget: %s", run.RunID, run.Failure())
		}
	}
	p.Run(0, args...)
	if m := p.Folder(out).Manifest; m.TotalCost != servers.Bill() || m.Cells[0].PassK.Passes != 8 {
		t.Errorf("billed %s, counted %s, %+v", servers.Bill(), m.TotalCost, m.Cells[0].PassK)
	}
}

func TestARunThatItsStepOrTimeLimitStopsIsStillGraded(t *testing.T) {
	p := bellProject(t, "maxSteps: 6", "")
	providers(t, p, wanderer())
	p.Run(1, "run", "tasks")
	run := p.Folder(out).Runs[0]
	wantRun(t, run, artifact.MaxSteps, artifact.Fail)
	cycles := 0
	for _, step := range run.Steps {
		cycles += step.Cycle
	}
	if len(run.Steps) != 6 || cycles == 0 {
		t.Errorf("a pixel agent's loop must be recorded and not stopped: %d steps, %d cycles", len(run.Steps), cycles)
	}

	// The assertion holds from the start, so no action has to beat the clock.
	p.Write("tasks/bell.yaml", "{id: bell, goal: Wait., entryUrl: /, assertions: [{type: dom, selector: button}], solution: [wait: 30]}")
	p.Run(0, "run", "tasks", "--models", "solution", "--timeout", "1")
	wantRun(t, p.Folder(out).Runs[0], artifact.Timeout, artifact.Pass)
}

func TestUnknownPriceIsNeverShownAsFree(t *testing.T) {
	p := bellProject(t, "", "")
	providers(t, p, ringer())
	p.Run(0, "run", "tasks", "--models", "claude-nova-9").Says("unpriced")
	p.Write("errand.yaml", p.Read("errand.yaml")+"prices: {claude-nova-9: {input: 1, output: 2}}")
	p.Run(0, "run", "tasks", "--models", "claude-nova-9", "--max-cost", "1")
	if usage := p.Folder(out).Manifest.Usage; usage.Unpriced || usage.Cost == 0 {
		t.Errorf("got %+v", usage)
	}
}

func TestJudgeCanOnlyTurnAPassIntoAFail(t *testing.T) {
	p := bellProject(t, "judge: The bell was rung politely.", "")
	servers := providers(t, p, ringer().Structured(func(prompt string, _ json.RawMessage) any {
		return map[string]any{"reasoning": "No greeting.", "pass": !strings.Contains(prompt, "politely")}
	}))
	p.Run(1, "run", "tasks", "--models", "solution,idle").Says("No greeting.")
	f := p.Folder(out)
	judged := runOf(t, f, "bell", "solution")
	wantRun(t, judged, artifact.Completed, artifact.Fail)
	if runOf(t, f, "bell", "idle").Judge != nil || judged.Judge.Usage.Cost != servers.Bill() {
		t.Errorf("the judge cost %s of a bill of %s", judged.Judge.Usage.Cost, servers.Bill())
	}

	p.Run(0, "run", "tasks", "--models", "solution", "--no-judge")
	servers[meter.Anthropic].Fail(fake.Unauthorized)
	p.Run(3, "run", "tasks", "--models", "solution").Says("the judge broke")
}

func TestRefusalAndConfirmationStopARun(t *testing.T) {
	p := bellProject(t, "", "")
	p.Write("tasks/allowed.yaml", bellTask("allowed", "allowConfirmation: true"))
	providers(t, p, func(r anyfake.Request) anyfake.Reply {
		reply := ringer()(r)
		if strings.HasPrefix(r.Model, "claude") {
			return anyfake.Reply{Refusal: "No."}
		} else if r.Turn == 0 {
			reply.Confirm = "It makes a noise."
		}
		return reply
	})
	p.Run(1, "run", "tasks", "--models", "claude,gpt-6-sol,gemini-3.5-flash")
	f := p.Folder(out)
	wantRun(t, runOf(t, f, "bell", "claude"), artifact.Refused, artifact.Fail)
	for _, model := range []string{"gpt-6-sol", "gemini-3.5-flash"} {
		wantRun(t, runOf(t, f, "bell", model), artifact.NeedsConfirmation, artifact.Fail)
		wantRun(t, runOf(t, f, "allowed", model), artifact.Completed, artifact.Pass)
	}
}

// A hang must last for half of the run's time. The clock starts once the page has been
// read, so a slow browser takes none of it.
func TestProviderFaultsNeverCountAgainstTheAgent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults  []fake.Fault
		timeout time.Duration
		verdict artifact.Verdict
	}{
		"rate limit and overload": {[]fake.Fault{fake.RateLimit, fake.None, fake.Overloaded}, time.Hour, artifact.Pass},
		"dropped connection":      {[]fake.Fault{fake.Drop}, time.Hour, artifact.Pass},
		"hang":                    {[]fake.Fault{fake.Hang}, 10 * time.Second, artifact.Unmeasured},
	} {
		t.Run(name, func(t *testing.T) {
			p := bellProject(t, fmt.Sprint("timeout: ", c.timeout.Seconds()), "")
			servers := providers(t, p, ringer())
			servers[meter.Anthropic].Fail(c.faults...)
			p.Run(map[artifact.Verdict]int{artifact.Unmeasured: 3}[c.verdict], "run", "tasks")
			run := p.Folder(out).Runs[0]
			if run.Verdict != c.verdict {
				t.Errorf("%s: %s", run.Verdict, run.Failure())
			}
			wantBill(t, run.Usage, servers.Bill())
		})
	}
}

func TestWrongKeyStopsItsAgentAndNoOther(t *testing.T) {
	p := bellProject(t, "", "")
	p.Setenv(anyfake.Start(t, ringer()).Env())
	p.Setenv(map[string]string{"ANTHROPIC_API_KEY": "sk-wrong-key"})
	run := p.Run(3, "run", "tasks", "--models", "claude,solution", "-k", "7", "--jobs", "1")
	run.Says("gave up on claude", "401")
	if f := p.Folder(out); len(f.Runs) != 5+7 || f.Manifest.Cells[1].Verdict != artifact.Pass || strings.Contains(run.Output(), "sk-wrong-key") {
		t.Errorf("%d runs:\n%s", len(f.Runs), run.Output())
	}
}
