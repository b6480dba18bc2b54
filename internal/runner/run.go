package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/browser"
	"errand/internal/diagnose"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/secret"
	"errand/internal/snapshot"
	"errand/internal/task"
)

const downloadDir = "downloads"

var (
	errTimeout   = errors.New("the time limit was reached")
	errStepLimit = errors.New("the step limit was reached")
)

// run is the state of one run.
type run struct {
	*Runner
	job     Job
	task    *task.Task
	agent   agent.Agent
	info    agent.Info
	start   time.Time
	record  *artifact.Run
	draft   *artifact.Draft
	secrets *secret.Set
	account *meter.Account
	session *browser.Session
	clock   clock
	film    film
	// billed counts the calls that steps have been charged with.
	billed int
	// parting is what a decider saw when it ended the run. It is zero for any other end.
	parting lastLook
}

// Run makes a run with an agent and stores it. Whatever goes wrong in the run is
// in its record; the error says that the record could not be stored.
func (rn *Runner) Run(ctx context.Context, job Job, a agent.Agent) (Result, error) {
	r := &run{Runner: rn, job: job, task: job.Task, agent: a, info: a.Info(), start: time.Now()}
	r.record = r.newRecord()
	r.draft = rn.Store.Draft(r.record)

	result := Result{Run: r.record}
	if err := r.measure(ctx); err != nil {
		result.Fault = r.unmeasured(ctx, err)
	}
	r.conclude()
	return result, r.draft.Commit(r.record)
}

func (r *run) newRecord() *artifact.Run {
	viewport := r.task.Viewport
	if r.info.Viewport != nil {
		viewport = *r.info.Viewport
	}
	fingerprint := Fingerprint(r.info)
	fingerprint.Task = r.task.Digest
	return &artifact.Run{
		SchemaVersion: artifact.Version, RunID: r.job.ID(), TaskID: r.task.ID,
		Goal: maskURLs(r.task.Goal), Tags: r.task.Tags,
		Agent: r.job.Column, Adapter: r.info.Adapter, Model: cmp.Or(r.info.Model.ID, r.info.Adapter),
		Trial: r.job.Trial, Role: r.job.Role, StartedAtMs: r.start.UnixMilli(), Viewport: viewport,
		Steps: []artifact.Step{}, Assertions: []artifact.Assertion{}, Network: []page.Request{},
		Fingerprint: fingerprint, Settings: r.info.Settings,
	}
}

// Fingerprint holds what is known of an agent before it runs.
func Fingerprint(info agent.Info) artifact.Fingerprint {
	identity, _ := json.Marshal([]any{info.Adapter, info.Model, info.Viewport, info.Settings}) // Plain data.
	f := artifact.Fingerprint{Agent: artifact.Digest(identity)}
	if info.Prompt != "" {
		f.Prompt = artifact.Digest([]byte(info.Prompt))
	}
	if info.Sight.Text {
		f.Snapshot = snapshot.Version
	}
	return f
}

// measure takes the run as far as a verdict. An error means that there is none.
func (r *run) measure(ctx context.Context) (err error) {
	if r.secrets, err = Secrets(r.task, r.Environ); err != nil {
		return err
	}
	if r.info.Model != (meter.Model{}) {
		if err := r.Meter.Ready(r.info.Model.Provider); err != nil {
			return faultError{FaultAgent, err}
		}
	}
	terms := meter.Terms{Cap: r.Limits.Cap(r.task), Journal: r.draft.Journal, Secrets: r.secrets, Waiting: r.clock.pause}
	if r.job.Amend != nil {
		r.job.Amend(&terms)
	}
	r.account = r.Meter.Open(terms)
	defer r.account.Close()
	defer r.closeBrowser()

	brief, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	ending, err := r.play(ctx, brief)
	if err != nil {
		return err
	}
	r.record.Status, r.record.Answer, r.record.Error = ending.Status, ending.Answer, ending.Reason
	if err := r.grade(ctx); err != nil {
		return err
	}
	r.closeBrowser()
	return r.judge(ctx)
}

// play lets the agent work until it ends the run or one of the run's own limits
// does. A run that a limit stopped is still graded.
func (r *run) play(ctx context.Context, brief agent.Brief) (ending agent.Ending, err error) {
	limit := r.Limits.Time(r.task.Timeout)
	timed, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := r.clock.start(limit, r.waited, func() { cancel(errTimeout) })
	defer stop()

	switch a := r.agent.(type) {
	case agent.Decider:
		ending, err = r.decide(timed, a, brief)
	case agent.Driver:
		ending, err = r.drive(timed, a, brief)
	default:
		err = fmt.Errorf("%s is neither a decider nor a driver", r.job.Agent)
	}
	// A process that the gateway refused may end in any way; the refusal is the cause.
	if refusal := r.account.Refusal(); refusal != nil && timed.Err() == nil && (err != nil || r.info.External) {
		err = faultError{FaultAgent, refusal}
	}

	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, agent.ErrHung):
		return ending, err
	case errors.Is(err, meter.ErrCap):
		return agent.Ending{Status: artifact.BudgetExceeded, Answer: ending.Answer, Reason: err.Error()}, nil
	case errors.Is(err, errStepLimit):
		return agent.Ending{Status: artifact.MaxSteps, Reason: fmt.Sprintf("the limit of %d steps was reached", r.task.MaxSteps)}, nil
	case timed.Err() != nil:
		r.record.Status = artifact.Timeout
		return agent.Ending{Status: artifact.Timeout, Reason: fmt.Sprintf("the time limit of %s was reached", limit)}, r.providerHung(limit)
	}
	return ending, err
}

func (r *run) waited() time.Duration {
	var ms int64
	for _, call := range r.account.Calls() {
		ms += call.WaitMs
	}
	return time.Duration(ms) * time.Millisecond
}

// providerHung tells a provider that stopped answering from an agent that ran
// out of time. Only the second is the agent's failure.
func (r *run) providerHung(limit time.Duration) error {
	calls := r.account.Calls()
	if len(calls) == 0 {
		return nil
	}
	last := calls[len(calls)-1]
	silent := time.Duration(last.DurationMs+last.WaitMs) * time.Millisecond
	if last.Error == "" || silent < min(limit/2, time.Minute) {
		return nil
	}
	return faultError{FaultAgent, fmt.Errorf("%s had not answered for %s when %w", last.Provider, silent.Round(time.Second), errTimeout)}
}

// unmeasured records why the run has no verdict.
func (r *run) unmeasured(ctx context.Context, err error) Fault {
	r.record.Verdict, r.record.Error = artifact.Unmeasured, err.Error()
	switch {
	case ctx.Err() != nil:
		r.record.Status, r.record.Error = artifact.Aborted, "interrupted"
		return ""
	case errors.Is(err, meter.ErrBudget):
		r.record.Status, r.record.Error = artifact.BudgetExceeded, "the budget for the matrix is used up"
		return FaultBudget
	}
	r.record.Status = cmp.Or(r.record.Status, artifact.Errored)
	if known, ok := errors.AsType[faultError](err); ok {
		return known.fault
	}
	return FaultRun
}

// closeBrowser keeps what the browser logged, and frees it.
func (r *run) closeBrowser() {
	if r.session == nil {
		return
	}
	record := r.record
	record.FinalURL = cmp.Or(record.FinalURL, r.session.URL())
	record.Network, record.NetworkDropped = append(record.Network, r.session.Requests()...), r.session.Dropped()
	record.Console, record.Downloads = r.session.Console(), r.session.Downloads()
	record.Fingerprint.Browser = r.Browser.Version()
	_ = r.session.Close() // A browser that is gone has nothing left to free.
	r.session = nil

	record.Recording = r.film.frames()
	if !r.NoVideo && record.FinalScreenshot != "" {
		// The screencast is paced, so it can miss the end of a run, or all of a short one.
		record.Recording = append(record.Recording, artifact.Frame{AtMs: r.sinceStart(), Path: record.FinalScreenshot})
	}
	for i := range record.Network {
		record.Network[i].Body = nil
	}
	for i, d := range record.Downloads {
		if !r.secrets.Empty() {
			_ = maskFile(d.Path, r.secrets) // It fails only if the file is gone.
		}
		record.Downloads[i].Path = path.Join(record.RunID, downloadDir, filepath.Base(d.Path))
	}
}

// conclude fills in the totals, and makes the record safe to store.
func (r *run) conclude() {
	record := r.record
	if r.account != nil {
		record.Calls = r.account.Calls()
	}
	record.Usage = artifact.Total(record.Calls)
	own := slices.IndexFunc(record.Calls, func(c artifact.Call) bool { return c.Purpose == artifact.ForAgent && c.Error == "" })
	if own >= 0 {
		record.Fingerprint.Model = record.Calls[own].Model
	}
	record.Usage.Unmetered = r.info.External &&
		!slices.ContainsFunc(record.Calls, func(c artifact.Call) bool { return c.Purpose != artifact.ForJudge }) &&
		record.Status != artifact.BudgetExceeded && record.Verdict != artifact.Unmeasured

	elapsed := time.Since(r.start)
	record.FinishedAtMs = record.StartedAtMs + elapsed.Milliseconds()
	record.Time = split(elapsed, time.Duration(record.Time.PageMs)*time.Millisecond, record.Calls)
	mask(record, r.secrets)
	record.Findings = diagnose.Run(record)
}

// split shares a span out. What is neither the model's, the page's nor waiting
// is the harness's.
func split(span, onPage time.Duration, calls []artifact.Call) artifact.Timing {
	t := artifact.Timing{PageMs: onPage.Milliseconds()}
	for _, call := range calls {
		t.ModelMs += call.DurationMs
		t.WaitMs += call.WaitMs
	}
	t.HarnessMs = max(0, span.Milliseconds()-t.PageMs-t.ModelMs-t.WaitMs)
	return t
}

func (r *run) sinceStart() int64 { return time.Since(r.start).Milliseconds() }
