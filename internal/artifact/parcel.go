package artifact

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Pack moves a finished run, with its pictures and downloads, out of the folder
// and into a zip file.
func (s *Store) Pack(id string) ([]byte, error) {
	from, err := OpenSource(s.dir)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	var parcel bytes.Buffer
	w := zip.NewWriter(&parcel)
	add := func(name string) error {
		data, err := from.root.ReadFile(name)
		if err != nil {
			return err
		}
		file, err := w.CreateHeader(&zip.FileHeader{Name: name}) // Most of it is pictures, so it is not compressed.
		if err == nil {
			_, err = file.Write(data)
		}
		return err
	}
	err = from.eachFile(id, func(rel string) error { return add(path.Join(id, rel)) })
	if err = errors.Join(err, add(id+".json"), w.Close()); err != nil {
		return nil, err
	}
	return parcel.Bytes(), errors.Join(from.root.RemoveAll(id), from.root.Remove(id+".json"))
}

// Unpack puts the run that Pack gave into the folder. The record is written last,
// so a run that is there is whole.
func (s *Store) Unpack(id string, parcel []byte) (*Run, error) {
	if err := CheckRunID(id); err != nil {
		return nil, err
	}
	files, err := zip.NewReader(bytes.NewReader(parcel), int64(len(parcel)))
	if err != nil {
		return nil, err
	}
	r, err := readRun(files, ".", id)
	if err != nil {
		return nil, err
	}
	if media, err := fs.Sub(files, id); err == nil && len(files.File) > 1 {
		dir := filepath.Join(s.dir, id)
		if err := s.failed(errors.Join(os.RemoveAll(dir), os.CopyFS(dir, media))); err != nil {
			return nil, err
		}
	}
	return r, s.write(id+".json", r)
}

// Has reports whether the folder holds the run's record.
func (s *Store) Has(id string) bool { return exists(filepath.Join(s.dir, id+".json")) }

// Journal returns a run's journal so far, to be kept where it outlives this machine.
func (s *Store) Journal(id string) ([]byte, error) {
	return os.ReadFile(filepath.Join(s.dir, id, journalFile))
}
