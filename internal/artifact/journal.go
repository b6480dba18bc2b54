package artifact

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"errand/internal/money"
)

// Spend is a line of a run's journal: a reservation for one attempt at a call,
// or its settlement.
type Spend struct {
	Call     int       `json:"call"`
	Reserved money.USD `json:"reservedUsd"`
	Settled  *Usage    `json:"settled,omitempty"`
}

// Draft is a run under way. It holds the run's pictures, and a journal from
// which Load counts the money if the run never ends. It is safe for concurrent use.
type Draft struct {
	store  *Store
	id     string
	header []byte

	mu       sync.Mutex
	journal  *os.File
	pictures map[string]bool
}

// Draft starts a run's files. The run must have its identity filled in.
func (s *Store) Draft(r *Run) *Draft {
	return &Draft{store: s, id: r.RunID, header: EmptyJournal(r), pictures: map[string]bool{}}
}

// EmptyJournal returns the journal of a run that has begun and reserved nothing.
func EmptyJournal(r *Run) []byte {
	header, _ := json.Marshal(r) // A run that has just begun is plain data.
	return header
}

// Dir is the run's own folder. It exists once something is written to it.
func (d *Draft) Dir() string { return filepath.Join(d.store.dir, d.id) }

// Journal makes an entry durable. A call must not be paid for if it fails.
func (d *Draft) Journal(entry Spend) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.journal == nil {
		if d.journal, err = d.create(journalFile); err != nil {
			return d.store.failed(err)
		}
		line = bytes.Join([][]byte{d.header, line}, []byte("\n"))
	}
	_, err = d.journal.Write(append(line, '\n'))
	return d.store.failed(err)
}

// Picture stores an image once, and returns its path for the record. It returns
// "" if the disk refuses it: a lost picture does not spoil a measurement.
func (d *Draft) Picture(data []byte) string {
	name := Digest(data) + ".jpg"
	if bytes.HasPrefix(data, []byte("\x89PNG")) {
		name = Digest(data) + ".png"
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.pictures[name] {
		f, err := d.create(name)
		if err == nil {
			_, err = f.Write(data)
			err = errors.Join(err, f.Close())
		}
		if d.store.failed(err) != nil {
			return ""
		}
		d.pictures[name] = true
	}
	return d.id + "/" + name
}

// Read returns a picture by the path that Picture gave.
func (d *Draft) Read(path string) ([]byte, error) {
	return (&Folder{Dir: d.store.dir}).ReadMedia(path)
}

// Commit writes the finished run, which replaces its journal.
func (d *Draft) Commit(r *Run) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.store.write(d.id+".json", r)
	if d.journal == nil {
		return err
	}
	if err = errors.Join(err, d.journal.Close()); err != nil {
		return err
	}
	return os.Remove(d.journal.Name())
}

func (d *Draft) create(name string) (*os.File, error) {
	if err := os.MkdirAll(d.Dir(), 0o755); err != nil {
		return nil, err
	}
	return os.Create(filepath.Join(d.Dir(), name))
}

// ParseJournal gives the record of a run that never ended. Its first line is the
// run as it began. What was reserved and never settled is uncertain.
func ParseJournal(data []byte) (*Run, error) {
	lines := json.NewDecoder(bytes.NewReader(data))
	r := new(Run)
	if lines.Decode(r) != nil {
		return nil, fs.ErrNotExist // Cut off before the first reservation, so nothing was paid.
	}
	r.Status, r.Verdict, r.Error = Aborted, Unmeasured, "errand stopped before this run ended"
	r.FinishedAtMs = r.StartedAtMs

	open := map[int]money.USD{}
	for {
		var entry Spend
		if lines.Decode(&entry) != nil {
			break // The end, or a last line that was cut off.
		}
		if entry.Settled == nil {
			open[entry.Call] += entry.Reserved
			continue
		}
		delete(open, entry.Call)
		r.Usage.Add(*entry.Settled)
	}
	for _, reserved := range open {
		r.Usage.Uncertain += reserved
	}
	return r, nil
}
