// Package merge joins run folders into the one that a single machine would have written.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"errand/internal/artifact"
)

// Merger is a merge that has been checked, and not yet written.
type Merger struct {
	// Missing names the shards that no folder holds. It is empty if there are none.
	Missing string
	// Problems names the files of the folders that cannot be read.
	Problems []string

	out      string
	folders  []*artifact.Folder
	manifest artifact.Manifest
	moves    map[*artifact.Folder][]move
}

// move is a run with the place that it takes in the merged folder.
type move struct {
	run   *artifact.Run
	id    string
	trial int
}

// part is a cell as one folder has it.
type part struct {
	cell   artifact.Cell
	runs   []*artifact.Run
	folder *artifact.Folder
}

// New loads the folders and works out their merge. It writes nothing.
func New(dirs []string, out string) (*Merger, error) {
	m := &Merger{out: out, moves: map[*artifact.Folder][]move{}}
	for _, dir := range dirs {
		f, err := artifact.Load(dir)
		if err != nil {
			return nil, err
		}
		if within(out, dir) {
			return nil, fmt.Errorf("--out %s would write to %s, which is being merged; choose another folder", out, dir)
		}
		m.folders = append(m.folders, f)
		for _, problem := range f.Problems {
			m.Problems = append(m.Problems, dir+": "+problem)
		}
	}
	shards, err := gatherShards(m.folders)
	if err != nil {
		return nil, err
	}
	m.Missing = shards.missing()

	var parts []part
	for _, f := range m.folders {
		switch {
		case f.Manifest.Shard == nil:
			parts = append(parts, partsOf(f)...)
		case f == shards[0]:
			parts = append(parts, shards.parts()...)
		}
	}
	m.sumUp()
	if len(shards) == len(m.folders) || len(m.folders) == 1 {
		m.manifest.Plan = m.folders[0].Manifest.Plan
	}
	m.manifest.Caveats = caveats(m.folders, parts)
	return m, m.layOut(parts)
}

// within reports whether path is dir or lies in it, whatever links lead there.
func within(path, dir string) bool {
	path, err := filepath.Abs(path)
	for err == nil {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if artifact.SameFile(path, dir) {
			return true
		}
		if filepath.Dir(path) == path {
			break
		}
		path = filepath.Dir(path)
	}
	return false
}

func partsOf(f *artifact.Folder) []part {
	runs := f.RunsByCell()
	parts := make([]part, len(f.Manifest.Cells))
	for i, c := range f.Manifest.Cells {
		parts[i] = part{c, runs[c.Key()], f}
	}
	return parts
}

// sumUp fills in all of the manifest but its cells.
func (m *Merger) sumUp() {
	sum := &m.manifest
	sum.Version, sum.Cells = m.folders[0].Manifest.Version, []artifact.Cell{}
	var stopped []string
	if m.Missing != "" {
		stopped = append(stopped, m.Missing)
	}
	for _, f := range m.folders {
		in := f.Manifest
		if !in.FromTaskproof() {
			sum.Version = artifact.Version
		}
		sum.Usage.Add(in.Usage)
		sum.Today, sum.ErrandVersion = cmp.Or(sum.Today, in.Today), cmp.Or(sum.ErrandVersion, in.ErrandVersion)
		sum.GeneratedAtMs = max(sum.GeneratedAtMs, in.GeneratedAtMs)
		if in.StartedAtMs != 0 {
			sum.StartedAtMs = min(cmp.Or(sum.StartedAtMs, in.StartedAtMs), in.StartedAtMs)
		}
		if in.Stopped != "" {
			stopped = append(stopped, f.Dir+": "+in.Stopped)
		}
	}
	sum.TotalCost, sum.Stopped = sum.Usage.Cost, strings.Join(stopped, "; ")
}

// layOut orders the cells as a plan does, task by task, and gives each run its place.
func (m *Merger) layOut(parts []part) error {
	rank := map[string]int{}
	byCell := map[artifact.CellKey][]part{}
	var keys []artifact.CellKey
	for _, p := range parts {
		key := p.cell.Key()
		if byCell[key] == nil {
			keys = append(keys, key)
		}
		byCell[key] = append(byCell[key], p)
		rank[key.TaskID] = cmp.Or(rank[key.TaskID], len(keys))
	}
	slices.SortStableFunc(keys, func(a, b artifact.CellKey) int { return cmp.Compare(rank[a.TaskID], rank[b.TaskID]) })

	for position, key := range keys {
		cell, err := m.join(byCell[key])
		if err != nil {
			return err
		}
		cell.Position = position
		m.manifest.Cells = append(m.manifest.Cells, cell)
	}
	return m.checkIDs()
}

func (m *Merger) checkIDs() error {
	holders := map[string]string{}
	for _, f := range m.folders {
		for _, mv := range m.moves[f] {
			if err := artifact.CheckRunID(mv.run.RunID); err != nil {
				return fmt.Errorf("%s: %w", f.Dir, err)
			}
			if other, taken := holders[mv.id]; taken {
				return fmt.Errorf("%s and %s both have a run called %s, in different cells", other, f.Dir, mv.id)
			}
			holders[mv.id] = f.Dir
		}
	}
	return nil
}

// Write writes the merged folder. A matrix that is there already moves under history.
func (m *Merger) Write(ctx context.Context) (*artifact.Folder, error) {
	store, err := artifact.Open(m.out)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if err := store.Archive(); err != nil {
		return nil, err
	}
	// A merge that is cut short then reads as unfinished.
	if err := store.Begin(m.manifest); err != nil {
		return nil, err
	}
	for _, f := range m.folders {
		if err := m.adopt(ctx, store, f); err != nil {
			return nil, fmt.Errorf("cannot take the runs of %s: %w", f.Dir, err)
		}
	}
	m.folders, m.moves = nil, nil // The runs are about to be loaded again.
	if err := artifact.WriteJSON(filepath.Join(m.out, artifact.ManifestFile), m.manifest); err != nil {
		return nil, err
	}
	return artifact.Load(m.out)
}

func (m *Merger) adopt(ctx context.Context, store *artifact.Store, f *artifact.Folder) error {
	from, err := artifact.OpenSource(f.Dir)
	if err != nil {
		return err
	}
	defer from.Close()
	for _, mv := range m.moves[f] {
		if err := errors.Join(ctx.Err(), store.Adopt(from, mv.run, mv.id, mv.trial)); err != nil {
			return err
		}
	}
	return store.AdoptReplaced(from)
}
