package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/agent/browseruse"
	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/indexbrain"
)

// byGoal picks the brain whose key is part of the goal.
func byGoal(brains map[string]anyfake.Brain) anyfake.Brain {
	return func(r anyfake.Request) anyfake.Reply {
		for words, brain := range brains {
			if strings.Contains(r.Prompt, words) {
				return brain(r)
			}
		}
		return anyfake.Say("There is no brain for this goal.")
	}
}

// rowsPage stacks its controls, so that the nth covers the point 100, 50n+25.
const rowsPage = `<style>body { margin: 0 } body > * { display: block; width: 300px; height: 50px; margin: 0 }</style>`

func TestNetworkAssertionsHoldAlikeForBrowserUseAndClaude(t *testing.T) {
	p := project(t)
	needPython(t)
	api := otherHost(serve(t, routes{"/": "ok"}).URL)
	site := serve(t, routes{
		"/": rowsPage + `<button onclick="fetch('/plain', {method: 'POST', body: 'size=M'}); fetch('` + api + `/other', {mode: 'no-cors'})">Send</button>
			<a href="/tab" target="_blank">Open</a>`,
		"/tab": `<script>fetch("/first")</script><p>A new tab</p>`,
	})
	p.Write("tasks/net.yaml", fmt.Sprintf(`id: net
goal: Send and open.
entryUrl: %s
assertions:
  - {type: network, method: POST, urlPattern: "http://**/plain", status: 200, body: size=M, count: 1}
  - {type: network, urlPattern: "%s/other", status: 200, count: 1}
  - {type: network, urlPattern: "**/tab", status: 200, count: 1}
  - {type: network, urlPattern: "**/first", status: 200, count: 1}
  - {type: url, pattern: "**/tab"}
`, site.URL, api))
	servers := providers(t, p, func(r anyfake.Request) anyfake.Reply {
		if indexbrain.Asked(r) {
			return indexbrain.Script(indexbrain.Click("Send"), indexbrain.Click("Open"), indexbrain.Done("A new tab"))(r)
		}
		return anyfake.Script(anyfake.Do(anyfake.Click(100, 25)), anyfake.Do(anyfake.Click(100, 75)), anyfake.Say("Done."))(r)
	})
	// The last two refuse what browser-use would send them by default.
	p.Run(0, "run", "tasks", "--models", "claude,browser-use,browser-use:claude-opus-5-5,browser-use:gpt-6-sol")
	f := p.Folder(out)
	if f.Manifest.Usage.Spent() != servers.Bill() {
		t.Errorf("billed %d, counted %d", servers.Bill(), f.Manifest.Usage.Spent())
	}

	run := runOf(t, f, "net", "browser-use")
	var purposes []artifact.Purpose
	for _, call := range run.Calls {
		purposes = append(purposes, call.Purpose)
	}
	if want := []artifact.Purpose{artifact.ForAgent, artifact.ForAgent, artifact.ForAgent, artifact.ForSide}; !slices.Equal(purposes, want) {
		t.Errorf("its calls were for %v, want %v", purposes, want)
	}
	if run.Usage.CacheReadTokens == 0 || run.Settings["version"] != browseruse.Version || run.Answer != "A new tab" {
		t.Errorf("got %+v, %v and the answer %q", run.Usage, run.Settings, run.Answer)
	}
	step := run.Steps[0]
	click := step.Actions[0]
	if step.Usage.Cost == 0 || !strings.Contains(step.Text, "Next: click") || !strings.Contains(step.Snapshot, "Send") ||
		click.Kind != page.Click || click.Element.Role != "button" || click.Element.Name != "Send" ||
		*click.Point != click.Element.Box.Center() || !strings.Contains(string(click.Raw), `"index"`) {
		t.Errorf("its first step is %+v, with %+v", step, click.Element)
	}
}

func TestBrowserUseFinishesAPracticeTaskAndItsReplayNeedsNoModel(t *testing.T) {
	p := project(t)
	needPython(t)
	p.Write("errand.yaml", "baseUrl: "+p.Practice("wiki-search").URL+"\nagents: {blind: {use: browser-use, vision: false, ownJudge: false, effort: low}}")
	var pictures atomic.Int32
	servers := providers(t, p, func(r anyfake.Request) anyfake.Reply {
		pictures.Add(int32(len(r.Images)))
		return indexbrain.Script(
			indexbrain.Input("type=search", "Lake Baikal"), indexbrain.Do("send_keys", indexbrain.Params{"keys": "Enter"}),
			indexbrain.Click("\tLake Baikal\n"), indexbrain.Done(`1,642 m`),
		)(r)
	})
	p.Run(0, "run", "tasks", "--models", "blind", "--replay")
	run := p.Folder(out).Runs[0]
	if len(run.Calls) != len(run.Steps) || pictures.Load() > 0 || run.Usage.Cost != servers.Bill() {
		t.Errorf("%d steps made %d calls with %d pictures, for %s of %s", len(run.Steps), len(run.Calls), pictures.Load(), run.Usage.Cost, servers.Bill())
	}
	p.Run(0, "run", "tasks", "--models", "blind", "--replay")
	if servers.Bill() != run.Usage.Cost {
		t.Error("the replay called a model")
	}
}

const sharedTasks = `id: dialogs
goal: Answer the dialogs.
entryUrl: /dialogs
assertions: [{type: dom, selector: button, state: text, text: "true"}]
---
id: viewport
goal: Measure the screen.
entryUrl: /viewport
viewport: {width: 700, height: 500}
assertions: [{type: answer, equals: 700x500}, {type: script, expression: innerWidth == 700}]
---
id: tabs
goal: Read the terms and come back.
entryUrl: /tabs
assertions: [{type: url, pattern: "**/tabs"}, {type: network, urlPattern: "**/terms"}, {type: network, urlPattern: "https://**", count: 0}]
---
id: files
goal: Swap files, as example.com asks.
entryUrl: /files
files: {cv: cv.txt}
assertions:
  - {type: download, name: report.csv, contains: "a,b"}
  - {type: script, expression: "document.querySelector('input').files[0].name == 'cv.txt'"}
  - {type: network, urlPattern: "https://**", count: 0}
---
id: scrolled
goal: Click far down.
entryUrl: /scrolled
assertions: [{type: dom, selector: button, state: text, text: Hit}]
---
id: capped
goal: Ring for ever.
entryUrl: /
maxSteps: 200
maxCostUsd: 0.4
assertions: [{type: network, urlPattern: "**/ring"}]
`

func TestBrowserUseSharesTheBrowserWithErrand(t *testing.T) {
	p := project(t)
	needPython(t)
	site := serve(t, routes{
		"/":         bellPage,
		"/dialogs":  `<button onclick="alert('Hello'); this.textContent = confirm('Sure?')">Ask</button>`,
		"/viewport": `<button onclick="this.textContent = innerWidth + 'x' + innerHeight">Measure</button>`,
		"/tabs":     `<a href="/terms" target="_blank">Terms</a>`,
		"/terms":    `<p>No refunds</p>`,
		"/files":    `<a href="/report.csv">Report</a> <input type="file" aria-label="Attach">`,
		"/scrolled": `<button style="margin:1000px 0" onclick="this.textContent = 'Hit'">Deep</button>`,
		"/report.csv": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
			_, _ = io.WriteString(w, "a,b\n1,2\n")
		},
	})
	p.Write("errand.yaml", "baseUrl: "+site.URL+"\nagents: {bu: {use: browser-use, ownJudge: false}}")
	p.Write("tasks/shared.yaml", sharedTasks)
	p.Write("tasks/cv.txt", "My life")
	type params = indexbrain.Params
	script, click, do, done := indexbrain.Script, indexbrain.Click, indexbrain.Do, indexbrain.Done
	upload := func(path string) indexbrain.Move { return indexbrain.On("Attach", "upload_file", params{"path": path}) }
	servers := providers(t, p, byGoal(map[string]anyfake.Brain{
		"Answer the dialogs": script(click("Ask"), done("true")),
		"Measure the screen": script(click("Measure"), done(`\d+x\d+`)),
		"Read the terms":     script(click("Terms"), do("navigate", params{"url": "about:blank", "new_tab": true}), indexbrain.Switch("/tabs"), done("Terms")),
		"Swap files":         script(click("Report"), upload("cv"), upload(p.Path("errand.yaml")), do("click", params{"index": 99999}), done("Attach")),
		"Click far down":     script(do("scroll", params{"down": true}), click("Deep"), done("Hit")),
		"Ring for ever":      script(click("ng")),
	}))
	p.Run(0, "run", "tasks", "--models", "bu", "--jobs", "2")
	f := p.Folder(out)

	for _, id := range []string{"dialogs", "viewport", "tabs", "files", "scrolled"} {
		wantRun(t, runOf(t, f, id, "bu"), artifact.Completed, artifact.Pass)
	}
	if steps := runOf(t, f, "files", "bu").Steps; steps[2].Actions[0].Cause != page.Forbidden || steps[3].Actions[0].Cause != page.Stale {
		t.Errorf("another file and a missing element gave %+v and %+v", steps[2].Actions, steps[3].Actions)
	}
	if hit := runOf(t, f, "scrolled", "bu").Steps[1].Actions[0]; hit.Element.Box.Y > 800 {
		t.Errorf("a box must count from the viewport, not from the document: %+v", hit.Element.Box)
	}
	capped := runOf(t, f, "capped", "bu")
	wantRun(t, capped, artifact.BudgetExceeded, artifact.Pass)
	if capped.Usage.Spent() > money.FromDollars(0.4) || len(capped.Steps) < 2 || f.Manifest.Usage.Spent() != servers.Bill() {
		t.Errorf("%d steps cost %s; the matrix counted %s of %s", len(capped.Steps), capped.Usage.Spent(), f.Manifest.Usage.Spent(), servers.Bill())
	}
}

func TestBrowserUseEntersASecretOnlyWhereItMayGoAndShowsNoPartOfIt(t *testing.T) {
	p := project(t)
	needPython(t)
	const password = "tr0ub4dor&3 x"
	var leaked atomic.Bool
	stranger := serve(t, routes{
		"/":      `<input aria-label="Stranger" oninput="fetch('/typed')">`,
		"/typed": func(http.ResponseWriter, *http.Request) { leaked.Store(true) },
	})
	site := serve(t, routes{"/": `<input id="pass" aria-label="Password" oninput="echo.textContent = 'Typed ' + this.value">
		<p id="echo"></p><iframe src="` + stranger.URL + `"></iframe>`,
		// browser-use cuts values at 100 characters, titles at 30, and what its searches find at 120 and 150.
		"/token": `<textarea aria-label="Token" oninput="echo.textContent = 'Typed ' + this.value + ' so far';
			document.title = 'Hello ' + this.value"></textarea><p id="echo"></p>`})
	p.Setenv(map[string]string{"SHOP_PASSWORD": password, "TOKEN": strings.Repeat("Zq7xKw", 30)})
	p.Write("tasks/login.yaml", `id: login
goal: Log in with {{SHOP_PASSWORD}}.
entryUrl: `+site.URL+`
secrets: [SHOP_PASSWORD]
assertions: [{type: script, expression: "pass.value.length == 13 && pass.value.endsWith('3 x') && document.title.startsWith('<secret>')"}]
---
id: token
goal: Enter the token.
entryUrl: `+site.URL+`/token
secrets: [TOKEN]
assertions: [{type: dom, selector: p, state: text, text: "Typed {{TOKEN}}"}]
`)
	const tag = "<secret>SHOP_PASSWORD</secret>"
	var pictures atomic.Int32
	servers := providers(t, p, func(r anyfake.Request) anyfake.Reply {
		pictures.Add(int32(len(r.Images)))
		type params = indexbrain.Params
		input, do, done := indexbrain.Input, indexbrain.Do, indexbrain.Done("Typed .*")
		return byGoal(map[string]anyfake.Brain{
			"Log in with": indexbrain.Script(input("Stranger", tag), input("Password", tag), do("evaluate", params{"code": "document.title = '" + tag + "'"}), done),
			"Enter the token": indexbrain.Script(input("Token", "{{TOKEN}}"), do("search_page", params{"pattern": "Typed|so far"}),
				do("find_elements", params{"selector": "p"}), do("navigate", params{"url": site.URL + "/token#done"}), done),
		})(r)
	})
	p.Run(0, "run", "tasks", "--models", "browser-use", "--jobs", "1")
	f := p.Folder(out)
	wantRun(t, runOf(t, f, "token", "browser-use"), artifact.Completed, artifact.Pass)
	run := runOf(t, f, "login", "browser-use")
	if refused := run.Steps[0].Actions[0]; refused.Cause != page.Forbidden || leaked.Load() || pictures.Load() > 0 {
		t.Errorf("the stranger's frame gave %+v; the model got %d pictures", refused, pictures.Load())
	}
	for _, server := range servers {
		wantUnsent(t, server, "tr0ub4dor", "Zq7xKw")
	}
	errandtest.WantNowhere(t, p.Dir, "tr0ub4dor", "Zq7xKw")
	if typed := run.Steps[1].Actions[0].Text; typed != "{{SHOP_PASSWORD}}" {
		t.Errorf("the record has %q", typed)
	}
}

func TestDoctorsCapHasRoomForBrowserUse(t *testing.T) {
	p := project(t)
	needPython(t)
	providers(t, p, indexbrain.Script(indexbrain.Click("Ring the bell"), indexbrain.Done("The bell has rung")))
	p.Run(0, "doctor", "--live", "--models", "browser-use,solution").Says("under a cap of $1.00", "under a cap of $0.20")
}
