package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"errand/internal/agent/text"
	"errand/internal/artifact"
	"errand/internal/demo"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/decisionsfake"
	"errand/internal/testkit/fake/openaifake"
	"errand/internal/testkit/must"
)

// protocol is a text agent, and the fake that puts a brain behind its wire protocol.
type protocol struct {
	selector string
	seed     int64
	start    func(*testing.T, brain.Brain) *fake.Server
}

func protocols() map[string]protocol {
	return map[string]protocol{
		"decisions": {"jev", 11, func(t *testing.T, b brain.Brain) *fake.Server {
			return decisionsfake.StartOpenRouter(t, b.Decide).Server
		}},
		"chat": {"chat:gpt-6-luna", 12, func(t *testing.T, b brain.Brain) *fake.Server {
			return openaifake.Start(t, func(r openaifake.Request) openaifake.Reply { return openaifake.JSON(b.Chat(r.Prompt())) })
		}},
	}
}

// passAll runs the project's tasks, each with the brain whose key is in its goal.
func (w protocol) passAll(t *testing.T, p *errandtest.Project, site string, brains map[string]brain.Brain) {
	server := w.start(t, func(s text.State) brain.Move {
		for key, b := range brains {
			if strings.Contains(s.Goal, key) {
				return b(s)
			}
		}
		return brain.Move{Op: text.Stuck}
	})
	p.Setenv(server.Env())
	process := p.Start("run", "tasks", "--models", w.selector, "--base-url", site, "--jobs", "3", "--no-video")
	defer func() {
		f := p.Folder(out)
		if len(f.Runs) != len(brains) || f.Manifest.TotalCost != server.Bill() {
			t.Errorf("%d runs cost %s; want %d runs, and the bill of %s", len(f.Runs), f.Manifest.TotalCost, len(brains), server.Bill())
		}
		for _, run := range f.Runs {
			wantRun(t, run, artifact.Completed, artifact.Pass)
			if (run.Verdict != artifact.Pass || run.Status != artifact.Completed) && len(run.Steps) > 0 {
				t.Logf("its last page:\n%s", run.Steps[len(run.Steps)-1].Snapshot)
			}
		}
	}()
	process.Wait(0)
}

var priced = regexp.MustCompile(`\$(\d+)`)

// bookCheapest reads the offers, each of which ends in its Book button, and books
// the cheapest of those that say this.
func bookCheapest(says string) brain.Intent {
	return brain.Work(text.Click, func(s text.State) brain.Intent {
		best, least := brain.Click("an offer that says "+says), 0
		var offer string
		for line := range strings.Lines(s.Page) {
			offer += line
			controls := text.Controls(line)
			if len(controls) == 0 || !strings.HasPrefix(controls[len(controls)-1].Name, "Book") {
				continue
			}
			if m := priced.FindAllStringSubmatch(offer, -1); m != nil && strings.Contains(offer, says) {
				if price, _ := strconv.Atoi(m[len(m)-1][1]); least == 0 || price < least {
					best, least = brain.Click("Book").Near(controls[len(controls)-1].Fields["near"]), price
				}
			}
			offer = ""
		}
		return best
	})
}

// clickAsHinted clicks the task's date in whatever way the page writes it.
func clickAsHinted(s text.State) brain.Intent {
	_, written, _ := strings.Cut(strings.Join(s.Hints, ""), `is written "`)
	written, _, _ = strings.Cut(written, `"`)
	return brain.Click(written)
}

func tripBrains() map[string]brain.Brain {
	click, fill := brain.Click, brain.Fill
	return map[string]brain.Brain{
		"flight": brain.Script(click("Round trip"), click("One way"), fill("Where from", "$from"), click("Gatwick"),
			fill("Where to", "$to"), click("Portela"), click("Departure"), brain.Day(1), click("Search flights"), bookCheapest("Nonstop")),
		"stay": brain.Script(fill("Where are you going", "$destination"), click("Lisbon, Portugal"), click("Check-in"), brain.Day(1), brain.Day(2),
			click("Guests"), click("+").Near("Adults"), click("+").Near("Children"), click("Done"), click("Search stays"), bookCheapest("Free cancellation")),
		"journey": brain.Script(brain.Select("From", "Airport"), brain.Select("To", "Old Town"), fill("Date", "$date"),
			fill("Leave after", "$leave after"), click("Plan journey"), click("Direct"), brain.Done(`[Pp]latform \w+`)),
		"eSIM": brain.Script(brain.Done(`Portugal.*10 GB.*`)),
		"tickets": brain.Script(brain.Work(text.Click, clickAsHinted), click("Music"), click("Find events"),
			click("Get tickets").Near("Fado by Candlelight"), fill("Number of tickets", "$number of tickets"), click("Reserve")),
		"Daypack": brain.Script(click("Accept all").Whenever(), click("No thanks").Whenever(), fill("Search", "$search"), brain.Press("Enter"),
			click("Harbour Daypack"), click("Navy"), click("Add to cart")),
	}
}

func TestTripTasksCanBeDoneFromTheRequestAlone(t *testing.T) {
	t.Parallel()
	for name, w := range protocols() {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			p.Practice("trip-flight", "trip-hotel", "trip-transit", "trip-esim", "trip-events", "trip-shopping")
			site := must.Get(demo.Start(demo.Options{Seed: w.seed}))
			t.Cleanup(func() { _ = site.Close() })
			w.passAll(t, p, site.URL, tripBrains())
		})
	}
}

func TestHardPagesCanBeDoneFromTheRequestAlone(t *testing.T) {
	t.Parallel()
	for name, w := range protocols() {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			site, swap := hardSite(t, w.seed)
			p.Write("note.txt", "A note.")
			brains := map[string]brain.Brain{}
			for id, c := range hardTasks(swap) {
				goal := fmt.Sprintf("Work the page (%s).", id)
				brains[goal] = brain.Script(c.script...)
				p.Write("tasks/"+id+".yaml", fmt.Sprintf("id: %s\ngoal: %s %s\nentryUrl: /%[1]s.html\nmaxSteps: 30\n%[4]s\n", id, goal, c.goal, c.more)+
					"assertions:\n  - {type: network, urlPattern: '**/right', status: 2xx}\n  - {type: network, urlPattern: '**/wrong', count: 0}\n"+c.assertion)
			}
			w.passAll(t, p, site, brains)
		})
	}
}
