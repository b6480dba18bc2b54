package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"text/tabwriter"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/report"
	"errand/internal/runner"
)

// preflight finds what would stop runs, before any starts, and readies the agents.
func (s *study) preflight(ctx context.Context) error {
	if err := s.problems(); err != nil {
		return err
	}
	if s.replays != nil {
		if err := s.replays.saveAdopted(); err != nil {
			return err
		}
	}
	for _, selector := range slices.Sorted(maps.Keys(s.agents)) {
		a := s.agents[selector]
		if err := s.prepare(ctx, selector, a); err != nil {
			return err
		}
		if model := a.Info().Model; model != (meter.Model{}) && !s.meter.Priced(model) {
			s.env.say("%s has no known price: its runs are shown as unpriced, and the budget cannot limit them.", model)
		}
	}
	return nil
}

// problems reports every missing key, price and secret at once.
func (s *study) problems() error {
	var found []error
	seen := map[string]bool{}
	for _, cell := range s.plan.Cells {
		for _, err := range s.cellProblems(cell) {
			if err != nil && !seen[err.Error()] {
				seen[err.Error()], found = true, append(found, err)
			}
		}
	}
	if _, err := s.findBrowser(); err != nil {
		found = append(found, err)
	}
	return errors.Join(found...)
}

func (s *study) cellProblems(cell *runner.Cell) []error {
	secrets, err := runner.Secrets(cell.Task, s.env.Environ)
	_, noState := runner.SavedState(cell.Task)
	found := []error{err, noState}
	if s.replays != nil && s.replays.Agent(cell) != nil {
		return found // It needs a model only if its replay fails.
	}

	a := s.agents[cell.Agent]
	info := a.Info()
	if _, driver := a.(agent.Driver); driver && !info.KeepsSecrets && !secrets.Empty() {
		found = append(found, fmt.Errorf("agent %q drives the browser by itself, so errand cannot keep the secrets of task %s from it", cell.Agent, cell.Task.ID))
	}
	capped := s.flags.budget > 0 || cell.Rules.MaxCost > 0
	if err := s.usable(info.Model, capped); err != nil {
		found = append(found, fmt.Errorf("agent %q: %w", cell.Agent, err))
	}
	if cell.Rules.Judge != "" {
		model, err := s.judgeModel()
		if err == nil {
			err = s.usable(model, capped)
		}
		if err != nil {
			found = append(found, fmt.Errorf("the judge (--no-judge skips it): %w", err))
		}
	}
	return found
}

func (s *study) usable(model meter.Model, capped bool) error {
	if model == (meter.Model{}) {
		return nil
	}
	err := s.meter.Ready(model.Provider)
	if err != nil && model.Provider == meter.TypeSafe {
		err = fmt.Errorf("%w, nor is OPENROUTER_API_KEY; either will do", err)
	}
	if capped && !s.meter.Priced(model) {
		err = errors.Join(err, fmt.Errorf("%s has no known price, so a cost cap cannot hold; give its price under prices: in errand.yaml, or set no cap", model))
	}
	return err
}

// describe prints the plan and the most that it can cost.
func (s *study) describe() error {
	table := tabwriter.NewWriter(s.env.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TASK\tAGENT\tRUNS\tNEEDED\tMAX STEPS\tMOST PER RUN\tENTRY")
	var most money.USD
	unbounded := false
	for _, cell := range s.plan.Cells {
		each, text := s.ceiling(cell)
		unbounded = unbounded || each < 0
		for range cell.K {
			most = min(s.budget, most+max(0, each))
		}
		if s.gate != nil && each > 0 {
			most = s.budget // Extra trials may use what is left.
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\t%s\n", cell.Task.ID, cell.Column, cell.K, cell.Required, cell.Task.MaxSteps, text, report.Plain(cell.Record().EntryURL))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	s.env.print("\n%s.\nThe most that this can cost is %s.", s.headline(), most)
	if unbounded {
		s.env.print("That leaves out the unpriced and unmetered agents, which no cap can limit.")
	}
	if s.flags.fleet.temporal != "" {
		s.env.say("\nThe workers were not asked whether they have the keys and secrets.")
	} else if err := errors.Join(s.problems(), s.resumable()); err != nil {
		s.env.say("\nA real run would not start:\n%v", err)
	}
	return nil
}

// resumable returns why --resume would be refused.
func (s *study) resumable() error {
	if !s.flags.resume {
		return nil
	}
	earlier, err := artifact.Load(s.flags.out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		_, _, err = s.plan.Kept(earlier, s.fingerprints())
	}
	return err
}

// ceiling is the most that one run of a cell can cost, or -1 if nothing bounds it.
func (s *study) ceiling(cell *runner.Cell) (money.USD, string) {
	info := s.agents[cell.Agent].Info()
	modelless := info.Model == meter.Model{}
	switch limit := cell.Rules.MaxCost; {
	case modelless && info.External:
		return -1, "unmetered"
	case modelless && cell.Rules.Judge == "":
		return 0, "$0"
	case !modelless && !s.meter.Priced(info.Model):
		return -1, "unpriced"
	case limit == 0 || limit > s.budget:
		return s.budget, "the budget"
	default:
		return limit, limit.String()
	}
}
