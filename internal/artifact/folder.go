package artifact

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Folder is a loaded run folder.
type Folder struct {
	Dir      string
	Manifest Manifest
	// Runs holds every run that could be read, replays and extra trials too, in
	// the order of the cells and then of the trials.
	Runs []*Run
	// Problems names the files that are missing or unreadable.
	Problems []string
	// History holds the manifests of earlier matrices, oldest first.
	History []Manifest
}

// Load reads a run folder, errand's or taskproof's, finished or not.
func Load(dir string) (*Folder, error) {
	f, err := loadMatrix(dir)
	if err != nil {
		return nil, err
	}
	f.loadHistory()
	return f, nil
}

// LoadManifest reads a folder's results. It opens the runs only when the
// manifest alone does not tell them.
func LoadManifest(dir string) (Manifest, error) {
	m, err := folderManifest(dir)
	if err != nil || !m.Running {
		return m, err
	}
	f, err := loadMatrix(dir)
	if err != nil {
		return Manifest{}, err
	}
	return f.Manifest, nil
}

func folderManifest(dir string) (Manifest, error) {
	m, err := ReadManifest(filepath.Join(dir, ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is not a run folder: %w", dir, err)
	}
	return m, err
}

// RunsByCell groups the runs, and keeps their order.
func (f *Folder) RunsByCell() map[CellKey][]*Run {
	byCell := map[CellKey][]*Run{}
	for _, r := range f.Runs {
		byCell[r.Key()] = append(byCell[r.Key()], r)
	}
	return byCell
}

// ReadMedia reads a file that a run names. It refuses any path, or link, that
// leads out of the folder.
func (f *Folder) ReadMedia(rel string) ([]byte, error) {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readFile(root.FS(), rel)
}

// WriteOutput writes a report or an export of the folder to a path that the user
// named. A link, a pipe or a device such as /dev/stdout is written to and not
// replaced, unless it came with the folder, which may be someone else's.
func (f *Folder) WriteOutput(path string, data []byte) error {
	if SameFile(path, filepath.Join(f.Dir, ManifestFile)) {
		return fmt.Errorf("%s is the run folder's own manifest; name another file", path)
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && !SameFile(filepath.Dir(path), f.Dir) {
		return os.WriteFile(path, data, 0o644)
	}
	return WriteFile(path, data)
}

func loadMatrix(dir string) (*Folder, error) {
	m, err := folderManifest(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	f := &Folder{Dir: dir, Manifest: m}
	byCell := f.loadRuns(root.FS())
	for i := range m.Cells {
		cell := &m.Cells[i]
		runs := byCell[cell.Key()]
		slices.SortFunc(runs, func(a, b *Run) int {
			return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Trial, b.Trial))
		})
		f.Runs = append(f.Runs, runs...)
		switch {
		case m.Running:
			*cell = Summarize(*cell, runs)
		case m.Version == taskproofVersion:
			cell.adoptTaskproofRuns(runs)
		}
	}
	if m.Running {
		f.Manifest.Stopped = "the matrix has not finished; `errand run --resume` completes it"
		f.total(root.FS())
	}
	return f, nil
}

// loadRuns reads the runs of the manifest's cells, and notes those that it cannot.
func (f *Folder) loadRuns(fsys fs.FS) map[CellKey][]*Run {
	type slot struct {
		cell  *Cell
		trial int
	}
	planned := map[string]slot{}
	for i := range f.Manifest.Cells {
		for trial, id := range f.Manifest.Cells[i].RunIDs {
			planned[id] = slot{&f.Manifest.Cells[i], trial}
		}
	}
	ids := runIDs(fsys, ".")
	for id := range planned {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	runs, errs := make([]*Run, len(ids)), make([]error, len(ids))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		group.Go(func() error {
			runs[i], errs[i] = readRun(fsys, ".", id)
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.

	byCell := map[CellKey][]*Run{}
	for i, r := range runs {
		s, isPlanned := planned[ids[i]]
		switch {
		case errors.Is(errs[i], fs.ErrNotExist):
			if isPlanned && s.cell.made(s.trial) {
				f.Problems = append(f.Problems, ids[i]+".json is missing")
			}
		case errs[i] != nil:
			f.Problems = append(f.Problems, fmt.Sprintf("%s.json: %v", ids[i], errs[i]))
		case isPlanned:
			r.TaskID, r.Agent, r.Trial, r.Goal = s.cell.TaskID, s.cell.Model, s.trial, cmp.Or(r.Goal, s.cell.Goal)
			fallthrough
		case r.Role != Sample:
			byCell[r.Key()] = append(byCell[r.Key()], r)
		}
	}
	return byCell
}

// made reports whether the manifest knows that this trial ran.
func (c *Cell) made(trial int) bool {
	return trial < len(c.Statuses) && c.Statuses[trial] != Aborted
}

// total adds up everything that was paid for in this folder.
func (f *Folder) total(fsys fs.FS) {
	var sum Usage
	for _, r := range f.Runs {
		sum.Add(r.Usage)
	}
	rounds, _ := fs.ReadDir(fsys, ReplacedDir) // There is none until a matrix is resumed.
	for _, round := range rounds {
		dir := path.Join(ReplacedDir, round.Name())
		for _, id := range runIDs(fsys, dir) {
			if r, err := readRun(fsys, dir, id); err == nil {
				sum.Add(r.Usage)
			}
		}
	}
	f.Manifest.Usage, f.Manifest.TotalCost = sum, sum.Cost
}

func (f *Folder) loadHistory() {
	entries, _ := os.ReadDir(filepath.Join(f.Dir, HistoryDir)) // There is none until a second matrix.
	for _, e := range entries {
		if !e.IsDir() {
			continue
		}
		m, err := LoadManifest(filepath.Join(f.Dir, HistoryDir, e.Name()))
		if err != nil {
			f.Problems = append(f.Problems, path.Join(HistoryDir, e.Name())+" cannot be read")
			continue
		}
		f.History = append(f.History, m)
	}
	slices.SortStableFunc(f.History, func(a, b Manifest) int { return cmp.Compare(a.GeneratedAtMs, b.GeneratedAtMs) })
}

// runIDs lists the runs that have a file or a folder in dir.
func runIDs(fsys fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(fsys, dir) // An unreadable folder shows as missing runs.
	var ids []string
	for _, e := range entries {
		if runEntry.MatchString(e.Name()) {
			ids = append(ids, strings.TrimSuffix(e.Name(), ".json"))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// readRun reads a run's record or, if it never ended, its journal.
func readRun(fsys fs.FS, dir, id string) (*Run, error) {
	r := new(Run)
	err := readJSON(fsys, path.Join(dir, id+".json"), r)
	r.RunID = id
	switch {
	case errors.Is(err, fs.ErrNotExist):
		journal, err := readFile(fsys, path.Join(dir, id, journalFile))
		if err != nil {
			return nil, err
		}
		return ParseJournal(journal)
	case err != nil:
		return nil, err
	case r.SchemaVersion == taskproofVersion:
		r.adoptTaskproof()
	case r.SchemaVersion != Version:
		return nil, fmt.Errorf("unknown artifactSchemaVersion %q", r.SchemaVersion)
	}
	for i := range r.Steps {
		r.Steps[i].upgrade()
	}
	return r, nil
}
