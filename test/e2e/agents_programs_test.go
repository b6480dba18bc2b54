//go:build unix

package e2e

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
)

func TestProgramsInheritNoKeyOrSecret(t *testing.T) {
	p := bellProject(t, "inputs: {tone: high}", `agents:
  plain:
    command: [sh, -c, 'env > plain.env; printf "%s\n" "$1" > "$ERRAND_ANSWER_FILE"; echo Thinking', sh, "{{cdp}}"]
    env: {MY_OWN_API_KEY: chosen}
  decider: {command: [sh, decider.sh], protocol: decider, model: gpt-6-sol}
`)
	p.Write("decider.sh", `env > decider.env; echo '{"type":"hello","protocol":1}'; head -n 2 > decider.in; echo '{"type":"end"}'`)
	p.Write("tasks/private.yaml", bellTask("private", "secrets: [SHOP_PIN]"))
	p.Write("tasks/bell.yaml", p.Read("tasks/bell.yaml")+"\ntags: [open]")
	providers(t, p, ringer())
	p.Setenv(map[string]string{"SHOP_PIN": "hidden-pin", "PIN_COPY": "hidden-pin", "MISTRAL_API_KEY": "hidden-key", "KEY_COPY": fake.Key, "HARMLESS": "kept"})
	p.Run(2, "run", "tasks", "--models", "plain").Says("cannot keep the secrets")
	p.Run(1, "run", "tasks", "--tag", "open", "--models", "plain,decider").Says("unmetered")

	for file, wanted := range map[string][]string{
		"plain.env":   {"HARMLESS=kept", "MY_OWN_API_KEY=chosen", "ERRAND_GOAL=Ring the bell.", `ERRAND_INPUTS={"tone":"high"}`, "ERRAND_CDP_URL=ws://127.0.0.1:"},
		"decider.env": {"HARMLESS=kept", "OPENAI_API_KEY=errand-", "OPENAI_BASE_URL=http://127.0.0.1:"},
		"decider.in":  {`"goal":"Ring the bell."`, `"name":"Ring"`},
	} {
		got := p.Read(file)
		for _, text := range wanted {
			if !strings.Contains(got, text) {
				t.Errorf("%s lacks %s", file, text)
			}
		}
		for _, text := range []string{"hidden-", fake.Key, "ANTHROPIC_", "Rung", `"cdp"`} {
			if strings.Contains(got, text) {
				t.Errorf("%s holds %s", file, text)
			}
		}
	}
	run := runOf(t, p.Folder(out), "bell", "plain")
	if !run.Usage.Unmetered || !strings.HasPrefix(run.Answer, "ws://") || run.Steps[0].Text != "Thinking" {
		t.Errorf("got %+v, the answer %q and %+v", run.Usage, run.Answer, run.Steps)
	}
}

func TestBrokenProgramsAreNamedAndNeverGraded(t *testing.T) {
	p := bellProject(t, "", `agents:
  missing: {command: [./no-such-agent]}
  adrift: {mcp: [sh], model: claude-opus-4-8}
  crashes: {command: [sh, -c, "sleep 600 & echo out of cheese >&2; exit 7"]}
  chatters: {command: [sh, -c, "echo Loading...; sleep 600"], protocol: driver}
  future: {command: [echo, '{"type":"hello","protocol":2}'], protocol: decider}
  mute: {mcp: [sh, -c, "echo no such option >&2", "{{cdp}}"], model: claude-opus-4-8}
`)
	providers(t, p, ringer())
	p.Run(2, "run", "tasks", "--models", "missing").Says(`agent "missing"`, "no-such-agent")
	p.Run(2, "run", "tasks", "--models", "adrift").Says("{{cdp}}")
	p.Run(3, "run", "tasks", "--models", "crashes,chatters,future,mute")
	f := p.Folder(out)
	for name, cause := range map[string]string{
		"crashes":  "(exit status 7): out of cheese",
		"chatters": `line 1 of its output: "Loading..." is not a JSON object`,
		"future":   `protocol "2", and this errand speaks 1`,
		"mute":     "no such option",
	} {
		if run := runOf(t, f, "bell", name); run.Verdict != artifact.Unmeasured || !strings.Contains(run.Error, cause) {
			t.Errorf("%s is %s: %s", name, run.Verdict, run.Error)
		}
	}
	wantNoStrays(t, p)
}

func TestMCPServerWorksInErrandsTabs(t *testing.T) {
	p := project(t)
	site := serve(t, routes{"/": `<a href="/terms" target="_blank">Terms</a> <input type="file">`, "/terms": "No refunds"})
	p.Write("errand.yaml", "baseUrl: "+site.URL+"\n"+strings.ReplaceAll(externalAgents(t), "claude-sonnet-4-6", "gpt-6-sol"))
	p.Write("tasks/cv.txt", "My life")
	p.Write("tasks/tabs.yaml", `id: tabs
goal: Attach the file, read the terms and come back.
entryUrl: /
files: [cv.txt]
assertions:
  - {type: network, urlPattern: "**/terms"}
  - {type: script, expression: "document.querySelector('input').files[0].name == 'cv.txt'"}
`)
	type object = map[string]any
	call := func(tool string, arguments object) anyfake.Reply {
		return anyfake.Reply{Calls: []anyfake.Call{{Name: "browser_" + tool, Arguments: fake.Encode(arguments)}}}
	}
	var pictures atomic.Int32
	providers(t, p, func(r anyfake.Request) anyfake.Reply {
		pictures.Add(int32(len(r.Images)))
		_, path, _ := strings.Cut(r.Prompt, "The path of cv.txt is ")
		path, _, _ = strings.Cut(path, "\n")
		return anyfake.Script(
			call("click", object{"target": "input"}),
			call("file_upload", object{"paths": []string{p.Path("tasks/tabs.yaml")}}),
			call("file_upload", object{"paths": []string{path}}),
			call("tabs", object{"action": "new", "url": site.URL + "/terms"}),
			call("take_screenshot", object{}),
			call("tabs", object{"action": "select", "index": 0}),
			call("close", object{}),
			anyfake.Say("Done."),
		)(r)
	})
	p.Run(0, "run", "tasks", "--models", "playwright")
	steps := p.Folder(out).Runs[0].Steps
	if steps[1].Actions[0].Outcome != artifact.ActionError || pictures.Load() == 0 {
		t.Errorf("uploading the task file gave %+v; the model got %d pictures", steps[1].Actions, pictures.Load())
	}
	if entries, _ := os.ReadDir(p.Dir); len(entries) != 3 {
		t.Errorf("the server wrote into the project: %v", entries)
	}
}

func TestADriverKeepsItsAnswerWhenTheCapRefusesAnAfterthought(t *testing.T) {
	p := bellProject(t, "", "agents: {late: {command: [python3, late.py], protocol: driver, model: claude-opus-4-8}}")
	needPython(t)
	p.Write("late.py", `import os, urllib.request as web
print('{"type":"hello","protocol":1}', flush=True); input()
print('{"type":"step","last":true}', flush=True); input()
try:
    web.urlopen(web.Request(os.environ["ERRAND_GATEWAY_URL"] + "/v1/messages", b'{"model":"claude-opus-4-8"}', {"x-api-key": os.environ["ERRAND_GATEWAY_TOKEN"]}))
except OSError:
    print('{"type":"end","answer":"42"}')
`)
	p.Write("tasks/bell.yaml", "id: bell\ngoal: Answer.\nentryUrl: /\nmaxCostUsd: 0.0001\nassertions: [{type: answer, number: 42}]")
	providers(t, p, ringer())
	p.Run(0, "run", "tasks", "--models", "late", "--no-video")
	wantRun(t, p.Folder(out).Runs[0], artifact.BudgetExceeded, artifact.Pass)
}
