//go:build linux

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
)

// stalled starts three runs in turn, and returns when the first has finished and
// the second is waiting for a reply that never comes.
func stalled(t *testing.T) (p *errandtest.Project, servers anyfake.Servers, args []string, process *errandtest.Process) {
	p = bellProject(t, "", "")
	servers = providers(t, p, ringer())
	claude := servers[meter.Anthropic]
	claude.Fail(fake.None, fake.None, fake.None, fake.Hang)
	args = []string{"run", "tasks", "-k", "3", "--jobs", "1"}
	process = p.Start(args...)
	errandtest.Await(t, "the fourth call", func() bool { return len(claude.Requests()) == 4 })
	return p, servers, args, process
}

func wantResumed(t *testing.T, p *errandtest.Project, servers anyfake.Servers, args []string) {
	t.Helper()
	wantNoStrays(t, p)
	f := p.Folder(out)
	if want := []artifact.Verdict{artifact.Pass, artifact.Unmeasured, artifact.Unmeasured}; !slices.Equal(f.Manifest.Cells[0].Verdicts, want) {
		t.Errorf("verdicts %v", f.Manifest.Cells[0].Verdicts)
	}
	wantBill(t, f.Manifest.Usage, servers.Bill())

	p.Run(0, append(args, "--resume")...).Says("keeping 1 run")
	if calls := len(servers[meter.Anthropic].Requests()); calls != 4+4 {
		t.Errorf("%d calls in all", calls)
	}
	wantBill(t, p.Folder(out).Manifest.Usage, servers.Bill())
}

func TestInterruptKeepsWhatFinished(t *testing.T) {
	p, servers, args, process := stalled(t)
	p.Run(2, args...).Says("another errand")
	_ = process.Cmd.Process.Signal(os.Interrupt)
	process.Wait(130)
	if !strings.Contains(p.Read(out+"/report.html"), "bell") {
		t.Error("the report lacks the task")
	}
	wantResumed(t, p, servers, args)

	p.Run(2, append(args, "--resume", "--max-cost", "1")...).Says("was run without --max-cost")
	p.Write("tasks/bell.yaml", bellTask("bell", "maxSteps: 9"))
	p.Run(0, append(args, "--resume", "--dry-run")...).Says("would not start", "before the task changed")
	p.Run(2, append(args, "--resume")...).Says("before the task changed")
}

func TestKillLeavesNoProcessAndLosesNoMoney(t *testing.T) {
	p, servers, args, process := stalled(t)
	if len(p.Strays()) < 2 {
		t.Errorf("the browser is not among %q", p.Strays())
	}
	_ = process.Cmd.Process.Kill()
	process.Wait(-1)
	p.Run(0, "report").Says("--resume")
	wantResumed(t, p, servers, args)
}

func TestBrowserCrashSpoilsOnlyTheRunThatItTouched(t *testing.T) {
	p := bellProject(t, "", "")
	started, calls := make(chan *errandtest.Process, 1), new(atomic.Int32)
	providers(t, p, func(r anyfake.Request) anyfake.Reply {
		if calls.Add(1) == 1 {
			(<-started).KillBrowser()
		}
		return ringer()(r)
	})
	process := p.Start("run", "tasks", "-k", "2", "--jobs", "1")
	started <- process
	process.Wait(3)
	runs := p.Folder(out).Runs
	wantRun(t, runs[0], artifact.Errored, artifact.Unmeasured)
	wantRun(t, runs[1], artifact.Completed, artifact.Pass)
	if !strings.Contains(runs[0].Error, "browser") || runs[0].Usage.Cost == 0 {
		t.Errorf("the spoilt run says %q and cost %s", runs[0].Error, runs[0].Usage.Cost)
	}
	wantNoStrays(t, p)
}

func TestHostilePagesEndTheirOwnRunsOnly(t *testing.T) {
	p := project(t)
	site := serve(t, routes{
		"/":      bellPage,
		"/spin":  `<button onclick="for (;;);">Ring</button>`,
		"/flood": `<button onclick="setInterval(() => open('/'), 20)">Ring</button>`,
		"/endless": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "<!doctype html>"+bellPage+strings.Repeat(" ", 2000))
			http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	})
	for _, id := range []string{"spin", "flood", "endless"} {
		p.Write("tasks/"+id+".yaml", strings.Replace(bellTask(id, ""), "entryUrl: /", "entryUrl: /"+id, 1))
	}
	p.Write("tasks/bell.yaml", bellTask("bell", ""))
	process := p.Start("run", "tasks", "--models", "solution", "--base-url", site.URL)
	process.ExitCode() // It is 1 or 3, as the flood failed or could not be measured.
	process.Says("Report: ")
	f := p.Folder(out)
	wantRun(t, runOf(t, f, "bell", "solution"), artifact.Completed, artifact.Pass)
	wantRun(t, runOf(t, f, "endless", "solution"), artifact.Completed, artifact.Pass)
	wantRun(t, runOf(t, f, "spin", "solution"), artifact.Errored, artifact.Unmeasured)
	if flood := runOf(t, f, "flood", "solution"); flood.Verdict == artifact.Pass || flood.Failure() == "" {
		t.Errorf("the flood of tabs is %s: %s", flood.Verdict, flood.Failure())
	}
}

func TestSiteThatIsDownIsNoVerdict(t *testing.T) {
	p := project(t)
	p.Write("bell.yaml", bellTask("bell", ""))
	dead := serve(t, routes{"/": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }})
	p.Run(3, "run", "bell.yaml", "--models", "solution", "-k", "20", "--jobs", "1", "--base-url", dead.URL).Says("gave up on " + dead.URL)
	if runs := p.Folder(out).Runs; len(runs) != 5 {
		t.Errorf("%d runs were made", len(runs))
	}

	proxy := serve(t, routes{"/": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no upstream", http.StatusBadGateway) }})
	p.Run(3, "run", "bell.yaml", "--models", "solution", "--base-url", proxy.URL).Says("502")

	// The error page has the URL that the assertion asks for.
	dying := serve(t, routes{"/": `<a href="/thanks">Order</a>`, "/thanks": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }})
	p.Write("order.yaml", `{id: order, goal: g, entryUrl: /, assertions: [{type: url, pattern: "**/thanks"}], solution: [{click: Order}]}`)
	p.Run(3, "run", "order.yaml", "--models", "solution", "--base-url", dying.URL).Says("could not be reached")
}

func TestFullDiskKeepsFinishedRunsAndTheirCost(t *testing.T) {
	p := bellProject(t, "", "")
	disk := p.Path("disk")
	if err := errors.Join(os.Mkdir(disk, 0o755), syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=6m")); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
	calls := new(atomic.Int32)
	servers := providers(t, p, func(r anyfake.Request) anyfake.Reply {
		if calls.Add(1) == 4 {
			_ = os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 8<<20), 0o644) // It cannot fit.
		}
		return ringer()(r)
	})
	p.Run(3, "run", "tasks", "-k", "6", "--jobs", "1", "--out", "disk/runs").Says("no space left")
	m := p.Folder("disk/runs").Manifest
	if m.Cells[0].PassK.Passes != 2 || m.Cells[0].PassK.Unmeasured != 4 {
		t.Errorf("got %+v", m.Cells[0].PassK)
	}
	wantBill(t, m.Usage, servers.Bill())
}
