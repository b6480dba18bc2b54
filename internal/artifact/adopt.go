package artifact

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Source is another run folder, from which a store takes runs. Nothing outside it
// is read, and nothing in it is written.
type Source struct{ root *os.Root }

// OpenSource opens a run folder.
func OpenSource(dir string) (Source, error) {
	root, err := os.OpenRoot(dir)
	return Source{root}, err
}

// Close releases the folder.
func (from Source) Close() error { return from.root.Close() }

// Adopt takes a loaded run of another folder, under the given id and trial.
func (s *Store) Adopt(from Source, r *Run, id string, trial int) error {
	if err := errors.Join(CheckRunID(r.RunID), CheckRunID(id)); err != nil {
		return err
	}
	// The journal stays behind: what it tells is in r.
	err := from.eachFile(r.RunID, func(rel string) error {
		if rel == journalFile {
			return nil
		}
		return from.link(path.Join(r.RunID, rel), filepath.Join(s.dir, id, rel))
	})
	if err != nil {
		return err
	}
	record := r.RunID + ".json"
	if info, err := from.root.Lstat(record); err == nil && info.Mode().IsRegular() && id == r.RunID {
		return from.link(record, filepath.Join(s.dir, record))
	}
	r.rename(id, trial)
	return s.write(id+".json", r)
}

// AdoptReplaced takes the attempts that resuming replaced in another folder.
func (s *Store) AdoptReplaced(from Source) error {
	rounds := map[string]string{}
	return from.eachFile(ReplacedDir, func(rel string) error {
		round, name, nested := strings.Cut(rel, "/")
		if !nested {
			return nil
		}
		if rounds[round] == "" {
			rounds[round] = s.nextRound()
		}
		return from.link(path.Join(ReplacedDir, rel), filepath.Join(rounds[round], name))
	})
}

func (r *Run) rename(id string, trial int) {
	move := func(p *string) {
		if rest, ok := strings.CutPrefix(*p, r.RunID+"/"); ok {
			*p = id + "/" + rest
		}
	}
	move(&r.FinalScreenshot)
	for i := range r.Steps {
		move(&r.Steps[i].Screenshot)
		for j := range r.Steps[i].Actions {
			move(&r.Steps[i].Actions[j].Screenshot)
		}
	}
	for i := range r.Recording {
		move(&r.Recording[i].Path)
	}
	for i := range r.Downloads {
		move(&r.Downloads[i].Path)
	}
	r.RunID, r.Trial = id, trial
}

// eachFile visits the regular files under dir, if there is such a folder, by their
// paths within it. It follows no link.
func (from Source) eachFile(dir string, visit func(rel string) error) error {
	if info, err := from.root.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	return fs.WalkDir(from.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return visit(strings.TrimPrefix(name, dir+"/"))
	})
}

// link makes dest a hard link to a file, or else a copy of it.
func (from Source) link(name, dest string) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	// What lies there may be a link to the same file, and must not be written through.
	if err := os.Remove(dest); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if os.Link(filepath.Join(from.root.Name(), name), dest) == nil {
		return nil
	}
	in, err := from.root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(dest)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
