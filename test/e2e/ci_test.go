package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/artifact"
	"errand/internal/demo"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/githubfake"
	"errand/internal/testkit/must"
)

const baselineFile = "errand-baseline.json"

const shopLogin = `
logins:
  shopper:
    entryUrl: /shop/login
    secrets: [SHOP_PASSWORD]
    steps:
      - fill: {target: Username, text: ` + demo.Username + `}
      - fill: {target: Password, text: "{{SHOP_PASSWORD}}"}
      - click: Sign in
    assertions:
      - {type: url, pattern: "**/shop/"}
`

const orderTask = `id: order
goal: Order one Speckled Mug.
entryUrl: /shop/
inputs: {street: 12 Kiln Lane, postcode: "94016"}
login: shopper
reset:
  - request: POST /shop/api/reset
assertions:
  - {type: http, url: /shop/api/orders, body: {count: 1}}
`

func shopper() anyfake.Brain {
	b := brain.Script(brain.Click("Add to cart").Near("Speckled Mug"), brain.Click("Cart").Role("link"), brain.Click("Go to checkout"),
		brain.Fill("Street address", "$street"), brain.Fill("Postcode", "$postcode"), brain.Click("Place order"))
	return func(r anyfake.Request) anyfake.Reply { return anyfake.JSON(b.Chat(r.Prompt)) }
}

func onlyComment(t *testing.T, hub *githubfake.Server, texts ...string) {
	t.Helper()
	comments := hub.Comments()
	if len(comments) != 1 {
		t.Fatalf("there are %d comments, want one: %v", len(comments), comments)
	}
	for _, text := range texts {
		if !strings.Contains(comments[0].Body, text) {
			t.Errorf("the comment lacks %q:\n%s", text, comments[0].Body)
		}
	}
}

func TestFromInitToACommentThatNamesTheCause(t *testing.T) {
	p := project(t)
	shop, broken := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(p.Practice().URL))), new(atomic.Bool)
	site := serve(t, routes{"/": shop.ServeHTTP, "POST /shop/api/orders": func(w http.ResponseWriter, r *http.Request) {
		if broken.Load() {
			http.Error(w, "{}", http.StatusInternalServerError)
		} else {
			shop.ServeHTTP(w, r)
		}
	}})
	hub := githubfake.Start(t)
	p.Setenv(hub.Env(githubfake.JobToken))
	p.Setenv(map[string]string{"SHOP_PASSWORD": demo.Password})

	p.Run(0, "init", "--url", site.URL+"/shop/login").Says("log-in.yaml.example", "errand.yml")
	p.Write("errand.yaml", p.Read("errand.yaml")+shopLogin)
	p.Write("tasks/order.yaml", orderTask)
	p.Run(0, "validate", "tasks")

	servers := providers(t, p, shopper())
	run := []string{"run", "tasks/order.yaml", "--models", "chat:claude-opus-4-8", "--no-video"}
	p.Run(0, run...)
	p.Run(0, "baseline", "save").Says("1 cell")
	baseline, bill := p.Read(baselineFile), servers.Bill()

	run = append(run, "--replay", "--baseline", baselineFile)
	p.Setenv(map[string]string{"ANTHROPIC_API_KEY": ""})
	p.Run(0, run...).Says("replayed")
	if cost := p.Folder(out).Manifest.TotalCost; cost != 0 || bill == 0 || servers.Bill() != bill {
		t.Errorf("the replay cost %s, and the bill went from %s to %s", cost, bill, servers.Bill())
	}
	p.Run(0, "diff", "--comment")
	onlyComment(t, hub, "no regression", "1 replayed")
	p.Run(2, "baseline", "save").Says("not samples")

	broken.Store(true)
	p.Setenv(servers.Env())
	p.Run(1, run...).Says("regressed")
	p.Setenv(map[string]string{"GITHUB_STEP_SUMMARY": p.Path("summary.md")})
	markdown := p.Run(1, "diff", "--comment", "--markdown").Stdout.String()
	onlyComment(t, hub, markdown, "1 regression", "3/3 → 0/3", "strong evidence", "Place order", "/shop/api/orders", "500")
	if p.Read("summary.md") != markdown || p.Read(baselineFile) != baseline || strings.Contains(markdown+baseline, demo.Password) {
		t.Error("want the comment in the step summary, the baseline as it was, and the password in neither")
	}

	p.Setenv(hub.Env(githubfake.ReadOnlyToken))
	p.Run(1, "diff", "--comment").Says("No comment was written", "pull-requests: write")
	p.Setenv(hub.Env(githubfake.JobToken))
	p.Run(2, "diff", "--comment", "--dir", "nowhere").Says("not a run folder")
	onlyComment(t, hub, "no result")
}

// gatedBells is a project whose tasks steady and shaky each passed 9 of 10 runs in
// taskproof's baseline. The bell of shaky fails as many times as the result says.
func gatedBells(t *testing.T) (p *errandtest.Project, failures *atomic.Int32) {
	p, failures = project(t), new(atomic.Int32)
	site := serve(t, routes{"/": bellPage, "POST /ring": func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.Referer(), "shaky") && failures.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}})
	p.Write("errand.yaml", "baseUrl: "+site.URL+"\nruns: 2\n")
	var cells []string
	for _, id := range []string{"steady", "shaky"} {
		p.Write("tasks/"+id+".yaml", strings.Replace(bellTask(id, ""), "entryUrl: /", "entryUrl: /"+id, 1))
		cells = append(cells, fmt.Sprintf(`{"taskId": %q, "model": "claude-opus-4-8", "costUsd": 2, "stepCount": 3,
			"passK": {"k": 10, "passes": 9, "required": 7, "passed": true}}`, id))
	}
	p.Write(baselineFile, `{"manifestVersion": "0.1", "cells": [`+strings.Join(cells, ",")+`]}`)
	providers(t, p, ringer())
	return p, failures
}

func extraTrials(f *artifact.Folder) map[string]int {
	extras := map[string]int{}
	for _, run := range f.Runs {
		if run.Role == artifact.Extra {
			extras[run.TaskID]++
		}
	}
	return extras
}

func TestTheGateClearsAFlakeWithTrialsOfThatCellOnly(t *testing.T) {
	p, failures := gatedBells(t)
	failures.Store(1)
	p.Run(0, "run", "tasks", "--baseline", baselineFile).Says("unchanged")
	if extras := extraTrials(p.Folder(out)); extras["shaky"] == 0 || extras["steady"] > 0 {
		t.Errorf("the extra trials are %v", extras)
	}
	p.Run(0, "diff").Says("9/10 → 1/2", "within noise", "taskproof's", "the harness changed")
	var diff struct {
		Verdict artifact.Verdict
		Counts  map[string]int
	}
	if err := json.Unmarshal([]byte(p.Run(0, "diff", "--json").Stdout.String()), &diff); err != nil || diff.Verdict != artifact.Pass || diff.Counts["unchanged"] != 1 {
		t.Errorf("%+v: %v", diff, err)
	}

	p.Run(0, "baseline", "save", "--to", "next.json")
	if m, err := artifact.ReadManifest(p.Path("next.json")); err != nil || m.Cells[0].PassK.K != 2 || m.Cells[0].PassK.Passes != 1 {
		t.Errorf("the new baseline has %+v: %v", m.Cells, err)
	}
	p.Write("other.json", strings.ReplaceAll(p.Read(baselineFile), `"passes": 9`, `"passes": 10`))
	p.Run(1, "diff", "--baseline", "other.json").Says("The threshold decides")
	p.Run(2, "baseline", "save", "--to", out+"/"+artifact.ManifestFile).Says("own manifest")
}

func TestASuspectCellThatTheBudgetLeavesOpenExits3(t *testing.T) {
	p, failures := gatedBells(t)
	failures.Store(1000)
	p.Run(1, "run", "tasks")
	spent := p.Folder(out).Manifest.TotalCost

	run := []string{"run", "tasks", "--baseline", baselineFile, "--resume"}
	p.Run(3, append(run, "--budget", fmt.Sprintf("%.6f", spent.Dollars()*1.01))...).Says("inconclusive", "budget")
	p.Run(3, "diff").Says("undecided", "budget")
	p.Run(1, run...).Says("regressed")
	p.Run(1, "diff").Says("1 regression", "503")
}

func TestABadBaselineStopsARunBeforeItStarts(t *testing.T) {
	p := bellProject(t, "", "")
	run := []string{"run", "tasks", "--models", "solution", "--baseline", baselineFile}
	p.Run(2, run...).Says("errand baseline save")
	p.Write(baselineFile, "{\n<<<<<<< HEAD\n")
	p.Run(2, run...).Says(baselineFile, "line 2")
	if _, err := os.Stat(p.Path(out)); err == nil {
		t.Error("the run folder was made")
	}
}
