package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/browser"
	"errand/internal/loop"
	"errand/internal/page"
)

// sighting is an observation with its picture, which may still be on its way.
type sighting struct {
	*page.Observation
	picture func() string
}

// turn is a step under way.
type turn struct {
	artifact.Step
	began    time.Time
	onPage   time.Duration
	actions  []page.Action
	outcomes []page.Outcome
}

// trail is a run's steps so far, and the page that they led to.
type trail struct {
	seen    sighting
	since   time.Time // when the next step began
	counted int
	loops   loop.Detector
}

// look observes the page. For an agent that takes no pixels, the trace's picture
// is taken meanwhile and while the agent thinks.
func (r *run) look(ctx context.Context, sight page.Sight) (sighting, error) {
	if sight.Pixels {
		seen, err := r.session.Observe(ctx, sight)
		if err != nil {
			return sighting{}, err
		}
		return sighting{seen, sync.OnceValue(func() string { return r.keep(seen.Screenshot) })}, nil
	}
	taken := make(chan string, 1)
	go func(session *browser.Session) {
		image, _ := session.Screenshot(ctx) // A broken browser shows in Observe.
		taken <- r.keep(image)
	}(r.session)
	picture := sync.OnceValue(func() string { return <-taken })
	seen, err := r.session.Observe(ctx, sight)
	return sighting{seen, picture}, err
}

// firstLook observes the entry page off the clock, since the agent has had no turn yet.
func (r *run) firstLook(ctx context.Context, sight page.Sight) (sighting, error) {
	resume := sync.OnceFunc(r.clock.pause())
	defer resume()
	defer time.AfterFunc(preparingTime, resume).Stop()
	seen, err := r.look(ctx, sight)
	if _, driver := r.agent.(agent.Driver); driver && err == nil {
		seen.picture() // A driver must not begin before the picture is taken.
	}
	return seen, err
}

func (r *run) keep(image *page.Image) string {
	if image == nil || r.draft == nil { // A login has no draft.
		return ""
	}
	return r.draft.Picture(image.Data)
}

// decide is the step loop: observe, decide, act, settle.
func (r *run) decide(ctx context.Context, decider agent.Decider, brief agent.Brief) (agent.Ending, error) {
	mind, err := decider.Begin(ctx, brief)
	if err != nil {
		return agent.Ending{}, faultError{FaultAgent, err}
	}
	if closer, ok := mind.(io.Closer); ok {
		defer closer.Close()
	}
	path := &trail{since: time.Now()}
	if path.seen, err = r.firstLook(ctx, r.sightOf(mind)); err != nil {
		return agent.Ending{}, err
	}

	var input agent.Turn
	warned := false
	for path.counted < brief.MaxSteps {
		input.Step, input.Observation = len(r.record.Steps), path.seen.Observation
		decision, err := mind.Decide(ctx, input)
		if err != nil {
			return agent.Ending{}, faultError{FaultAgent, err}
		}
		t := r.begin(path, decision.Text)
		t.Snapshot = cmp.Or(decision.Saw, t.Snapshot)
		t.Questions, t.Repairs, t.StopReason = decision.Questions, decision.Repairs, decision.StopReason
		sight := r.sightOf(mind)
		err = r.act(ctx, t, decision.Actions, sight)
		if err == nil && (decision.End == nil || len(t.actions) > 0) {
			err = r.follow(ctx, path, t, sight, !decision.Uncounted)
		}
		r.end(path, t)

		input = agent.Turn{Outcomes: t.outcomes}
		switch {
		case err != nil:
			return agent.Ending{}, err
		case decision.End != nil:
			r.parting = lastLook{path.seen.picture(), path.seen.Text}
			return *decision.End, nil
		case t.Cycle == 0 || !r.info.StopsOnLoop:
		case warned:
			return agent.Ending{Status: artifact.Looping, Reason: "it went on with the same steps after a warning"}, nil
		default:
			warned = true
			input.Warning = fmt.Sprintf("You are in a loop: the last %d step(s) repeated what you did before, on the same page, with the same result. Do something different, or the run ends.", t.Cycle)
		}
	}
	return agent.Ending{}, errStepLimit
}

func (r *run) sightOf(mind agent.Session) page.Sight {
	sight := r.info.Sight
	if seeker, ok := mind.(agent.Seeker); ok {
		seeker.Seek(&sight)
	}
	return sight
}

// drive records the steps that a driver makes by itself.
func (r *run) drive(ctx context.Context, driver agent.Driver, brief agent.Brief) (ending agent.Ending, err error) {
	path := &trail{since: time.Now()}
	if path.seen, err = r.firstLook(ctx, r.info.Sight); err != nil {
		return ending, err
	}

	var stopped error
	step := func(report agent.Report) error {
		t := r.begin(path, report.Text)
		t.Snapshot = report.Saw
		for i, outcome := range report.Outcomes[:min(len(report.Outcomes), len(report.Actions))] {
			t.add(report.Actions[i], outcome, 0) // When it acted is not known.
		}
		if stopped = r.settle(ctx, t); stopped == nil {
			stopped = r.follow(ctx, path, t, r.info.Sight, true)
			path.seen.picture() // The driver must not move on before the picture is taken.
		}
		r.end(path, t)
		if stopped == nil && path.counted >= brief.MaxSteps && !report.Last {
			stopped = errStepLimit
		}
		return stopped
	}
	ending, err = driver.Drive(ctx, brief, agent.Stage{CDP: r.session.Endpoint(), Secrets: r.secrets, Files: r.task.Files, Step: step})
	switch {
	case stopped != nil:
		return ending, stopped
	case err != nil:
		return ending, faultError{FaultAgent, err}
	}
	return ending, r.session.Settle(ctx)
}

func (r *run) begin(path *trail, narration string) *turn {
	seen := path.seen
	return &turn{began: path.since, Step: artifact.Step{
		Index: len(r.record.Steps), AtMs: path.since.Sub(r.start).Milliseconds(),
		URL: seen.URL, SeenURL: seen.URL, Screenshot: seen.picture(), Snapshot: seen.Text, State: seen.State, Notes: seen.Notes,
		Text: narration, Actions: []artifact.Action{},
	}}
}

// act carries out a decision's actions in order, until one fails. An observation
// with this sight follows.
func (r *run) act(ctx context.Context, t *turn, actions []page.Action, sight page.Sight) error {
	failed := false
	for i, action := range actions {
		atMs, began := r.sinceStart(), time.Now()
		outcome := page.Outcome{Cause: page.Skipped, Message: "not carried out, because an earlier action failed"}
		var err error
		if !failed {
			if i < len(actions)-1 {
				outcome, err = r.session.Act(ctx, action)
			} else {
				outcome, err = r.session.ActToObserve(ctx, action, sight)
			}
			if err != nil {
				outcome = page.Outcome{Cause: page.Skipped, Message: "cut short: " + cmp.Or(context.Cause(ctx), err).Error()}
			}
		}
		failed = !outcome.OK()
		t.onPage += time.Since(began) - outcome.Observing
		t.add(action, outcome, atMs)
		t.Actions[len(t.Actions)-1].Screenshot = r.keep(outcome.Image)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) settle(ctx context.Context, t *turn) error {
	began := time.Now()
	defer func() { t.onPage += time.Since(began) }()
	return r.session.Settle(ctx)
}

func (t *turn) add(action page.Action, outcome page.Outcome, atMs int64) {
	record := artifact.Action{
		Action: action, AtMs: atMs, Outcome: artifact.ActionOK,
		Element: outcome.Element, Point: outcome.Point, Unsettled: outcome.Unsettled,
	}
	if !outcome.OK() {
		record.Outcome, record.Cause, record.Error = artifact.ActionError, outcome.Cause, outcome.Message
	}
	t.Actions, t.actions, t.outcomes = append(t.Actions, record), append(t.actions, action), append(t.outcomes, outcome)
}

// follow observes the page that a step led to, and notes what the step changed.
func (r *run) follow(ctx context.Context, path *trail, t *turn, sight page.Sight, counts bool) error {
	before := path.seen
	after, err := r.look(ctx, sight)
	if err != nil {
		return err
	}
	path.seen = after
	t.URL, t.Change, t.FocusOnly = after.URL, after.Change, after.FocusOnly
	t.NoEffect = after.State == before.State && len(after.Notes) == 0
	for _, alert := range alerts(after.View) {
		if !slices.Contains(alerts(before.View), alert) {
			t.Alerts = append(t.Alerts, alert)
		}
	}
	if counts {
		path.counted++
		t.Cycle = path.loops.Add(before.State, t.actions, t.outcomes)
	}
	return nil
}

func alerts(v *page.View) []string {
	if v == nil {
		return nil
	}
	return v.Alerts
}

// end charges a step with its time and calls, and records it.
func (r *run) end(path *trail, t *turn) {
	all := r.account.Calls()
	calls := all[r.billed:]
	r.billed, path.since = len(all), time.Now()

	span := path.since.Sub(t.began)
	t.Usage, t.DurationMs, t.Time = artifact.Total(calls), span.Milliseconds(), split(span, t.onPage, calls)
	r.record.Time.PageMs += t.Time.PageMs
	r.record.Steps = append(r.record.Steps, t.Step)
	if r.OnStep != nil {
		r.OnStep(r.job, len(r.record.Steps), artifact.Total(all))
	}
}
