package merge_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/artifact"
	"errand/internal/merge"
	"errand/internal/money"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

// passes is a cell's runs at a cent each, begun at a time of their own.
func passes(n int, task, agent string, atMs int64) []*artifact.Run {
	return runtest.Times(n, runtest.New(task, agent).Cost(0.01).With(func(r *artifact.Run) {
		r.StartedAtMs, r.Fingerprint = atMs, artifact.Fingerprint{Task: task, Agent: agent, Browser: "1"}
	}).Pass())
}

// write puts runs on disk, each with a picture that holds its start.
func write(t *testing.T, amend func(*artifact.Manifest), batches ...[]*artifact.Run) string {
	f, dir := runtest.Folder(batches...), t.TempDir()
	store := must.Get(artifact.Open(dir))
	defer store.Close()
	for _, r := range f.Runs {
		draft := store.Draft(r)
		r.FinalScreenshot = draft.Picture([]byte{byte(r.StartedAtMs)})
		must.OK(t, draft.Commit(r))
	}
	if amend != nil {
		amend(&f.Manifest)
	}
	must.OK(t, artifact.WriteJSON(filepath.Join(dir, artifact.ManifestFile), f.Manifest))
	return dir
}

func merged(t *testing.T, dirs ...string) *artifact.Folder {
	t.Helper()
	m, err := merge.New(dirs, t.TempDir())
	must.OK(t, err)
	return must.Get(m.Write(t.Context()))
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return nil
	})
	return files
}

func TestAnAddedAgentTakesItsPlaceInEachTask(t *testing.T) {
	monday := write(t, func(m *artifact.Manifest) { m.Today = "2026-01-05" }, passes(1, "a", "x", 1), passes(1, "b", "x", 1))
	tuesday := write(t, func(m *artifact.Manifest) {
		m.Today, m.Cells[0].Fingerprint.Task, m.Cells[1].Fingerprint.Browser = "2026-01-06", "edited", "2"
	}, passes(1, "b", "y", 2), passes(1, "a", "y", 2))

	m := merged(t, monday, tuesday).Manifest
	var order []string
	for _, c := range m.Cells {
		order = append(order, c.TaskID+c.Model)
	}
	if !slices.Equal(order, []string{"ax", "ay", "bx", "by"}) || m.TotalCost != money.FromDollars(0.04) {
		t.Errorf("cells %q for %s", order, m.TotalCost)
	}
	if diff := cmp.Diff([]string{
		"the folders differ in the browser: 1, 2",
		"the folders differ in the task's definition: b",
		"the folders were run on different days: 2026-01-05, 2026-01-06",
	}, m.Caveats); diff != "" {
		t.Error(diff)
	}
}

func TestTheSameCellPoolsItsTrials(t *testing.T) {
	first, second := write(t, nil, passes(2, "a", "x", 1)), write(t, nil, passes(1, "a", "x", 2))
	before := contents(second)
	f := merged(t, first, second)
	if got := f.Manifest.Cells[0].PassK; got != (artifact.PassK{K: 3, Passes: 3, Required: 3, Passed: true}) || len(f.Problems) > 0 {
		t.Errorf("%+v with problems %q", got, f.Problems)
	}
	last := f.Runs[2]
	if picture := must.Get(f.ReadMedia(last.FinalScreenshot)); last.RunID != "a__x__run2" || !strings.HasPrefix(last.FinalScreenshot, last.RunID) || picture[0] != 2 {
		t.Errorf("%s shows %s, which holds %v", last.RunID, last.FinalScreenshot, picture)
	}
	if diff := cmp.Diff(before, contents(second)); diff != "" {
		t.Errorf("an input changed: %s", diff)
	}
	kept := f.Runs[0].FinalScreenshot
	if !os.SameFile(must.Get(os.Stat(filepath.Join(first, kept))), must.Get(os.Stat(filepath.Join(f.Dir, kept)))) {
		t.Error("a picture was copied where it could be linked")
	}
}

func TestRefusals(t *testing.T) {
	shard := func(index, count int, plan, task string) string {
		return write(t, func(m *artifact.Manifest) {
			m.Plan, m.Shard = plan, &artifact.Shard{Index: index, Count: count}
		}, passes(1, task, "x", 1))
	}
	other := func(amend func(*artifact.Cell)) string {
		return write(t, func(m *artifact.Manifest) { amend(&m.Cells[0]) }, passes(1, "a", "x", 2))
	}
	plain := write(t, nil, passes(1, "a", "x", 1))
	for cause, dirs := range map[string][]string{
		"shard 1/2 is repeated":         {shard(1, 2, "p", "a"), shard(1, 2, "p", "a")},
		"one of 2 shards, but":          {shard(1, 2, "p", "a"), shard(2, 3, "p", "b")},
		"shards of different plans":     {shard(1, 2, "p", "a"), shard(2, 2, "q", "b")},
		"there cannot be a shard 3/2":   {shard(3, 2, "p", "a")},
		"would count twice":             {plain, plain},
		"differ in the agent's setting": {plain, other(func(c *artifact.Cell) { c.Fingerprint.Agent = "tuned" })},
		"a baseline or a replay":        {plain, other(func(c *artifact.Cell) { c.Gate = &artifact.Gate{Call: artifact.Regressed} })},
		"has no fingerprint":            {plain, other(func(c *artifact.Cell) { c.Fingerprint = artifact.Fingerprint{} })},
		"is not a run folder":           {plain, t.TempDir()},
	} {
		if _, err := merge.New(dirs, t.TempDir()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}

	alias := filepath.Join(t.TempDir(), "alias")
	if os.Symlink(plain, alias) != nil {
		alias = plain // Windows may not allow links.
	}
	for _, out := range []string{plain, alias, filepath.Join(alias, "new", "deeper")} {
		if _, err := merge.New([]string{plain}, out); err == nil || !strings.Contains(err.Error(), "is being merged") {
			t.Errorf("--out %s gave %v", out, err)
		}
	}
}

func TestNothingOutsideTheInputsIsTaken(t *testing.T) {
	dir, outside := write(t, nil, passes(2, "a", "x", 1)), t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o600))
	must.OK(t, os.RemoveAll(filepath.Join(dir, "a__x__run1")))
	if os.Symlink(filepath.Join(outside, "private"), filepath.Join(dir, "a__x__run0", "link.jpg")) != nil {
		t.Skip("this system does not allow links")
	}
	must.OK(t, os.Symlink(outside, filepath.Join(dir, "a__x__run1")))
	must.OK(t, os.Symlink(outside, filepath.Join(dir, artifact.ReplacedDir)))
	for name, content := range contents(merged(t, dir).Dir) {
		if content == "private" {
			t.Errorf("%s came from outside", name)
		}
	}
}

func TestUnfinishedAndReplacedRunsKeepTheirCost(t *testing.T) {
	resumed := func(task string) string {
		dir := write(t, func(m *artifact.Manifest) { m.Running = true }, passes(2, task, "x", 1))
		store := must.Get(artifact.Open(dir))
		defer store.Close()
		id := artifact.RunID(task, "x", artifact.Sample, 1)
		must.OK(t, store.SetAside([]string{id}))
		must.OK(t, store.Draft(&artifact.Run{SchemaVersion: artifact.Version, RunID: id}).Journal(artifact.Spend{Call: 1, Reserved: money.Dollar}))
		return dir
	}
	f := merged(t, resumed("a"), resumed("b"))
	want := artifact.Usage{Cost: money.FromDollars(0.04), Uncached: money.FromDollars(0.04), Uncertain: 2 * money.Dollar}
	if m := f.Manifest; m.Usage != want || m.Running || !strings.Contains(m.Stopped, "has not finished") || m.Cells[1].Verdict != artifact.Unmeasured {
		t.Errorf("got %+v", m)
	}

	// Resuming counts the folder again from its files.
	store := must.Get(artifact.Open(f.Dir))
	defer store.Close()
	must.OK(t, store.Begin(f.Manifest))
	if recounted := must.Get(artifact.Load(f.Dir)).Manifest.Usage; recounted != want {
		t.Errorf("the files add up to %+v", recounted)
	}
}

func TestTaskproofFolders(t *testing.T) {
	old := t.TempDir()
	for name, content := range map[string]string{
		artifact.ManifestFile: `{"manifestVersion": "0.1", "totalCostUsd": 0.5, "cells": [{"taskId": "a", "model": "old", "costUsd": 0.5,
			"passK": {"k": 1, "passes": 1, "required": 1, "passed": true}, "statuses": ["completed"], "runIds": ["a__old__run0__7"]}]}`,
		"a__old__run0__7.json": `{"artifactSchemaVersion": "0.1", "status": "completed", "assertions": [{"type": "url", "ok": true}],
			"steps": [{"actions": [{"type": "left_click", "screenshotPath": "elsewhere/a__old__run0__7/0.png"}]}]}`,
		"a__old__run0__7/0.png": "picture",
	} {
		must.OK(t, artifact.WriteFile(filepath.Join(old, name), []byte(content)))
	}
	if alone := merged(t, old).Manifest; !alone.FromTaskproof() {
		t.Error("taskproof's costs now pass for errand's")
	}
	f := merged(t, old, write(t, nil, passes(1, "a", "x", 1)))
	if m := f.Manifest; m.TotalCost != money.FromDollars(0.51) || m.Cells[0].Verdict != artifact.Pass || !strings.Contains(m.Caveats[0], "taskproof") {
		t.Errorf("got %+v", m)
	}
	if _, err := f.ReadMedia(f.Runs[0].Steps[0].Actions[0].Screenshot); err != nil || f.Runs[0].Verdict != artifact.Pass {
		t.Errorf("the run is %s: %v", f.Runs[0].Verdict, err)
	}
}

func TestRunsUnderOtherRulesAreNotPooled(t *testing.T) {
	timed := func(ms int64, agent string) string {
		return write(t, func(m *artifact.Manifest) { m.Cells[0].Rules.TimeoutMs = ms }, passes(1, "a", agent, ms))
	}
	if _, err := merge.New([]string{timed(1000, "x"), timed(2000, "x")}, t.TempDir()); err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
	if caveats := merged(t, timed(1000, "x"), timed(2000, "y")).Manifest.Caveats; len(caveats) != 1 || !strings.Contains(caveats[0], "timeout") {
		t.Errorf("got %q", caveats)
	}
}
