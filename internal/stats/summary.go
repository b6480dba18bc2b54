package stats

import (
	"cmp"
	"slices"

	"errand/internal/artifact"
)

// Summary holds the figures of a run folder, in the order of its manifest.
type Summary struct {
	Tasks  []*Task  `json:"tasks"`
	Agents []*Agent `json:"agents"`
	Totals Totals   `json:"totals"`
	// Trend has a point for each matrix, ending with this one. It is empty when
	// the folder has no history.
	Trend []Point `json:"trend,omitempty"`
}

// Task is one row of the matrix.
type Task struct {
	ID    string   `json:"id"`
	Goal  string   `json:"goal"`
	Tags  []string `json:"tags,omitempty"`
	Cells []*Cell  `json:"cells"`
}

// Cell returns the task's cell for an agent, or nil.
func (t *Task) Cell(agent string) *Cell {
	for _, c := range t.Cells {
		if c.Agent == agent {
			return c
		}
	}
	return nil
}

// Tally counts verdicts.
type Tally struct {
	Pass       int `json:"pass"`
	Fail       int `json:"fail"`
	Unmeasured int `json:"unmeasured"`
}

// Total is the number of verdicts counted.
func (t Tally) Total() int { return t.Pass + t.Fail + t.Unmeasured }

func (t *Tally) count(v artifact.Verdict) {
	switch v {
	case artifact.Pass:
		t.Pass++
	case artifact.Fail:
		t.Fail++
	default:
		t.Unmeasured++
	}
}

// Totals sums up a matrix.
type Totals struct {
	Cells Tally `json:"cells"`
	// Runs counts the planned runs; Replays and Extras are on top of them.
	Runs    Tally `json:"runs"`
	Replays int   `json:"replays"`
	Extras  int   `json:"extras"`
	// Cost is everything that the matrix paid for.
	Cost Cost `json:"cost"`
	Apart
	// WallMs is the time for which any run was under way. The pause before a matrix
	// was resumed, or between merged ones, is no part of it.
	WallMs int64 `json:"wallMs"`
}

// Summarize computes the figures of a folder.
func Summarize(f *artifact.Folder) *Summary {
	runs := f.RunsByCell()
	s := &Summary{Tasks: []*Task{}, Agents: []*Agent{}}
	tasks, columns := map[string]*Task{}, map[string][]*Cell{}
	previous := lastVerdicts(f.History)
	var names []string
	var cells []*Cell
	for _, c := range f.Manifest.Cells {
		key := c.Key()
		cell := newCell(c, runs[key])
		cell.Previous = previous[key]
		if tasks[c.TaskID] == nil {
			tasks[c.TaskID] = &Task{ID: c.TaskID, Goal: c.Goal, Tags: c.Tags}
			s.Tasks = append(s.Tasks, tasks[c.TaskID])
		}
		if columns[c.Model] == nil {
			names = append(names, c.Model)
		}
		tasks[c.TaskID].Cells = append(tasks[c.TaskID].Cells, cell)
		columns[c.Model] = append(columns[c.Model], cell)
		cells = append(cells, cell)
	}
	k := usualK(cells)
	for _, name := range names {
		s.Agents = append(s.Agents, newAgent(name, columns[name], k))
	}
	s.Totals, s.Trend = newTotals(f, cells), trend(f)
	return s
}

func newTotals(f *artifact.Folder, cells []*Cell) Totals {
	m := f.Manifest
	t := Totals{Cost: CostOf(m.Usage), WallMs: wallMs(f.Runs)}
	for _, c := range cells {
		t.Cells.count(c.Verdict)
		if !c.Replayed {
			t.Runs.Pass += c.Rate.Passes
			t.Runs.Fail += c.Rate.Runs - c.Rate.Passes
			t.Runs.Unmeasured += c.PassK.Unmeasured
		}
	}
	var spend Spend
	for _, r := range f.Runs {
		spend.add(SpendOf(r))
		switch r.Role {
		case artifact.Replay:
			t.Replays++
		case artifact.Extra:
			t.Extras++
		}
	}
	// The manifest also knows of attempts that a resumed matrix replaced.
	spend.Own.Uncertain = max(spend.Own.Uncertain, m.Usage.Uncertain-spend.Judge.Uncertain)
	t.Apart = spend.Apart()
	return t
}

func wallMs(runs []*artifact.Run) (total int64) {
	var counted int64 // up to this time
	byStart := func(a, b *artifact.Run) int { return cmp.Compare(a.StartedAtMs, b.StartedAtMs) }
	for _, r := range slices.SortedFunc(slices.Values(runs), byStart) {
		total += max(r.FinishedAtMs-max(r.StartedAtMs, counted), 0)
		counted = max(counted, r.FinishedAtMs)
	}
	return total
}
