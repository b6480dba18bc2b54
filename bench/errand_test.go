//go:build bench && linux

package bench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake/anyfake"
)

const (
	runFolder = "errand-runs"
	// taskGoal has words that each page has too, far from view, as a real goal would.
	taskGoal = "Press Tally, then find the price of product 173, or how to read a file, split a string or create an index."

	textAgent  = "chat:" + modelID
	pixelAgent = "claude"
	inMatrix   = ",idle"
)

// task passes if the probe has counted so many clicks.
func task(id, url string, clicks int) string {
	return fmt.Sprintf(`id: %s
goal: %s
entryUrl: %s
maxSteps: 30
assertions:
  - {type: dom, selector: "#tally + button", state: text, text: Tallied %d}
`, id, taskGoal, url, clicks)
}

var errandButton = regexp.MustCompile(`\[(e\d+)\] button "Tally"`)

// byText is a chat model's reply: a click on the probe, or the end.
func byText(r anyfake.Request, last bool) anyfake.Reply {
	reply := map[string]string{"reason": "Counting.", "action": "done", "target": "", "text": "", "remember": ""}
	if found := errandButton.FindStringSubmatch(r.Latest); found != nil && !last {
		reply["action"], reply["target"] = "click", found[1]
	}
	return anyfake.JSON(reply)
}

// byPixels is a computer-use model's reply.
func byPixels(_ anyfake.Request, last bool) anyfake.Reply {
	if last {
		return anyfake.Say("Done.")
	}
	return anyfake.Do(anyfake.Click(buttonX, probeY))
}

// clicker makes so many clicks in each of any number of runs, as a text or a pixel agent.
func clicker(clicks int) anyfake.Brain {
	return func(r anyfake.Request) anyfake.Reply {
		if r.Schema != nil {
			return byText(r, countIn(r.Latest) >= clicks)
		}
		return byPixels(r, r.Turn >= clicks)
	}
}

// runOnce has errand make one passing run, and checks that each picture in its
// trace shows the page that the step was decided on. If idle is among the agents,
// the run is one of a matrix, though a lock keeps the two apart.
func runOnce(t *testing.T, env map[string]string, url string, clicks int, agents string, flags ...string) *artifact.Run {
	p, exit := errandtest.New(t), 0
	if strings.HasSuffix(agents, inMatrix) {
		exit = 1
	}
	p.Setenv(env)
	p.Write("tally.yaml", task("tally", url, clicks)+"lock: tally\nsolution:\n"+strings.Repeat("  - click: Tally\n", clicks))
	p.Run(exit, append([]string{"run", "tally.yaml", "--models", agents}, flags...)...)
	folder := p.Folder(runFolder)
	passed := slices.IndexFunc(folder.Runs, func(run *artifact.Run) bool { return run.Verdict == artifact.Pass })
	if passed < 0 {
		t.Fatal("no run passed")
	}
	run := folder.Runs[passed]
	for i, s := range run.Steps {
		if shown := countOn(t, must(folder.ReadMedia(s.Screenshot))(t)); shown != i {
			t.Errorf("the picture after %d clicks shows %d", i, shown)
		}
	}
	return run
}

func runMs(run *artifact.Run) float64 { return float64(run.FinishedAtMs - run.StartedAtMs) }

func errandText(name, agents string, flags ...string) contender {
	return contender{name, func(t *testing.T, url string, clicks int) visit {
		m := startModel(t, clicks, byText)
		run := runOnce(t, m.servers.Env(), url, clicks, agents, flags...)
		v := visit{m.steps(), runMs(run)}
		for i, s := range run.Steps[1:] {
			v.steps[i].Saw = s.Snapshot // without the rest of the prompt
		}
		return v
	}}
}

// errandSolution takes each step's time from the run's record.
func errandSolution(name string) contender {
	return contender{name, func(t *testing.T, url string, clicks int) (v visit) {
		run := runOnce(t, nil, url, clicks, "solution")
		for i, s := range run.Steps[1:] {
			v.steps = append(v.steps, step{Ms: float64(run.Steps[i].DurationMs), Saw: s.Snapshot})
		}
		return v
	}}
}

// errandPixels takes each step's time from the run's record, less the model call:
// the strict fake takes longer to check a request's pictures than errand to send them.
func errandPixels(name, agents string) contender {
	return contender{name, func(t *testing.T, url string, clicks int) visit {
		m := startModel(t, clicks, byPixels)
		run := runOnce(t, m.servers.Env(), url, clicks, agents)
		v := visit{m.steps(), runMs(run)}
		for i, r := range m.requests[1:] {
			v.steps[i].Ms = float64(run.Steps[i].DurationMs - run.Steps[i].Time.ModelMs)
			v.steps[i].Saw = fmt.Sprint("Tallied ", countOn(t, r.Images[len(r.Images)-1].Data))
		}
		return v
	}}
}
