package gate

import (
	"cmp"
	"slices"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/stats"
)

// Change is what became of a cell since the baseline.
type Change string

// The changes.
const (
	Regressed Change = "regressed" // by the gate's call, or else by a fall that is clear or crosses its threshold
	Undecided Change = "undecided"
	Removed   Change = "removed" // in the baseline, and not in the matrix
	Worse     Change = "worse"   // any other fall
	Fixed     Change = "fixed"
	Better    Change = "better"
	Added     Change = "added"
	Replayed  Change = "replayed"
	Unchanged Change = "unchanged"
)

// Changes lists the changes, the most pressing first.
func Changes() []Change {
	return []Change{Regressed, Undecided, Removed, Worse, Fixed, Better, Added, Replayed, Unchanged}
}

// Diff compares a matrix with a baseline.
type Diff struct {
	// Verdict is Fail if any cell's is, and otherwise Unmeasured if any cell's is.
	Verdict artifact.Verdict `json:"verdict"`
	Counts  map[Change]int   `json:"counts"`
	// Cells has the most pressing first.
	Cells []CellDiff `json:"cells"`
	// Elsewhere counts the baseline's cells that a shard leaves to the others.
	Elsewhere int `json:"otherShardsCells,omitempty"`
	// StaleCalls counts the gate's calls that were made against another baseline.
	// The threshold decides those cells.
	StaleCalls int `json:"staleCalls,omitempty"`
}

// CellDiff compares one cell.
type CellDiff struct {
	Task   string `json:"task"`
	Agent  string `json:"agent"`
	Change Change `json:"change"`
	// Verdict is Fail for a regression or a new cell below its threshold, and
	// Unmeasured for a cell that is undecided or removed.
	Verdict artifact.Verdict `json:"verdict"`
	// Before and Now are nil where there is no sample.
	Before *Side `json:"before,omitempty"`
	Now    *Side `json:"now,omitempty"`
	// Unmeasured counts the planned runs that gave no sample.
	Unmeasured int            `json:"unmeasured,omitempty"`
	Gate       *artifact.Gate `json:"gate,omitempty"`
	// P is the two-sided p-value of the difference in rates, where there is one.
	P float64 `json:"p,omitempty"`
	// Changed names what differs apart from the site: task, model, harness, browser.
	Changed []string `json:"changed,omitempty"`
}

// Side holds the figures of a cell's samples.
type Side struct {
	artifact.PassK
	// CostPerRun is nil when some of it is unknown.
	CostPerRun *money.USD `json:"costPerRunUsd,omitempty"`
	// Taskproof marks a cost that taskproof metered, which is not comparable with errand's.
	Taskproof bool `json:"taskproof,omitempty"`
	// MeanSteps is nil when only the longest sample is known.
	MeanSteps *float64 `json:"meanSteps,omitempty"`
	MostSteps int      `json:"mostSteps"`
}

func sideOf(e Entry) *Side {
	if e.PassK.K == 0 {
		return nil
	}
	s := &Side{PassK: e.PassK, Taskproof: e.fromTaskproof(), MostSteps: e.StepCount}
	if !e.CostUnknown {
		s.CostPerRun = new(e.Cost / money.USD(s.K))
	}
	if e.TotalSteps > 0 || e.StepCount == 0 {
		s.MeanSteps = new(float64(e.TotalSteps) / float64(s.K))
	}
	return s
}

// Diff compares a matrix with the baseline.
func (b *Baseline) Diff(f *artifact.Folder) *Diff {
	d := &Diff{Verdict: artifact.Pass, Counts: map[Change]int{}, Cells: []CellDiff{}}
	fresh := entriesOf(f)
	for _, cell := range f.Manifest.Cells {
		old := b.entries[cell.Key()]
		// A call depends on nothing in a baseline but these two counts.
		if g := cell.Gate; g != nil && (g.BaselinePasses != old.PassK.Passes || g.BaselineRuns != old.PassK.K || old.PassK.K == 0) {
			cell.Gate = nil
			d.StaleCalls++
		}
		d.Cells = append(d.Cells, compare(old, fresh[cell.Key()], cell))
	}
	for _, e := range b.absent(f.Manifest) {
		if shard := f.Manifest.Shard; shard != nil && shard.Count > 1 {
			d.Elsewhere++
		} else {
			d.Cells = append(d.Cells, CellDiff{Task: e.TaskID, Agent: e.Model, Change: Removed, Verdict: artifact.Unmeasured, Before: sideOf(e)})
		}
	}

	verdicts, order := []artifact.Verdict{artifact.Fail, artifact.Unmeasured, artifact.Pass}, Changes()
	slices.SortStableFunc(d.Cells, func(x, y CellDiff) int {
		return cmp.Or(slices.Index(verdicts, x.Verdict)-slices.Index(verdicts, y.Verdict), slices.Index(order, x.Change)-slices.Index(order, y.Change))
	})
	for _, c := range d.Cells {
		d.Counts[c.Change]++
	}
	if len(d.Cells) > 0 {
		d.Verdict = d.Cells[0].Verdict
	}
	return d
}

func compare(old, now Entry, cell artifact.Cell) CellDiff {
	c := CellDiff{
		Task: cell.TaskID, Agent: cell.Model, Verdict: artifact.Pass,
		Before: sideOf(old), Now: sideOf(now), Unmeasured: cell.PassK.Unmeasured, Gate: cell.Gate,
	}
	trend := 0
	switch {
	case c.Before != nil && c.Now != nil:
		c.Changed = changes(old, now)
		if trend = now.PassK.Passes*old.PassK.K - old.PassK.Passes*now.PassK.K; trend != 0 {
			c.P = stats.Differ(stats.NewRate(old.PassK.Passes, old.PassK.K), stats.NewRate(now.PassK.Passes, now.PassK.K))
		}
	case c.Before != nil && !old.fromTaskproof() && old.Fingerprint.Task != cell.Fingerprint.Task:
		c.Changed = []string{"task"}
	}

	// The counts decide, so that a manifest with no verdict cannot read as clean.
	if !cell.Replayed {
		cell.Verdict = cell.PassK.Verdict()
	}
	switch outcome := cell.Outcome(); {
	case cell.Replayed:
		c.Change = Replayed
	case c.Gate == nil && trend < 0 && c.P < stats.Significance:
		c.Change, c.Verdict = Regressed, artifact.Fail
	case outcome == artifact.Unmeasured || c.Now == nil:
		c.Change, c.Verdict = Undecided, artifact.Unmeasured
	case c.Before == nil:
		c.Change, c.Verdict = Added, outcome
	case outcome == artifact.Fail && (c.Before.Passed || c.Gate != nil):
		c.Change, c.Verdict = Regressed, artifact.Fail
	case !c.Before.Passed && cell.Verdict == artifact.Pass && trend > 0:
		c.Change = Fixed
	case trend > 0:
		c.Change = Better
	case trend < 0 && c.Gate == nil:
		c.Change = Worse
	default:
		c.Change = Unchanged
	}
	return c
}
