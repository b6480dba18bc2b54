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

// doctorCap is enough for a few steps of a large model's computer use.
const doctorCap = 20 * money.Dollar / 100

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
		Args:    cobra.NoArgs,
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
				f.maxCost = cmp.Or(f.maxCost, doctorCap)
				f.fillFrom(new(task.Project))
			}
			if f.models = c.selected(cmd.Context(), f.models, m); live && len(f.models) > 0 {
				c.check("live runs", "finished", c.live(cmd.Context(), f))
			}
			if c.failed {
				return exit{code: exitFailed}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.models, "models", nil, "the agents to check, as a `LIST` with commas (default: those in errand.yaml)")
	flags.BoolVar(&live, "live", false, "also run one tiny task with each agent; this spends money")
	flags.Var(dollarsFlag(&f.maxCost), "max-cost", "with --live, the most that each run may cost (default 0.20)")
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

// selected checks each agent, and returns those that are ready.
func (c *checkup) selected(ctx context.Context, models []string, m *meter.Meter) (ready []string) {
	names, _ := selectors(models) // None is fine here.
	for _, selector := range names {
		agents, err := c.agents([]string{selector}, m)
		detail := "ready"
		if err == nil {
			detail, err = c.readiness(ctx, selector, agents[selector], m)
		}
		if c.check(selector, detail, err) {
			ready = append(ready, selector)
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

func (c *checkup) live(ctx context.Context, f matrixFlags) error {
	site, err := demo.Start(demo.Options{})
	if err != nil {
		return err
	}
	defer site.Close()
	tasks, err := c.practice(site.URL)
	if err != nil {
		return err
	}
	if f.out, err = c.scratch(); err != nil {
		return err
	}
	s, err := c.newStudy(f, tasks)
	if err != nil {
		return err
	}
	folder, err := s.run(ctx)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	for _, run := range folder.Runs {
		c.check(run.Agent, fmt.Sprintf("passed the practice task in %s, for %s", words.Count(len(run.Steps), "step"), run.Usage.CostText()), liveTrouble(run))
	}
	return nil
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
