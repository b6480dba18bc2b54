package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/meter"
)

// DefaultJobs is how many runs overlap by default. A run mostly waits for its
// model, so this is far above the number of cores.
const DefaultJobs = 16

// BusyJobs is how many runs that keep a core busy overlap by default.
func BusyJobs() int { return max(4, 2*runtime.NumCPU()) }

// cores names the share of the machine that busy runs hold. No lock has this name.
const cores = "\x00cores"

// Gate calls cells against a baseline.
type Gate interface {
	// Call weighs a cell's samples and its extra trials so far. It returns nil for
	// a cell that the baseline does not have, and more while it wants another trial.
	Call(cell artifact.Cell, extras []artifact.Verdict) (call *artifact.Gate, more bool)
}

// Replays keeps passing trajectories.
type Replays interface {
	// Agent returns an agent that follows the cell's trajectory, or nil.
	Agent(cell *Cell) agent.Agent
	// Keep saves a passing run's trajectory.
	Keep(cell *Cell, run *artifact.Run) error
}

// Progress is told of a matrix's runs, one call at a time.
type Progress interface {
	Queued(runs int)
	Started(job Job)
	Finished(job Job, run *artifact.Run)
}

// Remote makes runs on other machines, as far as the breaker allows, and keeps it
// up to date. It puts each run in the matrix's folder and then calls finished, one
// call at a time. An error says why it stopped early.
type Remote func(ctx context.Context, jobs []Job, breaker *Breaker, finished func(*artifact.Run)) error

// Matrix runs a plan.
type Matrix struct {
	Plan   *Plan
	Runner *Runner
	Agents map[string]agent.Agent // by selector
	// Jobs is how many runs overlap. Zero means DefaultJobs, and fewer of the runs
	// that keep a core busy.
	Jobs     int
	Kept     []*artifact.Run // the runs that stand, when resuming
	Gate     Gate            // optional
	Replays  Replays         // optional
	Progress Progress

	cells   map[artifact.CellKey]*tally
	breaker Breaker
	trouble error
}

// tally is a cell's runs so far, without their traces.
type tally struct {
	*Cell
	runs    []*artifact.Run
	made    map[string]bool
	pending int
	saved   bool // its trajectory
}

// Run makes the runs and finishes the folder. The folder is returned also with an
// error, which says that something could not be written.
func (m *Matrix) Run(ctx context.Context) (*artifact.Folder, error) {
	p := pool{
		size: cmp.Or(m.Jobs, DefaultJobs), needs: m.needs, capacity: map[string]int{cores: BusyJobs()},
		admit: m.admit,
		run: func(ctx context.Context, job Job) func() []Job {
			result, err := m.Runner.Run(ctx, job, m.agent(job))
			return func() []Job { return m.finished(job, result, err) }
		},
	}
	p.drain(ctx, m.firstJobs())
	return m.finish(ctx, m.Runner.Store, nil)
}

// Delegate is Run on other machines. It needs no Runner, Agents or Jobs, and takes
// no Replays. The gate's extra trials follow in rounds of their own.
func (m *Matrix) Delegate(ctx context.Context, store *artifact.Store, remote Remote) (*artifact.Folder, error) {
	var halt error
	for jobs := m.firstJobs(); len(jobs) > 0 && halt == nil && ctx.Err() == nil; {
		var following []Job
		halt = remote(ctx, jobs, &m.breaker, func(run *artifact.Run) {
			job := Job{Cell: m.cells[run.Key()].Cell, Role: run.Role, Trial: run.Trial}
			following = append(following, m.record(job, run)...)
		})
		jobs = following
	}
	m.trouble = halt
	return m.finish(ctx, store, halt)
}

func (m *Matrix) finish(ctx context.Context, store *artifact.Store, halt error) (*artifact.Folder, error) {
	folder, err := store.Finish(func(f *artifact.Folder) {
		reasons := m.breaker.Reasons(f.Runs)
		if err := store.Err(); err != nil {
			reasons = append(reasons, fmt.Sprintf("the run folder cannot be written: %v", err))
		}
		if halt != nil {
			reasons = append(reasons, halt.Error())
		}
		if ctx.Err() != nil {
			reasons = append(reasons, "interrupted")
		}
		f.Manifest.Stopped = strings.Join(reasons, "; ")
		for i := range f.Manifest.Cells {
			cell := &f.Manifest.Cells[i]
			cell.Gate, _ = m.call(m.cells[cell.Key()])
		}
	})
	return folder, errors.Join(m.trouble, err)
}

func (m *Matrix) firstJobs() []Job {
	m.cells = make(map[artifact.CellKey]*tally, len(m.Plan.Cells))
	for _, cell := range m.Plan.Cells {
		m.cells[cell.Key()] = &tally{Cell: cell, made: map[string]bool{}}
	}
	for _, run := range m.Kept {
		m.cells[run.Key()].add(run)
	}
	m.Kept = nil

	var jobs []Job
	for _, cell := range m.Plan.Cells {
		jobs = append(jobs, m.next(m.cells[cell.Key()])...)
	}
	// Every cell's first trial goes before any second. A site or provider that drifts,
	// or a budget that runs out, then affects all cells alike.
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Trial, b.Trial) })
	return jobs
}

// next returns what a cell needs now: its replay, then its samples unless the
// replay passed, then the gate's extra trials one at a time.
func (m *Matrix) next(t *tally) (jobs []Job) {
	switch {
	case t.pending > 0 || slices.ContainsFunc(t.runs, (*artifact.Run).Replayed):
		return nil
	case len(t.runs) == 0 && m.Replays != nil && m.Replays.Agent(t.Cell) != nil:
		jobs = []Job{{Cell: t.Cell, Role: artifact.Replay}}
	default:
		jobs = slices.DeleteFunc(t.Samples(), t.has)
	}
	if len(jobs) == 0 {
		if _, more := m.call(t); more {
			extra := Job{Cell: t.Cell, Role: artifact.Extra}
			for t.has(extra) {
				extra.Trial++
			}
			jobs = []Job{extra}
		}
	}
	t.pending = len(jobs)
	m.Progress.Queued(len(jobs))
	return jobs
}

func (m *Matrix) call(t *tally) (call *artifact.Gate, more bool) {
	if m.Gate == nil {
		return nil, false
	}
	var extras []artifact.Verdict
	for _, run := range t.runs {
		if run.Role == artifact.Extra {
			extras = append(extras, run.Verdict)
		}
	}
	return m.Gate.Call(artifact.Summarize(t.Record(), t.runs), extras)
}

func (m *Matrix) agent(job Job) agent.Agent {
	if job.Role == artifact.Replay {
		return m.Replays.Agent(job.Cell)
	}
	return m.Agents[job.Agent]
}

// needs adds a share of the cores for a run that never waits for a model, or that
// has a browser and a process of its own.
func (m *Matrix) needs(job Job) []string {
	a := m.Agents[job.Agent]
	_, driver := a.(agent.Driver)
	if m.Jobs == 0 && (driver || job.Role == artifact.Replay || a.Info().Model == meter.Model{}) {
		return append([]string{cores}, job.Task.Locks...)
	}
	return job.Task.Locks
}

func (m *Matrix) admit(job Job) bool {
	if m.Runner.Store.Err() != nil || !m.breaker.Allows(job.Ticket()) {
		m.Progress.Queued(-1)
		return false
	}
	m.Progress.Started(job)
	return true
}

func (m *Matrix) finished(job Job, result Result, err error) []Job {
	m.trouble = cmp.Or(m.trouble, err)
	m.breaker.Note(job.Ticket(), result.Outcome())
	return m.record(job, result.Run)
}

// record counts a run in its cell, and returns the jobs that follow from it.
func (m *Matrix) record(job Job, run *artifact.Run) []Job {
	m.Progress.Finished(job, run)
	t := m.cells[job.Key()]
	if m.Replays != nil && !t.saved && job.Role == artifact.Sample && run.Verdict == artifact.Pass {
		t.saved, m.trouble = true, cmp.Or(m.trouble, m.Replays.Keep(job.Cell, run))
	}
	t.add(run)
	t.pending--
	return m.next(t)
}

func (t *tally) add(run *artifact.Run) {
	t.made[run.RunID] = true
	t.runs = append(t.runs, &artifact.Run{RunID: run.RunID, Role: run.Role, Status: run.Status, Verdict: run.Verdict, Fingerprint: run.Fingerprint})
}

func (t *tally) has(job Job) bool { return t.made[job.ID()] }
