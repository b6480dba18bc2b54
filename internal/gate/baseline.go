package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"errand/internal/artifact"
	"errand/internal/money"
)

// Baseline holds the samples that later matrices are compared with. The zero
// value is an empty one.
type Baseline struct {
	atMs    int64
	entries map[artifact.CellKey]Entry
}

// file is a baseline on disk.
type file struct {
	Version       string    `json:"manifestVersion"`
	GeneratedAtMs int64     `json:"generatedAtMs"`
	TotalCost     money.USD `json:"totalCostUsd"`
	Cells         []Entry   `json:"cells"`
}

// Load reads a baseline, or a finished matrix's manifest, errand's or taskproof's.
func Load(path string) (*Baseline, error) {
	m, err := artifact.ReadManifest(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no baseline at %w; `errand baseline save` writes one", err)
	case err != nil:
		return nil, fmt.Errorf("the baseline %w", err)
	case m.Running:
		return nil, fmt.Errorf("the baseline %s is the plan of a matrix that had not finished, and holds no results", path)
	}
	b := &Baseline{atMs: m.GeneratedAtMs, entries: entriesOf(&artifact.Folder{Manifest: m})}

	// A saved baseline has a few fields that a manifest lacks.
	var saved file
	if err := artifact.ReadJSON(path, &saved); err != nil {
		return nil, fmt.Errorf("the baseline %w", err)
	}
	for _, cell := range saved.Cells {
		if e, sampled := b.entries[cell.Key()]; sampled && len(cell.Sources) > 0 {
			e.Sources, e.TotalSteps, e.CostUnknown = cell.Sources, cell.TotalSteps, cell.CostUnknown
			b.entries[e.Key()] = e
		}
	}
	return b, nil
}

// Len is the number of cells.
func (b *Baseline) Len() int { return len(b.entries) }

// Write replaces the file atomically. Equal baselines give equal bytes.
func (b *Baseline) Write(path string) error {
	f := file{Version: artifact.Version, GeneratedAtMs: b.atMs, Cells: b.sorted()}
	for _, e := range f.Cells {
		f.TotalCost += e.Cost
	}
	return artifact.WriteJSON(path, f)
}

func (b *Baseline) sorted() []Entry {
	return slices.SortedFunc(maps.Values(b.entries), func(x, y Entry) int {
		return cmp.Or(cmp.Compare(x.TaskID, y.TaskID), cmp.Compare(x.Model, y.Model))
	})
}

// absent returns the entries whose cells a matrix does not have.
func (b *Baseline) absent(m artifact.Manifest) []Entry {
	present := make(map[artifact.CellKey]bool, len(m.Cells))
	for _, c := range m.Cells {
		present[c.Key()] = true
	}
	return slices.DeleteFunc(b.sorted(), func(e Entry) bool { return present[e.Key()] })
}
