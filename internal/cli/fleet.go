package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"errand/internal/artifact"
	"errand/internal/fleet"
	"errand/internal/money"
	"errand/internal/runner"
	"errand/internal/task"
)

// fleetFlags say where a submitter and its workers meet.
type fleetFlags struct{ temporal, store, queue string }

func (f *fleetFlags) register(flags *pflag.FlagSet, purpose string) {
	flags.StringVar(&f.temporal, "temporal", "", purpose+" the Temporal server at `HOST:PORT`")
	flags.StringVar(&f.store, "store", "", "the `URL` through which tasks and results travel: file:///PATH or s3://BUCKET/PREFIX")
	flags.StringVar(&f.queue, "queue", "", "the `NAME` of the workers' task queue (default "+fleet.DefaultQueue+")")
}

func (w *workshop) connect(ctx context.Context, f fleetFlags, log io.Writer) (*fleet.Fleet, error) {
	fl, err := fleet.Connect(ctx, fleet.Config{
		Address: f.temporal, Store: f.store, Queue: cmp.Or(f.queue, fleet.DefaultQueue),
		Version: build(), Environ: w.env.Environ, Say: w.env.say, Log: log,
	})
	if err == nil {
		w.own(fl)
	}
	return fl, err
}

// build is the version, with the commit where builds that differ could share one.
func build() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(version, "-dev") {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s+%.12s", version, setting.Value)
			}
		}
	}
	return version
}

// checkFleet refuses the flags that would have no effect on, or without, a fleet.
func (f *matrixFlags) checkFleet() error {
	switch {
	case f.fleet == fleetFlags{}:
	case f.fleet.temporal == "":
		return errors.New("--store and --queue need --temporal")
	case f.fleet.store == "":
		return errors.New("--temporal needs --store, through which tasks and results travel")
	case f.browser != "" || f.headed || f.noSandbox:
		return errors.New("--browser, --headed and --no-sandbox cannot go with --temporal; give them to `errand worker`")
	case f.replay:
		return errors.New("--replay cannot go with --temporal: the workers do not have this machine's trajectories")
	}
	return nil
}

// settings are the submitter's choices, as a worker gets them.
type settings struct {
	Limits           runner.Limits
	Budget           money.USD // as the user gave it
	NoJudge, NoVideo bool
	JudgeModel       string
	Prices           map[string]task.Price
	// Variants are the entries under agents that only configure a built-in one. Of
	// those that run or steer a program, only a digest is sent, in Programs.
	Variants map[string]task.Agent
	Programs map[string]string
}

func (s *study) settings() settings {
	chosen := settings{
		Limits: s.limits, Budget: s.flags.budget, NoJudge: s.flags.noJudge, NoVideo: s.flags.noVideo,
		JudgeModel: s.project.JudgeModel, Prices: s.project.Prices,
		Variants: map[string]task.Agent{}, Programs: map[string]string{},
	}
	for selector := range s.agents {
		if entry, configured := s.project.Agents[selector]; isProgram(entry) {
			chosen.Programs[selector] = programDigest(entry)
		} else if configured {
			chosen.Variants[selector] = entry
		}
	}
	return chosen
}

func isProgram(a task.Agent) bool { return len(a.Command)+len(a.MCP)+len(a.Env) > 0 }

func programDigest(a task.Agent) string {
	a.Dir = ""                 // Each machine has the project in a place of its own.
	data, _ := json.Marshal(a) // Plain data.
	return artifact.Digest(data)
}

// submit is run on a fleet.
func (s *study) submit(ctx context.Context) (*artifact.Folder, error) {
	fl, err := s.connect(ctx, s.flags.fleet, nil)
	if err != nil {
		return nil, err
	}
	store, err := artifact.Open(s.flags.out)
	if err != nil {
		return nil, err
	}
	s.own(store)
	complete, err := s.attach(ctx, fl, store)
	if err != nil {
		return nil, err
	}

	submission := new(fleet.Submission)
	if !complete { // Otherwise the workers, which may be gone by now, are not needed.
		chosen, _ := json.Marshal(s.settings()) // Plain data.
		if submission, err = fl.Submit(ctx, fleet.Study{Plan: s.plan, Settings: chosen}, store); err != nil {
			return nil, err
		}
		s.own(submission)
	}
	kept, err := s.begin(store, submission.Agents)
	if err != nil {
		return nil, err
	}
	s.env.say("%s", s.headline())
	matrix := runner.Matrix{Plan: s.plan, Kept: kept, Gate: s.gate, Progress: &progress{env: s.env}}
	return begun(matrix.Delegate(ctx, store, submission.Remote(s.flags.jobs, s.budget-s.meter.Spent())))
}

// attach follows the study that an earlier process left running, if there is one,
// and reports whether that made all of the plan's runs.
func (s *study) attach(ctx context.Context, fl *fleet.Fleet, store *artifact.Store) (complete bool, err error) {
	if !s.flags.resume {
		return false, fleet.CheckAtRest(store.Dir())
	}
	bookmark, err := fleet.ReadBookmark(store.Dir())
	if bookmark == nil {
		return false, err
	}
	earlier, err := artifact.Load(store.Dir())
	if err != nil {
		return false, err
	}
	kept, redo, err := s.plan.Kept(earlier, nil)
	if err != nil {
		return false, err
	}
	cells := map[artifact.CellKey]*runner.Cell{}
	for _, cell := range s.plan.Cells {
		cells[cell.Key()] = cell
	}
	view := &progress{env: s.env, total: s.plan.Runs(), done: len(kept) + len(redo)}
	measured := len(slices.DeleteFunc(kept, func(r *artifact.Run) bool { return !r.Counts() }))
	err = fl.Attach(ctx, bookmark, store, func(run *artifact.Run) {
		view.Finished(runner.Job{Cell: cells[run.Key()], Role: run.Role, Trial: run.Trial}, run)
		if run.Counts() {
			measured++
		}
	})
	if err != nil {
		return false, exit{exitUndecided, err}
	}
	return measured == s.plan.Runs() && s.gate == nil, nil
}
