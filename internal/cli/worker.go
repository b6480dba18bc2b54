package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/fleet"
	"errand/internal/meter"
	"errand/internal/runner"
	"errand/internal/task"
)

func workerCommand(env *Env) *cobra.Command {
	var (
		meeting fleetFlags
		machine machineFlags
		jobs    int
	)
	cmd := &cobra.Command{
		Use:   "worker --temporal HOST:PORT --store URL",
		Short: "Make the runs of studies that are submitted to Temporal",
		Long: `Make the runs of studies that are submitted with run --temporal, until interrupted.

Keys and secrets come from the worker's own environment. It runs only the commands
of its own project file.`,
		Example: "  errand worker --temporal temporal.internal:7233 --store s3://studies/errand --jobs 16",
		Args:    flagsOnly(""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if meeting.temporal == "" || meeting.store == "" {
				return errors.New("a worker needs --temporal HOST:PORT and --store URL")
			}
			w, err := env.workshop(machine)
			if err != nil {
				return err
			}
			defer w.close()
			return w.serve(cmd.Context(), meeting, cmp.Or(jobs, w.project.Jobs, runner.BusyJobs()))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	meeting.register(flags, "serve")
	flags.Var(countFlag(&jobs, fleet.MaxJobs), "jobs", "runs at once (default two a core, and at least four)")
	machine.register(flags)
	return cmd
}

func (w *workshop) serve(ctx context.Context, meeting fleetFlags, jobs int) error {
	// A worker whose browser cannot start should fail now, and not a study later.
	pool, err := w.startBrowser(ctx)
	if err != nil {
		return err
	}
	if err := pool.Close(); err != nil {
		return err
	}
	fl, err := w.connect(ctx, meeting, w.env.Stderr)
	if err != nil {
		return err
	}
	if err := w.startSite(ctx); err != nil {
		return err
	}
	return fl.Serve(ctx, jobs, w.equip)
}

// equip is fleet.Equip. Each study gets a workshop of its own, and the checks of a
// matrix on one machine.
func (w *workshop) equip(ctx context.Context, submitted fleet.Study, folder *artifact.Store) (_ fleet.Kit, err error) {
	var chosen settings
	if err := json.Unmarshal(submitted.Settings, &chosen); err != nil {
		return fleet.Kit{}, err
	}
	var tasks []*task.Task
	selectors := map[string]bool{}
	for _, cell := range submitted.Plan.Cells {
		tasks, selectors[cell.Agent] = append(tasks, cell.Task), true
	}
	tasks = slices.Compact(tasks)
	project, err := w.projectFor(chosen)
	if err = errors.Join(err, w.adoptHooks(tasks), refuseOwnKeys(w.secretNames(tasks))); err != nil {
		return fleet.Kit{}, err
	}

	s := &study{
		workshop: &workshop{env: w.env, flags: w.flags, project: project, transport: w.transport},
		flags:    matrixFlags{budget: chosen.Budget, noJudge: chosen.NoJudge, noVideo: chosen.NoVideo},
		plan:     submitted.Plan, limits: chosen.Limits,
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	s.meter = s.workshop.meter(0) // Runs lease from the study's budget.
	if s.agents, err = s.workshop.agents(slices.Sorted(maps.Keys(selectors)), s.meter, tasks...); err != nil {
		return fleet.Kit{}, err
	}
	rn, err := s.prepareRunner(ctx)
	if err != nil {
		return fleet.Kit{}, err
	}
	rn.Store = folder
	return fleet.Kit{Agents: s.fingerprints(), Close: s.close, Run: func(ctx context.Context, job runner.Job) (runner.Result, error) {
		result, err := rn.Run(ctx, job, s.agents[job.Agent])
		w.env.say("%s", runLine(job, result.Run))
		return result, err
	}}, nil
}

// projectFor returns the worker's project with the submitter's choices. A program
// is taken only from the worker's own file.
func (w *workshop) projectFor(chosen settings) (*task.Project, error) {
	project := *w.project
	project.Prices, project.JudgeModel, project.Agents = chosen.Prices, chosen.JudgeModel, map[string]task.Agent{}
	for name, entry := range chosen.Variants {
		if entry.Dir = w.project.Dir; isProgram(entry) {
			return nil, fmt.Errorf("agent %q: a program cannot be submitted", name)
		}
		project.Agents[name] = entry
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(chosen.Programs)) {
		own, known := w.project.Agents[name]
		if !known {
			problems = append(problems, fmt.Errorf("agent %q runs a program, and the worker's project file has no such entry under agents", name))
		} else if programDigest(own) != chosen.Programs[name] {
			problems = append(problems, fmt.Errorf("agent %q is defined differently in the worker's project file", name))
		}
		project.Agents[name] = own
	}
	return &project, errors.Join(problems...)
}

// adoptHooks replaces the tasks' command hooks with the worker's own, and refuses
// those that it does not have.
func (w *workshop) adoptHooks(tasks []*task.Task) error {
	var problems []error
	for _, t := range tasks {
		for _, hooks := range [][]task.Hook{t.Reset, t.Setup} {
			for i, hook := range hooks {
				if hook.Command == "" {
					continue
				}
				own := slices.IndexFunc(w.project.Hooks, func(h task.Hook) bool { return h.Command == hook.Command })
				if own < 0 {
					problems = append(problems, fmt.Errorf("task %s has the command hook %q, and a worker runs only those under defaults in its own project file", t.ID, hook.Command))
					continue
				}
				hooks[i] = w.project.Hooks[own]
			}
		}
	}
	return errors.Join(problems...)
}

// refuseOwnKeys keeps a submitted task from having the worker type its own
// credentials into a site.
func refuseOwnKeys(secrets []string) error {
	prefixes := []string{"TEMPORAL_", "AWS_", "MINIO_"}
	for _, provider := range meter.Providers() {
		key, _ := provider.Variables()
		prefixes = append(prefixes, key)
	}
	for _, name := range secrets {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }) {
			return fmt.Errorf("%s is one of the worker's own credentials, and cannot be a task's secret", name)
		}
	}
	return nil
}
