package report

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// part is data that the page unpacks only when a view needs it: a run's trace,
// a comparison or an export.
type part struct {
	name string
	// Data is gzipped. Snapshots repeat themselves, and would outweigh the pictures.
	Data []byte `json:"data"`
	// Pictures maps each path in a trace to a URL, or to "#" and the id of an
	// embedded picture. A path that is absent has no picture in the report.
	Pictures map[string]string `json:"pictures,omitempty"`

	line timeline
}

// pack makes the parts. Those of the runs come first, in the folder's order.
func (r *results) pack() ([]*part, error) {
	var parts []*part
	var writers []func(io.Writer) error
	add := func(p *part, write func(io.Writer) error) { parts, writers = append(parts, p), append(writers, write) }
	asJSON := func(value func() any) func(io.Writer) error {
		return func(w io.Writer) error { return json.NewEncoder(w).Encode(value()) }
	}
	for _, run := range r.folder.Runs {
		p := &part{name: "run:" + run.RunID, line: newTimeline(run), Pictures: map[string]string{}}
		add(p, asJSON(func() any { return newTraceView(run, p.line, r.diagnosis.Runs[run]) }))
	}
	for i, a := range r.Agents {
		for j, b := range r.Agents[i+1:] {
			add(&part{name: fmt.Sprintf("compare:%d:%d", i, i+1+j)}, asJSON(func() any { return newComparisonView(r.Compare(a.Name, b.Name)) }))
		}
	}
	add(&part{name: "export:json"}, r.writeJSON)
	add(&part{name: "export:csv"}, r.writeCSV)

	zips := sync.Pool{New: func() any { return gzip.NewWriter(nil) }} // Each holds about a megabyte.
	return parts, forEach(len(parts), func(i int) error {
		var packed bytes.Buffer
		zip := zips.Get().(*gzip.Writer)
		defer zips.Put(zip)
		zip.Reset(&packed)
		if err := errors.Join(writers[i](zip), zip.Close()); err != nil {
			return fmt.Errorf("%s: %w", parts[i].name, err)
		}
		parts[i].Data = packed.Bytes()
		return nil
	})
}

// size is at least what the part takes up in a single file.
func (p *part) size() int {
	const markup, reference = 100, 30
	size := markup + len(p.name) + base64.StdEncoding.EncodedLen(len(p.Data))
	seen := map[string]bool{}
	for _, s := range p.line.shots {
		if s.Still && !seen[s.Path] {
			seen[s.Path] = true
			size += len(s.Path) + reference
		}
	}
	return size
}

// forEach does n jobs on all processors, and starts none after one has failed.
func forEach(n int, work func(job int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for job := 0; job < n && failed.Err() == nil; job++ {
		group.Go(func() error { return work(job) })
	}
	return group.Wait()
}
