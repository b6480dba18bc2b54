package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = ".lock"
	// The reserve is disk space that is given back when a record does not fit, so
	// that runs already paid for are kept when the disk fills.
	reserveFile = ".reserve"
	reserveSize = 4 << 20
)

// Store writes a run folder. One process holds it at a time.
type Store struct {
	dir  string
	lock *flock.Flock
	err  atomic.Pointer[error]
}

// Open creates the folder if need be, and locks it.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot create the run folder: %w", err)
	}
	s := &Store{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another errand is writing to %s; wait for it, or choose another folder with --out", dir)
	}
	if err := os.WriteFile(filepath.Join(dir, reserveFile), make([]byte, reserveSize), 0o644); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot write to %s: %w", dir, err), s.Close())
	}
	return s, nil
}

// Dir is the folder's path.
func (s *Store) Dir() string { return s.dir }

// Close unlocks the folder.
func (s *Store) Close() error {
	s.releaseReserve()
	return s.lock.Close()
}

// Err returns the first error met in writing. No run should start after one.
func (s *Store) Err() error {
	if err := s.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Archive moves the folder's matrix, if it has one, under history. It leaves
// alone whatever errand did not write.
func (s *Store) Archive() error {
	info, err := os.Stat(filepath.Join(s.dir, ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// The manifest moves last. A move that was cut short is then taken up again,
	// into the same folder.
	stamp := filepath.Join(s.dir, HistoryDir, info.ModTime().UTC().Format("2006-01-02T15-04-05"))
	dest := stamp
	for n := 2; exists(filepath.Join(dest, ManifestFile)); n++ {
		dest = stamp + "-" + strconv.Itoa(n)
	}
	names := []string{ReplacedDir, VideoDir, ReportFile, ReportMediaDir(ReportFile)}
	for _, id := range runIDs(os.DirFS(s.dir), ".") {
		names = append(names, id, id+".json")
	}
	return s.move(dest, append(names, ManifestFile))
}

// SetAside moves runs out of the way of their next attempt. What they cost stays
// in the folder's total.
func (s *Store) SetAside(ids []string) error {
	var names []string
	for _, id := range ids {
		// The record moves before the pictures, so a cut leaves it counted once.
		names = append(names, id+".json", id)
	}
	if len(names) == 0 {
		return nil
	}
	return s.move(s.nextRound(), names)
}

// Begin writes the plan, so that the folder loads whatever happens next.
func (s *Store) Begin(m Manifest) error {
	m.Version, m.Running, m.GeneratedAtMs = Version, true, time.Now().UnixMilli()
	return s.write(ManifestFile, m)
}

// Finish sums up the runs on disk, lets amend add to the result, and writes the
// final manifest. It returns the folder also when that write fails.
func (s *Store) Finish(amend func(*Folder)) (*Folder, error) {
	s.releaseReserve()
	f, err := Load(s.dir)
	if err != nil {
		return nil, err
	}
	f.Manifest.Running, f.Manifest.Stopped, f.Manifest.GeneratedAtMs = false, "", time.Now().UnixMilli()
	amend(f)
	return f, s.write(ManifestFile, f.Manifest)
}

func (s *Store) write(name string, v any) error {
	path := filepath.Join(s.dir, name)
	if s.failed(WriteJSON(path, v)) == nil {
		return nil
	}
	s.releaseReserve()
	return WriteJSON(path, v)
}

func (s *Store) failed(err error) error {
	if err != nil {
		s.err.CompareAndSwap(nil, &err)
	}
	return err
}

func (s *Store) releaseReserve() {
	_ = os.Remove(filepath.Join(s.dir, reserveFile)) // It may be gone already.
}

func (s *Store) move(dest string, names []string) error {
	if err := os.MkdirAll(dest, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		err := os.Rename(filepath.Join(s.dir, name), filepath.Join(dest, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// nextRound names the first folder under replaced that is free.
func (s *Store) nextRound() string {
	for n := 1; ; n++ {
		if dest := filepath.Join(s.dir, ReplacedDir, fmt.Sprint(n)); !exists(dest) {
			return dest
		}
	}
}
