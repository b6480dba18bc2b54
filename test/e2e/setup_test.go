package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
)

func TestWhatOnlyTheBrowserRefusesIsBadInput(t *testing.T) {
	p := bellProject(t, "storageState: state.json\nsetup: [script: return 1]", "")
	p.Write("tasks/state.json", `{"cookies": [{"name": "id", "value": "a\nb", "domain": "127.0.0.1", "path": "/"}]}`)
	p.Run(2, "run", "tasks", "--models", "idle").Says("state.json", "cookies", "setup hook 1", "Illegal return")
}

func TestLoginOnAnotherOriginMayShareASecretWithItsTask(t *testing.T) {
	provider := serve(t, routes{"/": `<input type="password" aria-label="Password">`})
	p := bellProject(t, "secrets: [PW]\nlogin: {entryUrl: '"+provider.URL+"', steps: [fill: {target: Password, text: '{{PW}}'}]}", "")
	p.Setenv(map[string]string{"PW": "a long password"})
	p.Run(0, "run", "tasks", "--models", "solution")
}

func TestLookReadsAPathAsATaskDoes(t *testing.T) {
	p := project(t)
	site := serve(t, routes{"/cart": "At the origin", "/app/cart": "Under the path"})
	p.Write("errand.yaml", "baseUrl: "+site.URL+"/app")
	p.Run(0, "look", "/cart").Says("At the origin")
	p.Run(0, "look", "./cart").Says("Under the path")
}

func TestTodayHoldsWhereTheClocksSkipMidnight(t *testing.T) {
	p := project(t)
	p.Setenv(map[string]string{"TZ": "America/Havana"})
	p.Write("t.yaml", "{id: t, goal: g, entryUrl: 'http://site.test/{{today}}', assertions: [{type: download}]}")
	p.Write(out+"/run-manifest.json", `{"manifestVersion": "errand-1", "today": "2027-03-14", "cells": []}`)
	p.Run(0, "run", "t.yaml", "--models", "idle", "--resume", "--dry-run").Says("site.test/2027-03-14")
}

func TestLosingTheRunFolderIsNotBadInput(t *testing.T) {
	p := bellProject(t, "reset: [command: rm ../"+out+"/run-manifest.json]", "")
	p.Run(3, "run", "tasks", "--models", "solution")
}

func TestInterruptPrintsNoError(t *testing.T) {
	p, asked := project(t), make(chan struct{}, 1)
	site := serve(t, routes{"/reset": func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}})
	p.Write("bell.yaml", bellTask("bell", "reset: [request: /reset]"))
	process := p.Start("run", "bell.yaml", "--models", "idle", "--base-url", site.URL)
	errandtest.Await(t, "the reset", func() bool { return len(asked) > 0 })
	must.OK(t, process.Cmd.Process.Signal(os.Interrupt))
	if process.Wait(130); strings.Contains(process.Stderr.String(), "errand: ") {
		t.Error(process.Output())
	}
}

func TestAProgramsOutputCannotSteerATerminalOrCI(t *testing.T) {
	p := bellProject(t, "", "")
	p.Write("output", "failed\r\n::error::a \x1b[2J ##[group]\n")
	missing := serve(t, nil)
	p.Write("errand.yaml", "baseUrl: "+missing.URL+"\nwebServer: {command: cat output; exit 1, url: '"+missing.URL+"'}")
	p.Run(2, "run", "tasks", "--models", "idle").Says("failed\n: :error::a \\x1b[2J ## [group]")
}
