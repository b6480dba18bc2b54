package runner

import (
	"cmp"
	"fmt"

	"errand/internal/artifact"
)

// Kept sorts the runs of an earlier matrix into those that stand and those to be
// made again. It refuses a plan that would measure something else, or that drops
// runs: resuming may only add tasks, agents and trials, and change rules that no
// measured run depended on. agents holds the fingerprints of those agents that are
// known here, by selector.
func (p *Plan) Kept(earlier *artifact.Folder, agents map[string]artifact.Fingerprint) (kept []*artifact.Run, redo []string, err error) {
	if earlier.Manifest.FromTaskproof() {
		return nil, nil, fmt.Errorf("cannot resume %s: taskproof wrote it", earlier.Dir)
	}
	planned := make(map[artifact.CellKey]artifact.Cell, len(p.Cells))
	for _, c := range p.Cells {
		record := c.Record()
		record.Fingerprint.Agent, record.Fingerprint.Prompt = agents[c.Agent].Agent, agents[c.Agent].Prompt
		planned[c.Key()] = record
	}
	runs := earlier.RunsByCell()
	for _, before := range earlier.Manifest.Cells {
		change := changed(before, planned)
		for _, r := range runs[before.Key()] {
			change = cmp.Or(change, ruleChanged(r, before.Rules, planned[before.Key()].Rules))
		}
		if change != "" {
			return nil, nil, fmt.Errorf("cannot resume %s: %s with %s %s; repeat the command that began it, or leave out --resume to start afresh",
				earlier.Dir, before.TaskID, before.Model, change)
		}
	}
	for _, r := range earlier.Runs {
		if r.Verdict == artifact.Unmeasured {
			redo = append(redo, r.RunID)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, redo, nil
}

func changed(before artifact.Cell, planned map[artifact.CellKey]artifact.Cell) string {
	now, ok := planned[before.Key()]
	switch {
	case !ok:
		return "is not in this matrix"
	case now.Fingerprint.Task != before.Fingerprint.Task:
		return "was run before the task changed"
	case before.Fingerprint.Agent != "" && now.Fingerprint.Agent != "" &&
		(now.Fingerprint.Agent != before.Fingerprint.Agent || now.Fingerprint.Prompt != before.Fingerprint.Prompt):
		return "was run before the agent changed"
	case now.EntryURL != before.EntryURL:
		return "was run on " + before.EntryURL
	case now.PassK.K < before.PassK.K:
		return fmt.Sprintf("had %d runs", before.PassK.K)
	}
	return ""
}

// ruleChanged names a change of rules under which the run could have ended otherwise.
// Making only such runs again would give them a second chance that no other run has.
func ruleChanged(r *artifact.Run, before, now artifact.Rules) string {
	judged := r.Judge != nil
	switch {
	case r.Verdict == artifact.Unmeasured:
	case judged && now.Judge == "":
		return "was graded by the judge, which --no-judge would skip"
	case !judged && now.Judge != "" && r.Verdict == artifact.Pass && r.Role != artifact.Replay:
		return "was run with --no-judge"
	case before == artifact.Rules{}: // They were not recorded.
	case judged && now.Judge != before.Judge:
		return "was run with judgeModel " + before.Judge
	case now.TimeoutMs != before.TimeoutMs && r.Status == artifact.Timeout,
		now.TimeoutMs < before.TimeoutMs && r.FinishedAtMs-r.StartedAtMs-r.Time.WaitMs > now.TimeoutMs:
		return fmt.Sprintf("was run with --timeout %g", float64(before.TimeoutMs)/1000)
	// A call needs room for its worst case, so what a run spent does not show that it fits a lower cap.
	case now.MaxCost != 0 && before.MaxCost == 0 && len(r.Calls) > 0:
		return "was run without --max-cost"
	case now.MaxCost != before.MaxCost && r.Status == artifact.BudgetExceeded,
		now.MaxCost != 0 && now.MaxCost < before.MaxCost && len(r.Calls) > 0:
		return "was run with a cost cap of " + before.MaxCost.String()
	}
	return ""
}
