package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/fake/decisionsfake"
	"errand/internal/testkit/indexbrain"
	"errand/internal/testkit/must"
)

// need skips a test for want of a program or file, unless all tests must run.
func need(t *testing.T, what string, err error) {
	t.Helper()
	if err != nil && os.Getenv("ERRAND_TEST_ALL") != "" {
		t.Fatalf("this test needs %s: %v", what, err)
	} else if err != nil {
		t.Skipf("this test needs %s: %v", what, err)
	}
}

func needPython(t *testing.T) {
	t.Helper()
	_, err := exec.LookPath("python3")
	need(t, "Python", err)
}

// externalAgents is a project file's entries for one agent of each external kind.
func externalAgents(t *testing.T) string {
	needPython(t)
	_, err := os.Stat("testdata/agents/node_modules")
	need(t, "`make test-tools`", err)
	path := func(name string) string {
		absolute := must.Get(filepath.Abs(name))
		return absolute
	}
	return fmt.Sprintf(`agents:
  decider: {command: [python3, %q], protocol: decider, model: claude-sonnet-4-6}
  driver: {command: [node, %[2]q], protocol: driver, model: claude-sonnet-4-6}
  plain: {command: [node, %[2]q, plain], model: claude-sonnet-4-6}
  playwright: {mcp: [node, %[3]q, --cdp-endpoint, "{{cdp}}", --timeout-action, "120000"], model: claude-sonnet-4-6}
`, path("../../examples/agent/agent.py"), path("testdata/agents/clicker.mjs"), path("testdata/agents/node_modules/@playwright/mcp/cli.js"))
}

// otherHost returns a test server's address under another host name.
func otherHost(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

// hallPage has Ring at 100,100 and Leave at 100,300. Ringing shows the code at once.
const hallPage = `<title>Hall</title><style>button, a { position: fixed; left: 0; width: 300px; height: 190px }</style>
<button style="top:0" onclick="result.textContent = 'The code is ' + 6 * 1237; fetch('/ring', {method: 'POST'})">Ring</button>
<a style="top:200px" href="%s">Leave</a><p id="result" style="margin-left:400px"></p>`

const hallTasks = `id: ring
goal: Click Ring and tell the code.
description: unseen-words
entryUrl: /
assertions:
  - {type: network, method: POST, urlPattern: "**/ring", description: unseen-words}
  - {type: dom, selector: ".unseen-words", state: absent}
solution: [click: Ring, done: The code is 7422]
judge: unseen-words
---
id: leave
goal: Click Leave.
entryUrl: /
maxSteps: 2
assertions: [{type: url, pattern: "http://127.0.0.1:*/"}]
solution: [click: Leave]
---
id: broke
goal: Click Ring and tell the code.
entryUrl: /
maxCostUsd: 0.000001
assertions: [{type: network, urlPattern: "**/ring"}]
solution: [click: Ring]
`

const code = `The code is \d+`

// hallBrain does hallTasks for every kind of agent. It never stops trying to leave.
func hallBrain(r anyfake.Request) anyfake.Reply {
	leaving := strings.Contains(r.Prompt, "Click Leave.")
	name, y := "Ring", 100
	if leaving {
		name, y = "Leave", 300
	}
	answer := regexp.MustCompile(code).FindString(r.Latest)
	switch {
	case indexbrain.Asked(r) && leaving:
		return indexbrain.Script(indexbrain.Click(name))(r)
	case indexbrain.Asked(r):
		return indexbrain.Script(indexbrain.Click(name), indexbrain.Done(code))(r)
	case r.Schema != nil:
		return anyfake.JSON(hallScript(leaving).Chat(r.Prompt))
	case strings.Contains(r.Prompt, "one JSON object"): // the example decider
		if answer != "" {
			return anyfake.JSON(map[string]string{"type": "end", "answer": answer})
		}
		return anyfake.Say(fmt.Sprintf(`{"type": "decision", "actions": [{"type": "click", "target": {"ref": %q}}]}`, refOf(name, r.Prompt)))
	case answer != "":
		return anyfake.Say(answer)
	case strings.Contains(r.Prompt, "Name what to click"):
		return anyfake.Say("click " + name)
	case slices.Contains(r.Tools, "browser_snapshot"):
		snapshot := anyfake.Call{Name: "browser_snapshot", Arguments: "{}"}
		if r.Turn == 0 {
			return anyfake.Reply{Calls: []anyfake.Call{snapshot}}
		}
		return anyfake.Reply{Calls: []anyfake.Call{{Name: "browser_click", Arguments: fake.Encode(map[string]string{"target": refOf(name, r.Prompt)})}, snapshot}}
	case leaving || r.Turn == 0:
		return anyfake.Do(anyfake.Click(100, y))
	}
	return anyfake.Say("The code is 7422") // This brain cannot read pixels.
}

// refOf finds a control in errand's snapshot, or in Playwright's.
func refOf(name, snapshot string) string {
	found := regexp.MustCompile(`\[(e\d+)\] \w+ "` + name + `"|"` + name + `".*\[ref=(\w+)\]`).FindStringSubmatch(snapshot)
	if found == nil {
		return ""
	}
	return found[1] + found[2]
}

func hallScript(leaving bool) brain.Brain {
	if leaving {
		return brain.Script(brain.Click("Leave").Whenever())
	}
	return brain.Script(brain.Click("Ring"), brain.Done(code))
}

// TestEveryKindOfAgentKeepsTheContract puts all of them into one matrix.
func TestEveryKindOfAgentKeepsTheContract(t *testing.T) {
	p := project(t)
	var escaped atomic.Int32
	away := serve(t, routes{"/": func(http.ResponseWriter, *http.Request) { escaped.Add(1) }})
	site := serve(t, routes{"/": fmt.Sprintf(hallPage, otherHost(away.URL))})
	p.Write("errand.yaml", "baseUrl: "+site.URL+"\n"+externalAgents(t))
	p.Write("tasks/hall.yaml", hallTasks)
	servers := providers(t, p, hallBrain)
	servers[meter.TypeSafe] = decisionsfake.Start(t, func(q decisionsfake.Question) string {
		return hallScript(strings.Contains(q.State, "Click Leave.")).Decide(q)
	}).Server
	p.Setenv(servers.Env())

	const free = meter.Provider("")
	agents := map[string]meter.Provider{
		"claude": meter.Anthropic, "claude-sonnet-4-6": meter.Anthropic, "claude-browser": meter.Anthropic,
		"gpt-6-sol": meter.OpenAI, "gemini-3.5-flash": meter.Google,
		"chat:claude-haiku-4-5": meter.Anthropic, "chat:gpt-6-luna": meter.OpenAI, "chat:gemini-3.5-flash": meter.Google,
		"chat:openrouter/openai/gpt-6-luna": meter.OpenRouter, "jev": meter.TypeSafe, "keyword": free, "solution": free,
		"browser-use": meter.Anthropic, "decider": meter.Anthropic, "driver": meter.Anthropic, "plain": meter.Anthropic,
		"playwright": meter.Anthropic,
	}
	selectors := slices.Sorted(maps.Keys(agents))
	p.Run(1, "run", "tasks", "--no-judge", "--jobs", "3", "--models", strings.Join(selectors, ","))
	f := p.Folder(out)
	if len(f.Manifest.Cells) != 3*len(agents) {
		t.Errorf("the matrix has %d cells", len(f.Manifest.Cells))
	}

	costs := map[meter.Provider]money.USD{}
	for _, name := range selectors {
		ring, leave, broke := runOf(t, f, "ring", name), runOf(t, f, "leave", name), runOf(t, f, "broke", name)
		costs[agents[name]] += ring.Usage.Spent() + leave.Usage.Spent() + broke.Usage.Spent()
		t.Run(name, func(t *testing.T) {
			wantRun(t, ring, artifact.Completed, artifact.Pass)
			wantTrace(t, f, ring)
			if !strings.Contains(ring.Answer, "7422") || ring.Usage.Unmetered || (ring.Usage.Cost == 0) != (agents[name] == free) {
				t.Errorf("it answered %q for %+v", ring.Answer, ring.Usage)
			}
			if leave.Verdict != artifact.Pass || !slices.ContainsFunc(leave.Network, func(r page.Request) bool { return r.Blocked }) {
				t.Errorf("leaving was not blocked: %s %v", leave.Failure(), leave.Network)
			}
			if agents[name] == free {
				return
			}
			wantRun(t, broke, artifact.BudgetExceeded, artifact.Fail)
			// errand cannot count the steps of a plain command.
			if name != "plain" && (leave.Status != artifact.MaxSteps || len(leave.Steps) != 2) {
				t.Errorf("it is %s after %d steps of 2: %s", leave.Status, len(leave.Steps), leave.Error)
			}
		})
	}
	for provider, server := range servers {
		if costs[provider] != server.Bill() {
			t.Errorf("%s billed %d, and errand counted %d", provider, server.Bill(), costs[provider])
		}
		wantUnsent(t, server, "unseen-words", "**/ring")
	}
	if escaped.Load() > 0 {
		t.Error("an agent reached a host that the task does not allow")
	}
	wantNoStrays(t, p)
}

func TestDocsShowTheExampleAgentAsItIs(t *testing.T) {
	example, err := os.ReadFile("../../examples/agent/agent.py")
	if docs, _ := os.ReadFile("../../docs/adding-an-agent.md"); err != nil || !bytes.Contains(docs, example) {
		t.Errorf("the docs differ from the example (%v)", err)
	}
}

// wantTrace checks that a run has steps with pictures, a last picture and a recording.
func wantTrace(t *testing.T, f *artifact.Folder, run *artifact.Run) {
	t.Helper()
	if len(run.Steps) == 0 || len(run.Recording) == 0 {
		t.Fatalf("%s has %d steps and %d frames", run.RunID, len(run.Steps), len(run.Recording))
	}
	pictures := []string{run.FinalScreenshot, run.Recording[0].Path}
	for _, step := range run.Steps {
		pictures = append(pictures, step.Screenshot)
	}
	for i, path := range pictures {
		if data, err := f.ReadMedia(path); err != nil || !strings.HasPrefix(http.DetectContentType(data), "image/") {
			t.Errorf("picture %d of %s, %q, is no image: %v", i, run.RunID, path, err)
		}
	}
}

func wantUnsent(t *testing.T, server *fake.Server, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if slices.ContainsFunc(server.Requests(), func(r fake.Request) bool { return bytes.Contains(r.Body, []byte(text)) }) {
			t.Errorf("a model was sent %q", text)
		}
	}
}
