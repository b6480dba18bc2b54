//go:build fleet

package fleet

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/must"
)

// stall starts three runs in turn. It returns when the first has finished, and the
// second waits for the reply to its second call.
func (r *rig) stall() (args []string, submitter *errandtest.Process) {
	args = r.run("-k", "3", "--jobs", "1")
	submitter = r.Start(args...)
	r.awaitCalls(4)
	return args, submitter
}

func (r *rig) hangAtFourthCall() { r.claude.Fail(fake.None, fake.None, fake.None, fake.Hang) }

func (r *rig) holdCall(number int) (release func()) {
	released := make(chan struct{})
	r.watchCalls(func(n int) {
		if n == number {
			r.hold(released)
		}
	})
	return func() { close(released) }
}

func workerKilled(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	doomed := r.worker(1, "")
	r.hangAtFourthCall()
	args, submitter := r.stall()
	must.OK(t, doomed.Cmd.Process.Kill())
	r.worker(1, "")
	submitter.Wait(3)

	f := r.wantVerdicts(pass, pass, unmeasured)
	r.wantCalls(6)
	if lost := f.Runs[1]; !strings.Contains(lost.Error, "worker was lost") || lost.Usage.Cost == 0 || lost.Usage.Uncertain == 0 {
		t.Errorf("the lost run says %q, with %+v", lost.Error, lost.Usage)
	}
	r.Run(0, append(args, "--resume")...).Says("keeping 2 runs")
	r.wantVerdicts(pass, pass, pass)
	r.wantCalls(8)
	r.wantEmptyStore()
}

// A worker that was given up, and then wakes, must not spend what nobody would count.
func workerFrozen(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	frozen := r.worker(1, "")
	release := r.holdCall(1)
	submitter := r.Start(r.run()...)
	r.awaitCalls(1)
	must.OK(t, frozen.Cmd.Process.Signal(syscall.SIGSTOP))
	r.worker(1, "")
	submitter.Wait(3)

	release()
	must.OK(t, frozen.Cmd.Process.Signal(syscall.SIGCONT))
	awaitText(t, frozen, "unmeasured  bell")
	r.wantVerdicts(unmeasured)
	r.wantCalls(1)
}

func deadSite(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	r.worker(1, "")
	r.site.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r.Write("tasks/bell.yaml", strings.Replace(bellTask("bell", ""), "entryUrl: /", "entryUrl: /down", 1))
	r.Run(3, r.run("-k", "100", "--jobs", "1", "--models", "solution")...)
	if f := r.Folder(out); len(f.Runs) != 5 || !strings.Contains(f.Manifest.Stopped, "5 unmeasured runs in a row: "+f.Runs[4].Error) {
		t.Errorf("stopped after %d runs: %s", len(f.Runs), f.Manifest.Stopped)
	}
}

func submitterKilled(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	r.worker(1, "")
	release := r.holdCall(4)
	args, submitter := r.stall()
	must.OK(t, submitter.Cmd.Process.Kill())
	submitter.Wait(-1)

	// Each of these would pay for the study a second time.
	r.Run(2, args...).Says("may still be running")
	r.Run(2, "run", "tasks", "--models", "solution", "--resume").Says("may still be running")
	r.Run(3, append(args, "--resume", "--store", "file://"+t.TempDir())...).Says("may still be running")

	release()
	r.awaitCalls(6) // The study goes on with nobody watching.
	r.Run(0, append(args, "--resume")...).Says("Attached to the study")
	r.wantVerdicts(pass, pass, pass)
	r.wantCalls(6)
	r.wantEmptyStore()
}

func interrupted(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	worker := r.worker(1, "")
	r.hangAtFourthCall()
	args, submitter := r.stall()
	must.OK(t, submitter.Cmd.Process.Signal(os.Interrupt))
	submitter.Wait(130)
	if f := r.wantVerdicts(pass, unmeasured, unmeasured); f.Runs[1].Error != "interrupted" || len(f.Runs[1].Steps) == 0 || f.Manifest.Stopped != "interrupted" {
		t.Errorf("stopped as %q; the run under way says %q", f.Manifest.Stopped, f.Runs[1].Error)
	}
	r.wantCalls(4)
	r.wantEmptyStore()

	// A worker that is told to stop sends what it has, and another goes on.
	r.claude.Fail(fake.None, fake.Hang)
	submitter = r.Start(append(args, "--resume")...)
	r.awaitCalls(6)
	must.OK(t, worker.Cmd.Process.Signal(os.Interrupt))
	worker.Wait(0)
	r.worker(1, "")
	submitter.Wait(3)
	if f := r.wantVerdicts(pass, pass, unmeasured); f.Runs[1].Status != artifact.Aborted || len(f.Runs[1].Steps) == 0 {
		t.Errorf("the stopped worker's run is %s: %s", f.Runs[1].Status, f.Runs[1].Error)
	}
	r.wantCalls(8)
}

func TestServerKilled(t *testing.T) {
	t.Parallel()
	server := startTemporal(t)
	r := newRig(t, server)
	worker := r.worker(1, "")
	release := r.holdCall(4)
	args, submitter := r.stall()
	server.kill()
	release()
	// The second run ends, and reaches the folder, while there is no server.
	awaitText(t, worker, "claude-opus-4-8 #2")
	awaitText(t, submitter, "[2/3]")
	server.start(t)

	submitter.Wait(0)
	r.Run(0, slices.Concat(args, []string{"--resume"})...).Says("keeping 3 runs")
	r.wantVerdicts(pass, pass, pass)
	r.wantCalls(6)
}
