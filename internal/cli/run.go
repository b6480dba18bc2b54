package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/roster"
	"errand/internal/runner"
	"errand/internal/task"
)

const (
	defaultOut    = "errand-runs"
	defaultBudget = 25 * money.Dollar
)

// matrixFlags are the flags of every command that runs a matrix for its results.
// Zero values mean that a flag was not given.
type matrixFlags struct {
	machineFlags
	models   []string
	tags     []string
	baseURLs []string
	out      string
	runs     int
	jobs     int
	maxCost  money.USD
	budget   money.USD
	timeout  time.Duration
	shard    artifact.Shard
	baseline string
	junit    string
	fleet    fleetFlags

	json, noJudge, noVideo, dryRun, resume, replay bool
}

func (f *matrixFlags) register(cmd *cobra.Command, defaultModels string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.models, "models", nil, "the agents, as a `LIST` with commas (default "+defaultModels+")")
	flags.VarP(countFlag(&f.runs, task.MaxTrials), "runs", "k", "runs for each task and agent (default: the task's passPolicy)")
	flags.StringSliceVar(&f.tags, "tag", nil, "only the tasks with this `TAG`; may be repeated")
	flags.StringVar(&f.out, "out", "", "the run folder, a `DIR` (default "+defaultOut+")")
	flags.Var(dollarsFlag(&f.maxCost), "max-cost", "the most that one run may cost")
	flags.Var(dollarsFlag(&f.budget), "budget", "the most that the whole matrix may cost (default 25)")
	flags.Var(secondsFlag(&f.timeout), "timeout", "the time for one run (default 600)")
	flags.Var(countFlag(&f.jobs, 1000), "jobs", fmt.Sprintf("runs at once (default up to %d)", runner.DefaultJobs))
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan and the most that it can cost, and run nothing")
	flags.BoolVar(&f.noJudge, "no-judge", false, "grade by the assertions alone")
	flags.BoolVar(&f.noVideo, "no-video", false, "keep each step's screenshot, but no recording")
	f.registerResults(flags)
	f.machineFlags.register(flags)
	_ = cmd.RegisterFlagCompletionFunc("models", cobra.FixedCompletions(roster.Names(), cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

func (f *matrixFlags) registerResults(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print the results as JSON")
	flags.StringVar(&f.junit, "junit", "", "also write the results to a JUnit `FILE`")
}

// fillFrom takes from the project file what the flags leave open.
func (f *matrixFlags) fillFrom(p *task.Project) {
	if len(f.models) == 0 {
		f.models = p.Models
	}
	if len(f.models) == 0 {
		f.models = []string{roster.DefaultModel}
	}
	f.out, f.runs, f.jobs = cmp.Or(f.out, p.Out, defaultOut), cmp.Or(f.runs, p.Runs), cmp.Or(f.jobs, p.Jobs)
	f.maxCost, f.budget = cmp.Or(f.maxCost, p.MaxCost), cmp.Or(f.budget, p.Budget)
}

func runCommand(env *Env) *cobra.Command {
	var f matrixFlags
	cmd := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run agents on tasks, grade them and write the report",
		Long: `Run agents on tasks, grade them and write the report.

A PATH is a task file, a folder or a glob. The exit code is 0 when every cell met
its threshold, 1 when one failed, 2 for bad input (nothing was spent), 3 when one
is undecided and none failed, and 130 when interrupted.`,
		Example: "  errand run tasks --models claude-opus-4-8,browser-use -k 3 --max-cost 1",
		Args:    needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.checkFleet(); err != nil {
				return err
			}
			w, err := env.workshop(f.machineFlags)
			if err != nil {
				return err
			}
			defer w.close()
			tasks, err := task.Load(paths, w.project)
			if last := paths[len(paths)-1]; err != nil && slices.Contains(roster.Names(), last) {
				return fmt.Errorf("%w\nif %s is an agent, join it to the others with a comma: --models a,b", err, last)
			} else if err != nil {
				return err
			}
			f.fillFrom(w.project)
			folder, err := w.runAndShow(cmd.Context(), f, tasks)
			if err != nil || folder == nil {
				return err
			}
			return exitFor(folder.Manifest.Cells)
		},
	}
	f.register(cmd, roster.DefaultModel)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.baseURLs, "base-url", nil, "run against this `URL`; repeat it, as NAME=URL, to compare sites")
	flags.BoolVar(&f.resume, "resume", false, "make only the runs that the folder lacks, or that were unmeasured")
	flags.StringVar(&f.baseline, "baseline", "", "gate on this baseline `FILE`, with extra trials for suspect cells")
	flags.BoolVar(&f.replay, "replay", false, "follow saved trajectories, and use a model only where one fails")
	flags.Var(shardFlag(&f.shard), "shard", "run this part of the plan, with its share of the budget")
	f.fleet.register(flags, "make the runs on the workers of")
	return cmd
}

func needPaths(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("name task files, folders or globs, as in `%s tasks`; `errand init` writes a first task", cmd.CommandPath())
	}
	return nil
}

// runAndShow runs a matrix and writes all of its outputs. It returns no folder
// for a dry run.
func (w *workshop) runAndShow(ctx context.Context, f matrixFlags, tasks []*task.Task) (*artifact.Folder, error) {
	s, err := w.newStudy(f, tasks)
	if err != nil {
		return nil, err
	}
	if f.dryRun {
		return nil, s.describe()
	}
	folder, err := s.run(ctx)
	if folder == nil {
		return nil, err
	}
	// Money has been spent by now, so no error may read as bad input.
	if err = errors.Join(err, w.env.show(f, folder)); err != nil || ctx.Err() != nil {
		return nil, exit{cmp.Or(exitCode(folder.Manifest.Cells), exitUndecided), err}
	}
	return folder, nil
}

func exitFor(cells []artifact.Cell) error {
	if code := exitCode(cells); code != 0 {
		return exit{code: code}
	}
	return nil
}

func exitCode(cells []artifact.Cell) int {
	has := func(v artifact.Verdict) bool {
		return slices.ContainsFunc(cells, func(c artifact.Cell) bool { return c.Outcome() == v })
	}
	switch {
	case has(artifact.Fail):
		return exitFailed
	case has(artifact.Unmeasured):
		return exitUndecided
	}
	return 0
}
