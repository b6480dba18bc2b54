package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/report"
	"errand/internal/runner"
	"errand/internal/task"
	"errand/internal/words"
)

func validateCommand(env *Env) *cobra.Command {
	var (
		f    = matrixFlags{models: []string{"solution", "idle"}, runs: 1, noJudge: true}
		live bool
	)
	cmd := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check task files, and report every error in them",
		Long: `Check task files and the project file, and report every error in them.

With --live, each task is also run on its site, with no model: its solution must
pass, and doing nothing must fail.`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			w, err := env.workshop(f.machineFlags)
			if err != nil {
				return env.invalid(err)
			}
			defer w.close()
			tasks, err := task.Load(paths, w.project)
			if err != nil {
				return env.invalid(err)
			}
			if live {
				return w.validateLive(cmd.Context(), f, tasks)
			}
			env.print("%s valid.", words.Count(len(tasks), "task"))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&live, "live", false, "also run each task's solution, and an agent that does nothing")
	flags.StringArrayVar(&f.baseURLs, "base-url", nil, "with --live, run against this `URL`")
	flags.StringSliceVar(&f.tags, "tag", nil, "with --live, only the tasks with this `TAG`")
	flags.StringVar(&f.out, "out", "", "with --live, keep the runs and their report in this `DIR`")
	f.machineFlags.register(flags)
	return cmd
}

// invalid prints the problems of invalid files. Any other error is bad usage.
func (e *Env) invalid(err error) error {
	problems, ok := errors.AsType[task.Problems](err)
	if !ok {
		return err
	}
	e.print("%v\n%s found.", problems, words.Count(len(problems), "problem"))
	return exit{code: exitFailed}
}

func (w *workshop) validateLive(ctx context.Context, f matrixFlags, tasks []*task.Task) (err error) {
	keep := f.out != ""
	if f.noVideo, f.jobs = !keep, w.project.Jobs; !keep {
		if f.out, err = w.scratch(); err != nil {
			return err
		}
	}
	s, err := w.newStudy(f, tasks)
	if err != nil {
		return err
	}
	s.plan.Cells = slices.DeleteFunc(s.plan.Cells, func(c *runner.Cell) bool {
		lacks := c.Agent == "solution" && len(c.Task.Solution) == 0
		if lacks {
			w.env.print("note     %s: it has no solution, so nothing shows that it can be done", c.Task.ID)
		}
		return lacks
	})
	w.env.say("Each run of solution must pass, and each run of idle must fail.")
	folder, err := s.run(ctx)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return w.env.invalid(err)
	}
	if keep {
		if err := w.env.writeReport(folder, filepath.Join(f.out, artifact.ReportFile), report.HTMLOptions{}); err != nil {
			return err
		}
	}

	runs := map[artifact.CellKey]*artifact.Run{}
	for _, run := range folder.Runs {
		runs[run.Key()] = run
	}
	checks := make([]artifact.Cell, len(s.plan.Cells))
	for i, cell := range s.plan.Cells {
		verdict, message := liveCheck(cell.Agent == "idle", runs[cell.Key()])
		word := map[artifact.Verdict]string{artifact.Pass: "ok", artifact.Fail: "invalid", artifact.Unmeasured: "unknown"}[verdict]
		w.env.print("%-8s %s (%s): %s", word, cell.Task.ID, cell.Task.File, report.Plain(message))
		checks[i].Verdict = verdict
	}
	return exitFor(checks)
}

// liveCheck says whether a run of solution or idle ended as it must.
func liveCheck(idle bool, run *artifact.Run) (artifact.Verdict, string) {
	switch {
	case run == nil:
		return artifact.Unmeasured, "not run"
	case run.Verdict == artifact.Unmeasured:
		return artifact.Unmeasured, run.Error
	case idle && run.Verdict == artifact.Pass:
		return artifact.Fail, "doing nothing passes, so the assertions prove nothing"
	case idle:
		return artifact.Pass, "doing nothing fails"
	case run.Status != artifact.Completed:
		return artifact.Fail, "the solution did not get to its end: " + run.Error
	case run.Verdict == artifact.Fail:
		return artifact.Fail, "the solution fails: " + run.Failure()
	}
	return artifact.Pass, "the solution passes"
}
