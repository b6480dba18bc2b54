package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"errand/internal/agent"
	"errand/internal/agent/browseruse"
	"errand/internal/artifact"
	"errand/internal/demo"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/report"
	"errand/internal/task"
	"errand/internal/words"
)

// doctorCap is enough for a few steps of a large model. A call must fit in it at its
// worst case, and browser-use's prompt is several times as long as the others.
func doctorCap(a agent.Agent) money.USD {
	if a.Info().Adapter == browseruse.Adapter {
		return money.Dollar
	}
	return money.Dollar / 5
}

// checkup prints the doctor's findings, and remembers whether any was bad.
type checkup struct {
	*workshop
	failed bool
}

func doctorCommand(env *Env) *cobra.Command {
	var (
		f    = matrixFlags{tags: []string{"tiny"}, runs: 1, noVideo: true, timeout: 2 * time.Minute}
		live bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the browser, keys, sidecar and prices",
		Long: `Check the browser, keys, sidecar and prices, and that the selected agents are ready.

With --live, each selected agent also runs one tiny practice task against its real
provider, under a small cap. The exit code is 1 if something that they need is wrong.`,
		Example: "  errand doctor --live --models claude,gpt-6-sol,jev",
		Args:    flagsOnly("--models"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := env.workshop(f.machineFlags)
			if err != nil {
				return err
			}
			defer w.close()
			if len(f.models) == 0 {
				f.models = w.project.Models
			}
			c := &checkup{workshop: w}
			m := w.meter(0)
			c.machine(cmd.Context(), m)
			if live {
				f.fillFrom(new(task.Project))
			}
			for _, ready := range c.selected(cmd.Context(), f.models, m) {
				if live && cmd.Context().Err() == nil {
					one := f
					one.models, one.maxCost = []string{ready.selector}, cmp.Or(f.maxCost, doctorCap(ready.agent))
					detail, err := c.live(cmd.Context(), one)
					c.check(ready.selector, detail, err)
				}
			}
			if c.failed {
				return exit{code: exitFailed}
			}
			return cmd.Context().Err()
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.models, "models", nil, "the agents to check, as a `LIST` with commas (default: those in errand.yaml)")
	flags.BoolVar(&live, "live", false, "also run one tiny task with each agent; this spends money")
	flags.Var(dollarsFlag(&f.maxCost), "max-cost", "with --live, the most that each run may cost (default 0.20, and 1.00 for browser-use)")
	f.machineFlags.register(flags)
	return cmd
}

func (c *checkup) line(mark, subject, detail string) {
	c.env.print("%-5s %-18s %s", mark, subject, report.Plain(detail))
}

func (c *checkup) check(subject, detail string, err error) bool {
	if err != nil {
		c.failed = true
		c.line("FAIL", subject, err.Error())
	} else {
		c.line("ok", subject, detail)
	}
	return err == nil
}

// optional reports on something that only some agents need.
func (c *checkup) optional(subject, detail string, err error) {
	if err != nil {
		c.line("-", subject, err.Error())
	} else {
		c.line("ok", subject, detail)
	}
}

func (c *checkup) machine(ctx context.Context, m *meter.Meter) {
	c.line("ok", "errand", version+"; project file: "+cmp.Or(c.project.File, "none"))
	path, _ := c.findBrowser() // Starting it gives the error.
	pool, err := c.startBrowser(ctx)
	if err == nil {
		path = pool.Version() + " at " + path
	}
	c.check("browser", path, err)
	for _, provider := range meter.Providers() {
		c.optional(string(provider), "set up", m.Ready(provider))
	}
	sidecar, err := browseruse.Check(c.env.Environ)
	c.optional("sidecar", "browser-use "+sidecar, err)
	c.line("ok", "prices", fmt.Sprintf("the table of %s, and %d from the project file", meter.PricesDate, len(c.project.Prices)))
}

type readyAgent struct {
	selector string
	agent    agent.Agent
}

// selected checks each agent, and returns those that are ready.
func (c *checkup) selected(ctx context.Context, models []string, m *meter.Meter) (ready []readyAgent) {
	names, _ := selectors(models) // None is fine here.
	for _, selector := range names {
		agents, err := c.agents([]string{selector}, m)
		detail := "ready"
		if err == nil {
			detail, err = c.readiness(ctx, selector, agents[selector], m)
		}
		if c.check(selector, detail, err) {
			ready = append(ready, readyAgent{selector, agents[selector]})
		}
	}
	return ready
}

func (c *checkup) readiness(ctx context.Context, selector string, a agent.Agent, m *meter.Meter) (string, error) {
	model := a.Info().Model
	if model == (meter.Model{}) {
		return "ready", c.prepare(ctx, selector, a)
	}
	detail := "ready, on " + model.String()
	if !m.Priced(model) {
		detail += ", which has no known price"
	}
	return detail, errors.Join(m.Ready(model.Provider), c.prepare(ctx, selector, a))
}

// live runs the practice task with the one agent of f.
func (c *checkup) live(ctx context.Context, f matrixFlags) (detail string, err error) {
	w := &workshop{env: c.env, flags: c.flags, project: c.project, transport: c.transport}
	defer w.close()
	site, err := demo.Start(demo.Options{})
	if err != nil {
		return "", err
	}
	w.own(site)
	tasks, err := w.practice(site.URL)
	if err != nil {
		return "", err
	}
	if f.out, err = w.scratch(); err != nil {
		return "", err
	}
	s, err := w.newStudy(f, tasks)
	if err != nil {
		return "", err
	}
	folder, err := s.run(ctx)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	if len(folder.Runs) == 0 {
		return "", errors.New(folder.Manifest.Stopped)
	}
	run := folder.Runs[0]
	return fmt.Sprintf("passed the practice task in %s, for %s under a cap of %s", words.Count(len(run.Steps), "step"), run.Usage.CostText(), f.maxCost), liveTrouble(run)
}

func liveTrouble(run *artifact.Run) error {
	answered := slices.ContainsFunc(run.Calls, func(call artifact.Call) bool { return call.Error == "" })
	switch {
	case run.Verdict == artifact.Pass:
		return nil
	case run.Status == artifact.BudgetExceeded:
		return fmt.Errorf("%s; raise --max-cost", run.Error)
	case run.Verdict == artifact.Fail && answered:
		return fmt.Errorf("the provider answered, but the practice task failed (%s): %s", run.Status, run.Failure())
	}
	return errors.New(run.Failure())
}
