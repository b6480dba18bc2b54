package stats

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/testkit/runtest"
)

func run(task, agent string, dollars float64) *runtest.Builder {
	return runtest.New(task, agent).Clicks("Buy", "Pay").Cost(dollars)
}

func as(role artifact.Role) func(*artifact.Run) { return func(r *artifact.Run) { r.Role = role } }

func unpriced(r *artifact.Run) { r.Usage.Unpriced = true }

func check(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlySamplesEnterRatesAndMeans(t *testing.T) {
	s := Summarize(runtest.Folder([]*artifact.Run{
		run("buy", "a", 0.10).Pass(), run("buy", "a", 0.30).Fail(), run("buy", "a", 5).Break("the browser crashed"),
		run("buy", "a", 7).With(as(artifact.Extra)).Pass(),
		run("find", "a", 0).With(as(artifact.Replay)).Pass(),
	}))
	agent, cell := s.Agents[0], s.Tasks[0].Cells[0]
	check(t, agent.Rate, NewRate(1, 2))
	check(t, []string{cell.CostPerRun.Text, cell.Total.Text, agent.CostPerSuccess.Text, agent.Billed.Text, s.Totals.Cost.Text},
		[]string{"$0.20", "$5.40", "$0.40", "$0.40", "$12.40"})
	check(t, s.Totals.Runs, Tally{Pass: 1, Fail: 1, Unmeasured: 1})
	check(t, []int{s.Totals.Extras, s.Totals.Replays, len(cell.Trials)}, []int{1, 1, 4})
	check(t, agent.PerStep, StepTime{Total: 1000, Model: 700, Page: 200, Harness: 100})
	if replayed := s.Tasks[1].Cells[0]; replayed.Verdict != artifact.Pass || replayed.Rate.Runs != 0 || replayed.CostPerRun != nil {
		t.Errorf("a replayed cell passes with no samples, got %+v", replayed)
	}
}

func TestJudgeSideAndUncertainCostsAreApart(t *testing.T) {
	usage := func(dollars float64) artifact.Usage { return artifact.Usage{Cost: money.FromDollars(dollars)} }
	r := run("buy", "a", 0).With(func(r *artifact.Run) {
		r.Calls = []artifact.Call{
			{Purpose: artifact.ForAgent, Usage: usage(0.50)}, {Purpose: artifact.ForSide, Usage: usage(0.10)},
			{Purpose: artifact.ForAgent, Usage: artifact.Usage{Uncertain: 2 * money.Dollar}},
			{Purpose: artifact.ForJudge, Usage: artifact.Usage{InputTokens: 9, Unpriced: true}},
		}
		r.Usage = artifact.Total(r.Calls)
	}).Pass()
	cell := Summarize(runtest.Folder([]*artifact.Run{r})).Tasks[0].Cells[0]
	check(t, []string{cell.CostPerRun.Text, cell.Side.Text, cell.Judge.Text, cell.Uncertain.Text, cell.Total.Text},
		[]string{"$0.60", "$0.10", "unpriced", "$2.00", "$0.60 + unpriced"})
}

func TestUncachedCostIsUnknownWhenNotRecorded(t *testing.T) {
	cached := func(uncached money.USD) *Agent {
		return Summarize(runtest.Folder([]*artifact.Run{run("buy", "a", 1).With(func(r *artifact.Run) {
			r.Usage.CacheReadTokens, r.Usage.Uncached = 100, uncached
		}).Pass()})).Agents[0]
	}
	check(t, cached(3*money.Dollar).Uncached.Text, "$3.00")
	check(t, cached(0).Uncached, (*Cost)(nil))
}

func TestTheManifestStandsInForMissingRuns(t *testing.T) {
	f := runtest.Folder(runtest.Times(2, run("buy", "a", 0.25).Pass()), runtest.Times(1, run("buy", "a", 1).Fail()))
	f.Runs = f.Runs[:1]
	s := Summarize(f)
	check(t, s.Agents[0].Rate, NewRate(2, 3))
	check(t, s.Tasks[0].Cells[0].CostPerRun.Text, "$0.50")
	check(t, s.Tasks[0].Cells[0].Trials[2], Trial{RunID: "buy__a__run2", Status: artifact.Completed, Verdict: artifact.Fail, Steps: 2})
}

func TestTheGateReplacesTheThreshold(t *testing.T) {
	f := runtest.Folder(runtest.Times(3, run("x", "a", 0).Fail()), runtest.Times(3, run("y", "a", 0).Pass()), runtest.Times(3, run("z", "a", 0).Pass()))
	for i, call := range []artifact.GateCall{artifact.Unchanged, artifact.Regressed, artifact.Inconclusive} {
		f.Manifest.Cells[i].Gate = &artifact.Gate{Call: call}
	}
	var got []artifact.Verdict
	for _, task := range Summarize(f).Tasks {
		got = append(got, task.Cells[0].Verdict)
	}
	check(t, got, []artifact.Verdict{artifact.Pass, artifact.Fail, artifact.Unmeasured})
}

func TestRepeatLeavesOutTasksWithTooFewSamples(t *testing.T) {
	s := Summarize(runtest.Folder(
		runtest.Times(3, run("x", "a", 0).Pass()),
		runtest.Times(2, run("y", "a", 0).Pass()), runtest.Times(1, run("y", "a", 0).Fail()),
		runtest.Times(1, run("z", "a", 0).Fail()),
	))
	check(t, s.Agents[0].Repeat, &Repeat{K: 3, Tasks: 2, PassAt: 1, PassAll: 0.5})
}

func TestTrendCoversOnlyCellsThatRemain(t *testing.T) {
	f := runtest.Folder(runtest.Times(3, run("kept", "a", 0.10).Fail()))
	check(t, len(Summarize(f).Trend), 0)
	f.History = []artifact.Manifest{runtest.Folder(runtest.Times(3, run("kept", "a", 0.20).Pass()), runtest.Times(3, run("dropped", "a", 9).Fail())).Manifest}
	s := Summarize(f)
	check(t, []Rate{s.Trend[0].Agents[0].Rate, s.Trend[1].Agents[0].Rate}, []Rate{NewRate(3, 3), NewRate(0, 3)})
	check(t, s.Trend[0].Agents[0].CostPerRun.Text, "$0.20")
	check(t, s.Tasks[0].Cells[0].Previous, artifact.Pass)
}

func TestCompare(t *testing.T) {
	uncertain := func(r *artifact.Run) { r.Usage.Uncertain = money.Dollar }
	unmetered := func(r *artifact.Run) { r.Usage.Unmetered = true }
	for _, c := range []struct {
		name          string
		tasks         int
		a, b          *artifact.Run
		success, cost string
	}{
		{"three runs cannot name a winner", 1, run("", "a", 1).Pass(), run("", "b", 1).Fail(), "leads a 0", "no_passes  0"},
		{"failing cheaply wins nothing", 4, run("", "a", 1).Pass(), run("", "b", 0.01).Fail(), "won a 0", "no_passes  0"},
		{"cheaper on every task", 4, run("", "a", 0.30).Pass(), run("", "b", 0.10).Pass(), "level  0", "won b 3"},
		{"cheaper on one task", 1, run("", "a", 0.30).Pass(), run("", "b", 0.10).Pass(), "level  0", "leads b 3"},
		{"a hair cheaper", 9, run("", "a", 1).Pass(), run("", "b", 1.01).Pass(), "level  0", "level  0"},
		{"free", 4, run("", "a", 0).Pass(), run("", "b", 1).Pass(), "level  0", "won a 0"},
		{"unpriced is not free", 4, run("", "a", 0).With(unpriced).Pass(), run("", "b", 1).Pass(), "level  0", "unknown  0"},
		{"unmetered is not free", 4, run("", "a", 1).Pass(), run("", "b", 0).With(unmetered).Pass(), "level  0", "unknown  0"},
		{"uncertain spend could turn it", 4, run("", "a", 0.10).With(uncertain).Pass(), run("", "b", 0.50).Pass(), "level  0", "unknown  0"},
		{"unmeasured runs lose nothing", 4, run("", "a", 1).Pass(), run("", "b", 1).Break("down"), "no_data  0", "no_data  0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var batches [][]*artifact.Run
			for i := range c.tasks {
				c.a.TaskID, c.b.TaskID = fmt.Sprint("t", i), fmt.Sprint("t", i)
				batches = append(batches, runtest.Times(3, c.a), runtest.Times(3, c.b))
			}
			s := Summarize(runtest.Folder(batches...))
			text := func(c Contest) string { return fmt.Sprintf("%s %s %.2g", c.Call, c.Leader, c.Ratio) }
			for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
				got := s.Compare(order[0], order[1]).Overall
				check(t, []string{text(got.Success), text(got.Cost)}, []string{c.success, c.cost})
			}
		})
	}
}

func TestCompareIgnoresTasksThatOnlyOneAgentRan(t *testing.T) {
	s := Summarize(runtest.Folder(
		runtest.Times(20, run("easy", "a", 0).Pass()),
		runtest.Times(20, run("hard", "a", 0).Fail()), runtest.Times(20, run("hard", "b", 0).Fail()),
	))
	got := s.Leaders()
	check(t, []any{got.Agents, got.Overall.Success.Call, len(got.Tasks)}, []any{[2]string{"a", "b"}, Level, 1})
}

func TestLeadersLeaveOutTheSolution(t *testing.T) {
	runs := []*artifact.Run{run("buy", "solution", 0).Pass(), run("buy", "a", 0).Fail(), run("buy", "b", 0).Pass()}
	check(t, Summarize(runtest.Folder(runs)).Leaders().Agents, [2]string{"b", "a"})
	check(t, Summarize(runtest.Folder(runs[:2])).Leaders().Agents, [2]string{"solution", "a"})
}

func TestTotalTimeLeavesOutThePauseBetweenMergedOrResumedRuns(t *testing.T) {
	const day = 86_400_000
	f := runtest.Folder(runtest.Times(3, run("buy", "a", 0).Pass())) // Each lasts three seconds.
	for i, later := range []int64{day, 0, 1000} {
		f.Runs[i].StartedAtMs += later
		f.Runs[i].FinishedAtMs += later
	}
	f.Manifest.GeneratedAtMs += day
	check(t, Summarize(f).Totals.WallMs, int64(7000))
}
