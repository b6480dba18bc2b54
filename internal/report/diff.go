package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"errand/internal/artifact"
	"errand/internal/gate"
	"errand/internal/stats"
	"errand/internal/words"
)

// diffView is a diff in words, as every format shows it.
type diffView struct {
	*gate.Diff
	Headline string    `json:"headline"`
	Rows     []diffRow `json:"cells"`
	// Notes concern the whole diff.
	Notes []string `json:"notes,omitempty"`
}

type diffRow struct {
	gate.CellDiff
	Evidence string `json:"evidence,omitempty"`
	// Causes say why runs did not pass: the top finding, then the failed assertion.
	Causes []string `json:"causes,omitempty"`
}

func newDiffView(d *gate.Diff, r *results) *diffView {
	cells := map[artifact.CellKey]*stats.Cell{}
	for _, task := range r.Tasks {
		for _, c := range task.Cells {
			cells[artifact.CellKey{TaskID: c.Task, Agent: c.Agent}] = c
		}
	}
	v := &diffView{Diff: d, Headline: diffHeadline(d), Rows: make([]diffRow, len(d.Cells)), Notes: diffNotes(d, r.folder)}
	for i, c := range d.Cells {
		v.Rows[i] = diffRow{CellDiff: c, Evidence: evidenceText(c)}
		if cell := cells[artifact.CellKey{TaskID: c.Task, Agent: c.Agent}]; cell != nil && (c.Verdict != artifact.Pass || c.Change == gate.Worse) {
			v.Rows[i].Causes = nonEmpty(r.cause(cell).Message, cell.Failure)
		}
	}
	return v
}

func diffHeadline(d *gate.Diff) string {
	switch n := d.Counts[gate.Regressed]; {
	case n > 0:
		return words.Count(n, "regression")
	case d.Verdict == artifact.Fail:
		return "a new cell is below its threshold"
	case d.Verdict == artifact.Unmeasured:
		return "incomplete, since cells are missing or undecided"
	default:
		return "no regression"
	}
}

func (v *diffView) countsText() string {
	var text string
	for _, change := range gate.Changes() {
		text += counted(v.Counts[change], string(change))
	}
	return cmp.Or(strings.TrimPrefix(text, ", "), "none")
}

func diffNotes(d *gate.Diff, f *artifact.Folder) (notes []string) {
	if f.Manifest.Stopped != "" {
		notes = append(notes, "The matrix stopped early: "+f.Manifest.Stopped)
	}
	for _, caveat := range f.Manifest.Caveats {
		notes = append(notes, "Caveat: "+caveat)
	}
	if d.Elsewhere > 0 {
		notes = append(notes, fmt.Sprintf("This is shard %d/%d, which lacks %d of the baseline's cells. Merge the shards to compare them all.",
			f.Manifest.Shard.Index, f.Manifest.Shard.Count, d.Elsewhere))
	}
	if d.StaleCalls > 0 {
		notes = append(notes, fmt.Sprintf("The threshold decides in place of %d of the gate's calls, which were made against another baseline.", d.StaleCalls))
	}
	for _, c := range d.Cells {
		if c.Before != nil && c.Before.Taskproof || c.Now != nil && c.Now.Taskproof {
			return append(notes, "Costs marked "+taskproofMark+" are taskproof's. They are metered differently, and not comparable with errand's.")
		}
	}
	return notes
}

// evidenceText says what the change rests on, and what else may explain it.
func evidenceText(c gate.CellDiff) string {
	var parts []string
	switch {
	case c.Change == gate.Removed:
		parts = append(parts, "in the baseline, but not in this matrix")
	case c.Change == gate.Replayed:
		parts = append(parts, "a saved trajectory passed, which is not a sample")
	case c.Gate != nil && c.Gate.Passes < c.Gate.Runs && c.Change != gate.Fixed && c.Change != gate.Better:
		parts = append(parts, callText(c.Gate))
	case c.P > 0 && c.Change != gate.Undecided:
		parts = append(parts, chanceText(c.P))
	}
	switch failing := c.Now != nil && !c.Now.Passed && c.Change != gate.Undecided; {
	case failing && c.Before != nil && !c.Before.Passed:
		parts = append(parts, "below its threshold, as in the baseline")
	case failing && c.Gate == nil:
		parts = append(parts, fmt.Sprintf("below its threshold of %d in %d", c.Now.Required, c.Now.K))
	}
	if c.Unmeasured > 0 {
		parts = append(parts, fmt.Sprintf("%d of its runs unmeasured", c.Unmeasured))
	}
	if len(c.Changed) > 0 {
		parts = append(parts, "the "+strings.Join(c.Changed, " and ")+" changed")
	}
	return strings.Join(parts, "; ")
}

func callText(g *artifact.Gate) string {
	seen := fmt.Sprintf("%d of %d passed, extra trials included", g.Passes, g.Runs)
	switch {
	case g.Call == artifact.Regressed && g.Ratio >= 1000:
		return "very strong evidence: " + seen + ", which is over 1000 times likelier after a regression"
	case g.Call == artifact.Regressed:
		return fmt.Sprintf("strong evidence: %s, which is %.0f times likelier after a regression", seen, g.Ratio)
	case g.Call == artifact.Inconclusive:
		return "inconclusive: " + seen + ", and no more could be measured"
	case g.Ratio > 1:
		return "too little evidence of a fall from this baseline: " + seen
	default:
		return "within noise: " + seen
	}
}

func chanceText(p float64) string {
	switch {
	case p < 0.001:
		return "very strong evidence (p < 0.001)"
	case p < 0.01:
		return fmt.Sprintf("strong evidence (p = %.3f)", p)
	case p < stats.Significance:
		return fmt.Sprintf("moderate evidence (p = %.3f)", p)
	default:
		return fmt.Sprintf("weak evidence: it may be chance (p = %.2f)", p)
	}
}

// beforeAndNow words one figure of both sides. A new cell has only one side.
func (r diffRow) beforeAndNow(figure func(*gate.Side) string) string {
	before, now := none, none
	if r.Now != nil {
		now = figure(r.Now)
	}
	if r.Before != nil {
		before = figure(r.Before)
	}
	if r.Before == nil || before == now {
		return now
	}
	return before + " → " + now
}

func (r diffRow) passesText() string {
	return r.beforeAndNow(func(s *gate.Side) string { return fmt.Sprintf("%d/%d", s.Passes, s.K) })
}

const taskproofMark = "†"

func (r diffRow) costText() string {
	text := r.beforeAndNow(func(s *gate.Side) string {
		switch {
		case s.CostPerRun == nil:
			return "unknown"
		case s.Taskproof:
			return s.CostPerRun.String() + taskproofMark
		default:
			return s.CostPerRun.String()
		}
	})
	if growth := r.costGrowth(); growth != 0 {
		text += fmt.Sprintf(" (%+.0f%%)", growth)
	}
	return text
}

// costGrowth is in whole percent, and zero where the costs cannot be compared.
func (r diffRow) costGrowth() float64 {
	if r.Before == nil || r.Now == nil || r.Before.CostPerRun == nil || r.Now.CostPerRun == nil ||
		r.Before.Taskproof != r.Now.Taskproof || *r.Before.CostPerRun == 0 {
		return 0
	}
	return math.Round(100 * (r.Now.CostPerRun.Dollars()/r.Before.CostPerRun.Dollars() - 1))
}

// stepsText compares means or, where one is unknown, the longest samples.
func (r diffRow) stepsText() string {
	if r.Before != nil && r.Before.MeanSteps == nil || r.Now != nil && r.Now.MeanSteps == nil {
		return r.beforeAndNow(func(s *gate.Side) string { return strconv.Itoa(s.MostSteps) }) + " (max)"
	}
	return r.beforeAndNow(func(s *gate.Side) string { return strconv.FormatFloat(math.Round(*s.MeanSteps*10)/10, 'f', -1, 64) })
}

// mark shows what the row means for the build.
func (r diffRow) mark() string { return verdictMark(r.Verdict) + " " + string(r.Change) }

// quiet reports whether the row needs no attention.
func (r diffRow) quiet() bool {
	const notableGrowth = 50
	return (r.Change == gate.Unchanged || r.Change == gate.Replayed) && len(r.Changed) == 0 && r.Unmeasured == 0 && r.costGrowth() < notableGrowth
}
