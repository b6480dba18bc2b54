package artifact

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"errand/internal/money"
	"errand/internal/testkit/must"
)

const cent = money.Dollar / 100

func planned(k, required int) Cell {
	c := Cell{TaskID: "buy", Model: "chat:gpt-6", PassK: PassK{K: k, Required: required}}
	for trial := range k {
		c.RunIDs = append(c.RunIDs, RunID(c.TaskID, c.Model, Sample, trial))
	}
	return c
}

func trial(n int, v Verdict, cost money.USD) *Run {
	return &Run{
		SchemaVersion: Version, RunID: RunID("buy", "chat:gpt-6", Sample, n), TaskID: "buy", Agent: "chat:gpt-6", Trial: n,
		Status: Completed, Verdict: v, Usage: Usage{Cost: cost},
	}
}

func begin(t *testing.T, dir string, cell Cell) *Store {
	t.Helper()
	s := must.Get(Open(dir))
	t.Cleanup(func() { s.Close() })
	must.OK(t, s.Archive())
	must.OK(t, s.Begin(Manifest{Cells: []Cell{Summarize(cell, nil)}}))
	return s
}

func TestCellFailsOnlyWhenUnmeasuredRunsCouldNotSaveIt(t *testing.T) {
	for _, c := range []struct {
		runs []Verdict
		want Verdict
	}{
		{[]Verdict{Pass, Pass, Unmeasured}, Pass},
		{[]Verdict{Pass, Fail, Unmeasured}, Unmeasured},
		{[]Verdict{Fail, Fail, Unmeasured}, Fail},
		{[]Verdict{Pass}, Unmeasured},
	} {
		var runs []*Run
		for i, v := range c.runs {
			runs = append(runs, trial(i, v, cent))
		}
		if got := Summarize(planned(3, 2), runs); got.Verdict != c.want || got.Cost != cent*money.USD(len(runs)) {
			t.Errorf("%v: got %s at %s, want %s", c.runs, got.Verdict, got.Cost, c.want)
		}
	}
}

func TestRunIDsOfDifferentAgentsDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, agent := range []string{"chat:a/b", "chat:a-b", "chat-a-b", "Chat-a-b", "../..", strings.Repeat("x", 300)} {
		id := RunID("t", agent, Sample, 0)
		if seen[strings.ToLower(id)] || !filepath.IsLocal(id) || !runEntry.MatchString(id) || len(id) > 100 {
			t.Errorf("%q gives %q", agent, id)
		}
		seen[strings.ToLower(id)] = true
	}
}

func TestMoneyOfAnUnendedRunStaysCounted(t *testing.T) {
	dir := t.TempDir()
	s := begin(t, dir, planned(2, 1))
	must.OK(t, s.Draft(trial(0, Pass, 0)).Commit(trial(0, Pass, 5*cent)))
	cut := s.Draft(trial(1, "", 0))
	must.OK(t, cut.Journal(Spend{Call: 1, Reserved: 30 * cent}))
	must.OK(t, cut.Journal(Spend{Call: 1, Settled: &Usage{Cost: 2 * cent}}))
	must.OK(t, cut.Journal(Spend{Call: 2, Reserved: 40 * cent}))
	must.Get(cut.journal.WriteString(`{"call":2,"sett`))

	f := must.Get(Load(dir))
	if want := (Usage{Cost: 7 * cent, Uncertain: 40 * cent}); f.Manifest.Usage != want {
		t.Errorf("usage %+v, want %+v", f.Manifest.Usage, want)
	}
	if diff := cmp.Diff([]Verdict{Pass, Unmeasured}, f.Manifest.Cells[0].Verdicts); diff != "" || f.Manifest.Stopped == "" {
		t.Errorf("stopped %q, verdicts: %s", f.Manifest.Stopped, diff)
	}

	must.OK(t, s.SetAside([]string{f.Runs[1].RunID}))
	must.OK(t, s.Draft(trial(1, "", 0)).Commit(trial(1, Fail, cent)))
	m := must.Get(s.Finish(func(*Folder) {})).Manifest
	if m.TotalCost != 8*cent || m.Usage.Uncertain != 40*cent || m.Cells[0].Cost != 6*cent || m.Stopped != "" {
		t.Errorf("after resuming: %+v", m)
	}
}

func TestSecondMatrixKeepsTheFirstAndTheUsersFiles(t *testing.T) {
	dir := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(dir, "notes.json"), nil, 0o644))
	for _, verdict := range []Verdict{Fail, Pass, Pass} {
		s := begin(t, dir, planned(1, 1))
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "another errand") {
			t.Errorf("a second writer got %v", err)
		}
		run := trial(0, verdict, cent)
		draft := s.Draft(run)
		run.FinalScreenshot = draft.Picture([]byte(verdict))
		must.OK(t, draft.Commit(run))
		must.Get(s.Finish(func(*Folder) {}))
		must.OK(t, s.Close())
	}
	f := must.Get(Load(dir))
	if len(f.History) != 2 || f.History[0].Cells[0].Verdict != Fail || f.Manifest.TotalCost != cent || !exists(filepath.Join(dir, "notes.json")) {
		t.Fatalf("got %+v", f)
	}
	first := must.Get(Load(must.Get(filepath.Glob(filepath.Join(dir, HistoryDir, "*")))[0]))
	if got := must.Get(first.ReadMedia(first.Runs[0].FinalScreenshot)); string(got) != string(Fail) {
		t.Errorf("the first matrix's picture is %q", got)
	}
}

const taskproofManifest = `{"manifestVersion": "0.1", "generatedAtMs": 1, "totalCostUsd": 0.30000000000000004, "cells": [
  {"taskId": "buy", "goal": "Café", "model": "browser-use", "passK": {"k": 2, "passes": 1, "required": 2, "passed": false},
   "costUsd": 0.3, "statuses": ["completed", "max_steps"], "runIds": ["buy__browser-use__run0__7", "buy__browser-use__run1__8"], "stepCount": 4}]}`

func TestTaskproofFolderLoadsWithARunMissing(t *testing.T) {
	dir := t.TempDir()
	must.OK(t, WriteFile(filepath.Join(dir, ManifestFile), []byte(taskproofManifest)))
	must.OK(t, WriteFile(filepath.Join(dir, "buy__browser-use__run0__7.json"), []byte(`{"artifactSchemaVersion": "0.1", "model": "claude-opus-4-8",
	  "status": "completed", "assertions": [{"type": "url", "ok": true}], "steps": [{"index": 0, "actions": [
	  {"type": "left_click", "raw": {"coordinate": [1, 2]}, "outcome": "ok", "screenshotPath": "C:\\out\\buy__browser-use__run0__7\\step-0.png"}]}]}`)))

	f := must.Get(Load(dir))
	run := f.Runs[0]
	if run.Agent != "browser-use" || run.Verdict != Pass || run.Steps[0].Actions[0].Screenshot != "buy__browser-use__run0__7/step-0.png" {
		t.Errorf("run: %+v", run)
	}
	if cell := f.Manifest.Cells[0]; cell.Verdict != Fail || cell.Usage.Cost != 30*cent || len(f.Problems) != 1 {
		t.Errorf("cell %+v, problems %q", cell, f.Problems)
	}
}

func TestManifestAsPeopleSaveIt(t *testing.T) {
	read := func(content string) (Manifest, error) {
		path := filepath.Join(t.TempDir(), "baseline.json")
		must.OK(t, WriteFile(path, []byte(content)))
		return ReadManifest(path)
	}
	want := must.Get(read(taskproofManifest))
	utf16 := must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(taskproofManifest))
	for _, saved := range []string{"\ufeff" + taskproofManifest, strings.ReplaceAll(taskproofManifest, "\n", "\r\n"), utf16} {
		if diff := cmp.Diff(want, must.Get(read(saved))); diff != "" {
			t.Error(diff)
		}
	}
	for content, cause := range map[string]string{
		"{\n<<<<<<< HEAD":                 "line 2: not valid JSON",
		`{"cells": []}`:                   "no manifestVersion",
		`{"manifestVersion": "errand-9"}`: "upgrade errand",
		strings.Replace(taskproofManifest, `"k": 2`, `"k": "2"`, 1):         "line 2: cells.passK.k",
		strings.Replace(taskproofManifest, `"passes": 1`, `"passes": 3`, 1): "cannot have 3 passes",
	} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	if _, err := Load(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder gives %v", err)
	}
}

func TestReadMediaStaysInTheFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private.jpg")
	must.OK(t, WriteFile(outside, []byte("private")))
	f := &Folder{Dir: t.TempDir()}
	must.OK(t, os.Symlink(outside, filepath.Join(f.Dir, "link.jpg")))
	for _, path := range []string{outside, must.Get(filepath.Rel(f.Dir, outside)), "link.jpg", "."} {
		if data, err := f.ReadMedia(path); err == nil {
			t.Errorf("%s gave %q", path, data)
		}
	}
}
