package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
)

func TestDemoSolutionsPassAndDoingNothingFails(t *testing.T) {
	p := project(t)
	p.Run(0, "demo", "--models", "solution,idle").Says("budget $25.00", "timeout 600 s", "Report: ")
	f := p.Folder(out)
	for _, run := range f.Runs {
		want := artifact.Fail
		if run.Agent == "solution" && !slices.Contains(run.Tags, "broken") {
			want = artifact.Pass
			if len(run.Findings) > 0 {
				t.Errorf("the clean run %s has findings: %+v", run.RunID, run.Findings)
			}
		}
		if run.Verdict != want {
			t.Errorf("%s: %s, want %s: %s %s", run.RunID, run.Verdict, want, run.Error, run.Failure())
		}
		for _, step := range run.Steps {
			if _, err := f.ReadMedia(step.Screenshot); err != nil {
				t.Errorf("%s: step %d has no picture: %v", run.RunID, step.Index, err)
			}
		}
	}
	if size := len(p.Read(out + "/report.html")); len(f.Runs) < 30 || size > 5<<20 {
		t.Errorf("%d runs, and a report of %d bytes", len(f.Runs), size)
	}
}

func TestRunWritesEveryOutputAndKeepsHistory(t *testing.T) {
	p := bellProject(t, "passPolicy: {k: 3, minPasses: 2}", "")
	p.Setenv(map[string]string{"GITHUB_STEP_SUMMARY": p.Path("summary.md")})
	p.Run(1, "run", "tasks/*.yaml", "--models", "solution,idle", "-k", "2", "--junit", "junit.xml").Says("2/2", "0/2")
	if cell := p.Folder(out).Manifest.Cells[0]; cell.PassK != (artifact.PassK{K: 2, Passes: 2, Required: 2, Passed: true}) {
		t.Errorf("got %+v", cell.PassK)
	}
	if !strings.Contains(p.Read("junit.xml"), "<failure") || !strings.Contains(p.Read("summary.md"), "bell") {
		t.Error("the JUnit file or the step summary lacks the results")
	}

	second := p.Run(0, "run", "tasks", "--models", "solution", "-k", "1", "--json")
	if !json.Valid([]byte(second.Stdout.String())) {
		t.Errorf("--json printed %s", second.Stdout.String())
	}
	if f := p.Folder(out); len(f.Runs) != 1 || len(f.History) != 1 || len(f.History[0].Cells) != 2 {
		t.Errorf("%d runs and history %+v", len(f.Runs), f.History)
	}
	p.Run(0, "report", "--out", "elsewhere/r.html", "--csv", "runs.csv")
	if !strings.Contains(p.Read("runs.csv"), "bell__solution__run0") || p.Read("elsewhere/r.html") == "" {
		t.Error("report did not write its files")
	}
}

func TestBadInputIsRefusedBeforeAnythingStarts(t *testing.T) {
	p := bellProject(t, "", "")
	p.Write("secret.yaml", bellTask("secret", "secrets: [ERRAND_TEST_UNSET]"))
	p.Write("typo.yaml", bellTask("typo", "maxStep: 3\nmaxCostUsd: -1"))
	p.Write("syntax.yaml", `{id: syntax, goal: g, entryUrl: /, assertions: [{type: dom, selector: "a:has-text(x)"}, {type: script, expression: "f(("}]}`)
	p.Run(2, "run", "syntax.yaml", "--models", "idle").Says("assertion 1", "not a valid CSS selector", "assertion 2", "not valid JavaScript")
	for args, cause := range map[string]string{
		"run":                        "name task files",
		"run nowhere.yaml":           "nowhere.yaml",
		"run typo.yaml":              "maxSteps",
		"run tasks":                  "ANTHROPIC_API_KEY",
		"run tasks --models soluton": `did you mean "solution"`,
		"run tasks --models chat":    "chat:MODEL",
		"run tasks --models claude-nova-9 --max-cost 1":   "no known price",
		"run tasks --models idle --budget 0":              "--budget",
		"run tasks --models idle --max-cost NaN":          "--max-cost",
		"run tasks --models idle --timeout 5m":            "seconds",
		"run tasks --models idle -k 1001":                 "from 1 to 1000",
		"run tasks --models idle --tag smoke":             `no task has the tag "smoke"`,
		"run tasks --models idle --shard 3/2":             "--shard",
		"run tasks --models idle --base-url localhost":    "http or https",
		"run tasks --models idle --browser /no/such/file": "/no/such/file",
		"run secret.yaml --models idle":                   "ERRAND_TEST_UNSET",
		"report":                                          "not a run folder",
		"report runs":                                     "did you mean `--dir runs`",
		"run tasks --models idle keyword":                 "with a comma",
		"diff --json --markdown":                          "choose one",
		"look":                                            "name one page",
		"look file:///etc/hostname":                       "http or https",
	} {
		p.Run(2, strings.Fields(args)...).Says(cause)
	}
	if _, err := os.Stat(p.Path(out)); err == nil {
		t.Error("a run folder was made")
	}
	p.Run(1, "validate", "typo.yaml", "tasks").Says("typo.yaml:9:1", "typo.yaml:10:13", "2 problems")
	p.Run(0, "validate", "tasks").Says("1 task valid")
}

func TestDryRunStatesTheMostThatItCanCost(t *testing.T) {
	p := bellProject(t, "maxCostUsd: 0.75", "")
	p.Run(0, "run", "tasks", "--models", "claude,idle", "-k", "4", "--dry-run").Says("8 runs", "can cost is $3.00", "ANTHROPIC_API_KEY")
	p.Run(0, "run", "tasks", "-k", "4", "--max-cost", "0.5", "--budget", "1.25", "--dry-run").Says("$0.50", "can cost is $1.25")
}

func TestValidateLiveFindsEmptyAssertionsAndBrokenSolutions(t *testing.T) {
	p := bellProject(t, "", "")
	p.Run(0, "validate", "--live", "tasks").Says("the solution passes", "doing nothing fails")
	p.Write("empty.yaml", "id: empty\ngoal: g\nentryUrl: /\nassertions: [{type: url, pattern: '**'}]\nsolution: [{click: Rnig}]")
	p.Run(1, "validate", "--live", "empty.yaml").Says("doing nothing passes", "did not get to its end", "Ring")
}

func TestLookPrintsTheSnapshotAndDrawsIt(t *testing.T) {
	p := bellProject(t, "", "")
	must.OK(t, os.Symlink("ids.png", p.Path("link.png")))
	p.Run(0, "look", "/", "--screenshot", "link.png").Says(`button "Ring"`)
	if !strings.HasPrefix(p.Read("ids.png"), "\x89PNG") {
		t.Error("ids.png is not a PNG")
	}
	p.Run(0, "doctor", "--live", "--models", "solution").Says("browser", "passed the practice task")
	p.Run(1, "doctor", "--models", "gpt-6-sol").Says("OPENAI_API_KEY")
}

func TestTwoBaseURLsBecomeColumnsAndProductionIsLeftAlone(t *testing.T) {
	p := project(t)
	production := serve(t, routes{"/": func(http.ResponseWriter, *http.Request) { t.Error("production got a request") }})
	works, broken := serve(t, routes{"/": bellPage}), serve(t, routes{"/": "<button>Ring</button>"})
	p.Write("bell.yaml", strings.Replace(bellTask("bell", ""), "entryUrl: /", "entryUrl: "+production.URL+"/", 1))
	p.Run(1, "run", "bell.yaml", "--models", "solution", "--base-url", "old="+works.URL, "--base-url", "new="+broken.URL)
	f := p.Folder(out)
	wantRun(t, runOf(t, f, "bell", "solution@old"), artifact.Completed, artifact.Pass)
	wantRun(t, runOf(t, f, "bell", "solution@new"), artifact.Completed, artifact.Fail)
}

func TestHooksRunInOrderUnderALockAndAreNoEvidence(t *testing.T) {
	p := project(t)
	var mu sync.Mutex
	var events []string
	note := func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		events = append(events, r.URL.Path)
	}
	site := serve(t, routes{"/": bellPage, "/reset": note, "/seed": note, "/ring": note})
	p.Write("bell.yaml", bellTask("bell", `
reset:
  - request: POST /reset
  - command: echo "$ERRAND_RUN_ID" >> hooks.log
setup:
  - script: window.order = 'Ring it twice.'; fetch('/seed')
goalFrom: window.order
`))
	p.Write("seed.yaml", `{id: seed, goal: g, entryUrl: /, setup: [{script: "fetch('/other')"}], assertions: [{type: network, urlPattern: "**/other"}]}`)
	p.Run(0, "run", "bell.yaml", "--models", "solution", "-k", "3", "--base-url", site.URL)
	mu.Lock()
	saw := strings.Join(events, "")
	mu.Unlock()
	if saw != strings.Repeat("/reset/seed/ring", 3) {
		t.Errorf("the site saw %s", saw)
	}
	if goal := p.Folder(out).Runs[0].Goal; !strings.HasSuffix(goal, "Ring it twice.") || strings.Count(p.Read("hooks.log"), "bell__solution__run") != 3 {
		t.Errorf("goal %q, hooks %q", goal, p.Read("hooks.log"))
	}
	p.Run(1, "run", "seed.yaml", "--models", "idle", "--base-url", site.URL)

	p.Write("bell.yaml", bellTask("bell", "reset: [{command: 'echo no database; exit 1'}]"))
	p.Run(3, "run", "bell.yaml", "--models", "solution", "--base-url", site.URL).Says("reset hook 1 failed", "no database")
}

func TestWebServerIsStartedAndStopped(t *testing.T) {
	p := project(t)
	address := "127.0.0.1:" + errandtest.FreePort(t)
	self, _ := os.Executable()
	p.Practice("hello")
	config := "baseUrl: http://%[1]s\nwebServer: {command: '%[2]s', url: 'http://%[1]s/hello/'}"
	p.Write("errand.yaml", fmt.Sprintf(config, address, self+" demo --serve --listen "+address))
	p.Run(0, "run", "tasks", "--models", "solution")
	wantNoStrays(t, p)

	p.Write("errand.yaml", fmt.Sprintf(config, address, "echo port in use; exit 7"))
	p.Run(2, "run", "tasks", "--models", "solution").Says("port in use")
}

func TestQuickAgentIsGradedOnTheLateEffectsOfItsLastAction(t *testing.T) {
	p := project(t)
	site := serve(t, routes{"/": `<button onclick="setTimeout(() => location = '/thanks', 3000)">Order</button>`})
	p.Write("tasks.yaml", `
{id: late, goal: g, entryUrl: /, solution: [{click: Order}], assertions: [{type: url, pattern: "**/thanks"}]}
---
{id: forbidden, goal: g, entryUrl: /, solution: [{click: Order}], assertions: [{type: network, urlPattern: "**/thanks", count: 0}]}`)
	p.Run(1, "run", "tasks.yaml", "--models", "solution", "--base-url", site.URL)
	f := p.Folder(out)
	wantRun(t, runOf(t, f, "late", "solution"), artifact.Completed, artifact.Pass)
	wantRun(t, runOf(t, f, "forbidden", "solution"), artifact.Completed, artifact.Fail)
}
