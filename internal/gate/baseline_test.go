package gate

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

// runs makes a task's runs from letters: p passes, f fails, u is unmeasured, x is a
// failed extra trial and r a replay. Each has two steps and costs ten cents.
func runs(task, letters string) (made []*artifact.Run) {
	for _, letter := range letters {
		b := runtest.New(task, "agent").Clicks("Cart", "Pay").Cost(0.1).With(func(r *artifact.Run) {
			r.Fingerprint = artifact.Fingerprint{Task: task, Model: "model-1"}
			r.Role = map[rune]artifact.Role{'x': artifact.Extra, 'r': artifact.Replay}[letter]
		})
		switch letter {
		case 'p', 'r':
			made = append(made, b.Pass())
		case 'u':
			made = append(made, b.Break("the provider is down"))
		default:
			made = append(made, b.Fail())
		}
	}
	return made
}

// matrix makes the folder of a day from cells such as "buy:ppf".
func matrix(day int64, cells string) *artifact.Folder {
	var batches [][]*artifact.Run
	for cell := range strings.FieldsSeq(cells) {
		task, letters, _ := strings.Cut(cell, ":")
		batches = append(batches, runs(task, letters))
	}
	f := runtest.Folder(batches...)
	f.Manifest.StartedAtMs += day * 86_400_000
	for _, r := range f.Runs {
		r.StartedAtMs = f.Manifest.StartedAtMs + 50
	}
	for i := range f.Manifest.Cells {
		f.Manifest.Cells[i].Fingerprint.Task = f.Manifest.Cells[i].TaskID
	}
	return f
}

// save saves a matrix over a baseline, and reads the result back from disk.
func save(t *testing.T, b *Baseline, f *artifact.Folder, add bool) (*Baseline, string) {
	t.Helper()
	next, notes, err := b.Save(f, add)
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err == nil {
		err = next.Write(path)
	}
	if err == nil {
		next, err = Load(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return next, fmt.Sprint(notes)
}

func counts(b *Baseline) string {
	var all []string
	for _, e := range b.sorted() {
		all = append(all, fmt.Sprintf("%s:%d/%d", e.TaskID, e.PassK.Passes, e.PassK.K))
	}
	return strings.Join(all, " ")
}

func TestSave(t *testing.T) {
	const first = "a:ppppf b:ppp"
	newModel, shard := matrix(2, "a:pp"), matrix(2, "a:ppppp")
	newModel.Manifest.Cells[0].Fingerprint.Model = "model-2"
	shard.Manifest.Shard = &artifact.Shard{Index: 1, Count: 2}
	for _, c := range []struct {
		name       string
		folder     *artifact.Folder
		add        bool
		want, note string
	}{
		{"replaces", matrix(2, "a:ppp b:ppp"), false, "a:3/3 b:3/3", "its 5 runs were replaced by 3"},
		{"drops what is gone", matrix(2, "b:ppp"), false, "b:3/3", "dropped"},
		{"keeps other shards", shard, false, "a:5/5 b:3/3", "[]"},
		{"leaves extra trials out", matrix(2, "a:ppppp b:pffxxx"), false, "a:5/5 b:1/3", "below its threshold"},
		{"keeps a replayed cell", matrix(2, "a:r b:ppf"), false, "a:4/5 b:2/3", "a replay is not a sample"},
		{"keeps an undecided cell", matrix(2, "a:pfu b:ppf c:uuu"), false, "a:4/5 b:2/3", "left out"},
		{"keeps the fuller record", matrix(2, "a:pppuu b:ppf"), false, "a:4/5 b:2/3", "2 of its 5 runs were not measured"},
		{"saves what was measured", matrix(2, "c:ppu"), true, "a:4/5 b:3/3 c:2/2", "2 of its 3 runs"},
		{"pools", matrix(2, "a:pfuxx b:r"), true, "a:5/7 b:3/3", "a replay"},
		{"pools a matrix once", matrix(1, first), true, "a:4/5 b:3/3", "not added again"},
		{"pools equal fingerprints only", newModel, true, "a:2/2 b:3/3", "the model changed"},
	} {
		old, _ := save(t, new(Baseline), matrix(1, first), false)
		if b, notes := save(t, old, c.folder, c.add); counts(b) != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%s: %s with the notes %s; want %s and %q", c.name, counts(b), notes, c.want, c.note)
		}
	}
	old, _ := save(t, new(Baseline), matrix(1, first), false)
	if _, _, err := old.Save(matrix(2, "a:r b:uuu"), false); err == nil {
		t.Error("a matrix with no sample was saved")
	}
}

func TestRunsUnderOtherRulesAreNotPooled(t *testing.T) {
	b := new(Baseline)
	for day, c := range []struct {
		timeoutMs int64
		want      string
	}{{0, "a:2/2"}, {1000, "a:4/4"}, {1000, "a:6/6"}, {2000, "a:2/2"}} {
		f := matrix(int64(day), "a:pp")
		f.Manifest.Cells[0].Rules.TimeoutMs = c.timeoutMs
		if b, _ = save(t, b, f, true); counts(b) != c.want {
			t.Errorf("day %d: %s, want %s", day, counts(b), c.want)
		}
	}
}

func TestPooledFiguresArePerSample(t *testing.T) {
	b := new(Baseline)
	for _, day := range []int64{1, 2, 1, 2} {
		b, _ = save(t, b, matrix(day, "a:ppux"), true)
	}
	side := sideOf(b.sorted()[0])
	if side.K != 4 || *side.CostPerRun != money.FromDollars(0.1) || *side.MeanSteps != 2 {
		t.Errorf("%d runs at %s with %v steps", side.K, side.CostPerRun, *side.MeanSteps)
	}
}

func TestACopiedManifestIsNotPooledWithItself(t *testing.T) {
	f, path := matrix(1, "a:ppf"), filepath.Join(t.TempDir(), "baseline.json")
	must.OK(t, artifact.WriteJSON(path, f.Manifest))
	b := must.Get(Load(path))
	if b, notes := save(t, b, f, true); counts(b) != "a:2/3" {
		t.Errorf("%s, with the notes %s", counts(b), notes)
	}
}

func TestTheFileDoesNotDependOnTheOrderOfCells(t *testing.T) {
	var files [][]byte
	for _, cells := range []string{"a:ppf b:ppp", "b:ppp a:ppf"} {
		b, _ := save(t, new(Baseline), matrix(1, cells), false)
		path := filepath.Join(t.TempDir(), "baseline.json")
		must.OK(t, b.Write(path))
		data, _ := os.ReadFile(path)
		files = append(files, data)
	}
	if len(files[0]) == 0 || !bytes.Equal(files[0], files[1]) {
		t.Errorf("the files differ:\n%s\n%s", files[0], files[1])
	}
}

func load(t *testing.T, content string) (*Baseline, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.json")
	must.OK(t, artifact.WriteFile(path, []byte(content)))
	return Load(path)
}

func TestTaskproofsBaselineIsMarkedAndNeverPooled(t *testing.T) {
	b, err := load(t, "\uFEFF"+`{"manifestVersion": "0.1", "cells": [{"taskId": "a", "model": "agent",
		"passK": {"k": 3, "passes": 3, "required": 2, "passed": true}, "costUsd": 1.5, "stepCount": 17}]}`)
	if err != nil {
		t.Fatal(err)
	}
	b, _ = save(t, b, matrix(1, "b:ppp"), true)
	c := b.Diff(matrix(2, "a:pff b:ppp")).Cells[0]
	if c.Change != Regressed || !c.Before.Taskproof || c.Now.Taskproof || *c.Before.CostPerRun != money.Dollar/2 ||
		c.Before.MeanSteps != nil || !slices.Equal(c.Changed, []string{"harness"}) {
		t.Errorf("%+v from %+v", c, c.Before)
	}
	if b, _ = save(t, b, matrix(2, "a:ppf"), true); counts(b) != "a:2/3 b:3/3" {
		t.Errorf("pooled with taskproof's runs: %s", counts(b))
	}
}

func TestBadBaselinesAreRefused(t *testing.T) {
	const head = `{"manifestVersion": "errand-1", `
	for content, want := range map[string]string{
		"":                                     "not valid JSON",
		"{\n<<<<<<< HEAD\n":                    "line 2",
		`{"name": "shop"}`:                     "no manifestVersion",
		head + `"running": true, "cells": []}`: "had not finished",
		head + `"cells": [{"taskId": "a", "model": "m", "passK": {"k": 3, "passes": 4}}]}`:       "4 passes",
		head + `"cells": [{"taskId": "a", "model": "m", "passK": {"k": 3}, "totalSteps": "9"}]}`: "totalSteps",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "baseline.json") {
			t.Errorf("%q gives %v, want the file's name and %q", content, err, want)
		}
	}
}
