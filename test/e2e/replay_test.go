package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/testkit/fake/anyfake"
)

func TestAReplayRecordedWeeksAgoPicksTodaysDates(t *testing.T) {
	p := project(t)
	args := []string{"run", "tasks", "--models", "solution", "--base-url", p.Practice("trip-hotel").URL, "--replay", "--no-video"}
	p.Run(0, args...)

	const file = "errand-replays/trip-hotel.solution.yaml"
	p.Write(file, regexp.MustCompile(`\d{4}-\d\d-\d\d`).ReplaceAllStringFunc(p.Read(file), func(date string) string {
		day, _ := time.Parse(time.DateOnly, date)
		return day.AddDate(0, 0, -45).Format(time.DateOnly)
	}))
	p.Run(0, args...)
	if runs := p.Folder(out).Runs; len(runs) != 1 || !runs[0].Replayed() {
		t.Errorf("want one replay that passed; got %d runs, the first %s: %s", len(runs), runs[0].RunID, runs[0].Error)
	}
}

func TestAPixelAgentsReplayFollowsItsButtonAndDoubtsItsAnswer(t *testing.T) {
	p := project(t)
	var left, price atomic.Int64
	price.Store(7)
	site := serve(t, routes{"/": func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><button style="display:block;margin-left:%dpx;width:300px;height:200px"
		  onclick="this.nextSibling.textContent = 'Mug: $%d'">Quote</button><p></p>`, left.Load(), price.Load())
	}})
	p.Write("tasks/quote.yaml", "id: quote\ngoal: What does a mug cost?\nentryUrl: /\nassertions: [{type: answer, number: 7}]\n")
	servers := anyfake.Start(t, anyfake.Script(anyfake.Do(anyfake.Click(100, 100)), anyfake.Say("It costs $7.")))
	p.Setenv(servers.Env())
	args := []string{"run", "tasks", "--models", "claude", "--base-url", site.URL, "--replay", "--no-video"}
	p.Run(0, args...)

	bill := servers.Bill()
	left.Store(500)
	p.Run(0, args...)
	if run := p.Folder(out).Runs[0]; !run.Replayed() || servers.Bill() != bill {
		t.Errorf("a button that moved needed the model: %s: %s", run.RunID, run.Error)
	}

	price.Store(9)
	p.Run(0, args...) // The fake model still says 7, and so its live run passes.
	runs := p.Folder(out).Runs
	if len(runs) != 2 {
		t.Fatalf("got %d runs, want a replay and a live one", len(runs))
	}
	for _, run := range runs {
		if run.Role == artifact.Replay {
			wantRun(t, run, artifact.Stuck, artifact.Fail)
		}
	}
}

func TestAReplayRunsOnItsAgentsScreen(t *testing.T) {
	p := bellProject(t, "", "agents: {phone: {use: solution, viewport: {width: 390, height: 844}}}")
	for range 2 {
		p.Run(0, "run", "tasks", "--models", "phone", "--replay", "--no-video")
	}
	if run := p.Folder(out).Runs[0]; !run.Replayed() || run.Viewport.Width != 390 {
		t.Errorf("%s ran at %+v", run.RunID, run.Viewport)
	}
}
