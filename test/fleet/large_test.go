//go:build fleet

package fleet

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/fleet"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/runner"
	"errand/internal/task"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

var largeTasks = flag.Int("tasks", 300, "the tasks of the large study, each with 80 runs")

type quiet struct{}

func (quiet) Queued(int)                         {}
func (quiet) Started(runner.Job)                 {}
func (quiet) Finished(runner.Job, *artifact.Run) {}

// standIn makes runs with no browser or model. Each leases and spends a cent.
type standIn struct {
	made, locked sync.Map
	t            *testing.T
}

const cent = money.Dollar / 100

func (s *standIn) equip(_ context.Context, _ fleet.Study, folder *artifact.Store) (fleet.Kit, error) {
	return fleet.Kit{Close: func() {}, Run: func(ctx context.Context, job runner.Job) (runner.Result, error) {
		if _, again := s.made.LoadOrStore(job.ID(), true); again {
			s.t.Errorf("%s was made twice", job.ID())
		}
		for _, lock := range job.Task.Locks {
			if other, held := s.locked.LoadOrStore(lock, job.ID()); held {
				s.t.Errorf("%s overlaps %s", job.ID(), other)
			}
			defer s.locked.Delete(lock)
		}
		var terms meter.Terms
		job.Amend(&terms)
		if _, err := terms.Lease(ctx, 0, cent, cent); err != nil {
			s.t.Errorf("%s: %v", job.ID(), err)
		}
		run := runtest.New(job.Task.ID, job.Column).Cost(cent.Dollars()).Pass()
		run.RunID, run.Trial = job.ID(), job.Trial
		return runner.Result{Run: run}, folder.Draft(run).Commit(run)
	}}, nil
}

// TestLargeStudy is not parallel: it takes all of a small machine.
func TestLargeStudy(t *testing.T) {
	server, store := startTemporal(t), "file://"+t.TempDir()
	connect := func() *fleet.Fleet {
		f, err := fleet.Connect(t.Context(), fleet.Config{
			Address: server.address, Queue: fleet.DefaultQueue, Store: store, Version: "test", Say: t.Logf,
			Environ: []string{"TEMPORAL_CONFIG_FILE=" + server.dir + "/none.toml"},
		})
		must.OK(t, err)
		return f
	}
	browser := &standIn{t: t}
	serve(t, connect(), 8, browser.equip)
	serve(t, connect(), 8, browser.equip)

	request := runner.Request{Agents: []string{"a", "b", "c", "d", "e", "f", "g", "h"}, Sites: []runner.Site{{}}, Runs: 10, Today: time.Now()}
	for i := range *largeTasks {
		request.Tasks = append(request.Tasks, &task.Task{ID: fmt.Sprint("task-", i), Goal: "Go.", EntryURL: runtest.Site})
	}
	request.Tasks[0].Locks = []string{"account"}
	plan, err := runner.NewPlan(request)
	must.OK(t, err)
	folder, err := artifact.Open(t.TempDir())
	must.OK(t, err)
	defer folder.Close()
	must.OK(t, folder.Begin(plan.Manifest()))

	submitter, began := connect(), time.Now()
	defer submitter.Close()
	submission, err := submitter.Submit(t.Context(), fleet.Study{Plan: plan}, folder)
	must.OK(t, err)
	matrix := runner.Matrix{Plan: plan, Progress: quiet{}}
	cost := cent * money.USD(plan.Runs())
	f, err := matrix.Delegate(t.Context(), folder, submission.Remote(0, 2*cost))
	must.OK(t, err)
	must.OK(t, submission.Close())
	if len(f.Runs) != plan.Runs() || f.Manifest.TotalCost != cost || f.Manifest.Stopped != "" {
		t.Errorf("%d of %d runs, for %s; stopped: %q", len(f.Runs), plan.Runs(), f.Manifest.TotalCost, f.Manifest.Stopped)
	}
	elapsed := time.Since(began)

	errandtest.Await(t, "Temporal to list the round's last execution", func() bool {
		return len(server.histories(t, "WorkflowType = 'errand.round' AND ExecutionStatus = 'Completed'")) == 1
	})
	histories, largest := server.histories(t, "WorkflowType = 'errand.round'"), 0
	for _, history := range histories {
		largest = max(largest, len(history))
	}
	t.Logf("%d runs in %s and %d executions; the largest history has %d kB", len(f.Runs), elapsed.Round(time.Second), len(histories), largest>>10)
	if len(histories) < 2 || largest > 10<<20 {
		t.Error("the round did not continue as new before Temporal's warning at 10 MB")
	}
}
