package stats

import (
	"slices"

	"errand/internal/artifact"
)

// Point is one matrix in a trend. It covers only the cells that the newest
// matrix has too, so that dropping a hard task does not read as progress.
type Point struct {
	AtMs   int64        `json:"atMs"`
	Agents []AgentPoint `json:"agents"`
}

// AgentPoint is how one agent did in one matrix.
type AgentPoint struct {
	Name  string `json:"name"`
	Tasks int    `json:"tasks"`
	Rate  Rate   `json:"rate"`
	// CostPerRun includes the judge and unmeasured runs, which a manifest does not keep apart.
	CostPerRun Cost `json:"costPerRun"`
}

func trend(f *artifact.Folder) []Point {
	current := map[artifact.CellKey]bool{}
	for _, c := range f.Manifest.Cells {
		current[c.Key()] = true
	}
	var points []Point
	for _, m := range append(slices.Clip(f.History), f.Manifest) {
		if p := newPoint(m, current); len(p.Agents) > 0 {
			points = append(points, p)
		}
	}
	if len(points) < 2 {
		return nil
	}
	return points
}

func newPoint(m artifact.Manifest, current map[artifact.CellKey]bool) Point {
	type sum struct {
		tasks, passes, runs int
		usage               artifact.Usage
	}
	sums := map[string]*sum{}
	var names []string
	for _, c := range m.Cells {
		rate := rateOf(c)
		if !current[c.Key()] || rate.Runs == 0 {
			continue
		}
		if sums[c.Model] == nil {
			sums[c.Model], names = &sum{}, append(names, c.Model)
		}
		s := sums[c.Model]
		s.tasks, s.passes, s.runs = s.tasks+1, s.passes+rate.Passes, s.runs+rate.Runs
		s.usage.Add(c.Usage)
	}
	p := Point{AtMs: m.GeneratedAtMs}
	for _, name := range names {
		s := sums[name]
		p.Agents = append(p.Agents, AgentPoint{name, s.tasks, NewRate(s.passes, s.runs), share(s.usage, s.runs)})
	}
	return p
}

func lastVerdicts(history []artifact.Manifest) map[artifact.CellKey]artifact.Verdict {
	last := map[artifact.CellKey]artifact.Verdict{}
	for _, m := range history {
		for _, c := range m.Cells {
			last[c.Key()] = c.Outcome()
		}
	}
	return last
}
