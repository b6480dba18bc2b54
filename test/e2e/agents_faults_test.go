//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/indexbrain"
)

// sidecars returns the ids of the project's sidecars, whose source lies in its own temporary folder.
func sidecars(p *errandtest.Project) (ids []int) {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commands {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(p.Temp+"/errand-sidecar-")) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			ids = append(ids, id)
		}
	}
	return ids
}

func signalSidecar(t *testing.T, p *errandtest.Project, signal syscall.Signal) {
	if ids := sidecars(p); len(ids) != 1 {
		t.Errorf("the sidecars are %v", ids)
	} else if err := syscall.Kill(ids[0], signal); err != nil {
		t.Error(err)
	}
}

func TestSidecarThatDiesOrHangsSpoilsOneRun(t *testing.T) {
	p := project(t)
	needPython(t)
	waiting := make(chan []int, 2) // the sidecars as the third and the fourth run begin
	site := serve(t, routes{"/": bellPage, "/{run}/page": func(w http.ResponseWriter, r *http.Request) {
		switch r.PathValue("run") {
		case "d-hung":
			signalSidecar(t, p, syscall.SIGSTOP)
			fallthrough
		case "c-warm":
			waiting <- sidecars(p)
		}
		fmt.Fprint(w, "<!doctype html>"+bellPage)
	}})
	p.Write("errand.yaml", "baseUrl: "+site.URL)
	// The sidecar of d-hung stops before the run's clock starts, and the clock runs only
	// while errand waits for it. So on any machine it misses more than five beats.
	for id, more := range map[string]string{"a-killed": "", "b-limited": "maxSteps: 1", "c-warm": "", "d-hung": "timeout: 7", "e-after": ""} {
		p.Write("tasks/"+id+".yaml", strings.Replace(bellTask(id, more), "entryUrl: /", "entryUrl: /"+id+"/page", 1))
	}
	var calls atomic.Int32
	servers := providers(t, p, func(r anyfake.Request) anyfake.Reply {
		if calls.Add(1) == 2 {
			signalSidecar(t, p, syscall.SIGKILL)
		}
		return indexbrain.Script(indexbrain.Click("Ring"), indexbrain.Done("Rung"))(r)
	})
	p.Run(3, "run", "tasks", "--models", "browser-use", "--jobs", "1")
	f := p.Folder(out)

	for id, cause := range map[string]string{"a-killed": "sidecar ended in mid-run (signal: killed)", "d-hung": "sidecar hung"} {
		run := runOf(t, f, id, "browser-use")
		wantRun(t, run, artifact.Errored, artifact.Unmeasured)
		if !strings.Contains(run.Error, cause) {
			t.Errorf("%s says %q", id, run.Error)
		}
	}
	wantRun(t, runOf(t, f, "b-limited", "browser-use"), artifact.MaxSteps, artifact.Pass)
	wantRun(t, runOf(t, f, "c-warm", "browser-use"), artifact.Completed, artifact.Pass)
	wantRun(t, runOf(t, f, "e-after", "browser-use"), artifact.Completed, artifact.Pass)
	if served := append(<-waiting, <-waiting...); len(served) != 2 || served[0] != served[1] {
		t.Errorf("one sidecar must stay warm from the second run to the fourth, but there were %v", served)
	}
	wantBill(t, f.Manifest.Usage, servers.Bill())
	wantNoStrays(t, p)
	if left, _ := filepath.Glob(p.Temp + "/*"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestSidecarMakesNoRetryOfItsOwnAndDiesWithErrand(t *testing.T) {
	p := bellProject(t, "", "")
	needPython(t)
	servers := anyfake.Start(t, indexbrain.Script(indexbrain.Click("Ring")))
	p.Setenv(servers.Env())
	claude := servers[meter.Anthropic]
	claude.Fail(fake.Unauthorized, fake.Hang)
	process := p.Start("run", "tasks", "--models", "browser-use", "-k", "2", "--jobs", "1")
	errandtest.Await(t, "the second call", func() bool { return len(claude.Requests()) == 2 })
	_ = process.Cmd.Process.Kill()
	process.Wait(-1)
	wantNoStrays(t, p)
	if first := p.Folder(out).Runs[0]; first.Verdict != artifact.Unmeasured || len(first.Calls) != 1 || !strings.Contains(first.Error, "401") {
		t.Errorf("the first run is %s after %d calls: %s", first.Verdict, len(first.Calls), first.Error)
	}
}
