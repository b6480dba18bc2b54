package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"errand/internal/artifact"
	"errand/internal/diagnose"
	"errand/internal/gate"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
)

// released is a project with the folder runs and the file baseline.json, as the
// first release wrote them.
func released(t *testing.T) *errandtest.Project {
	p := project(t)
	must.OK(t, os.CopyFS(p.Dir, os.DirFS("testdata/errand-1")))
	return p
}

// wantKept checks that every value of a stored JSON text is in a newer one.
func wantKept(t *testing.T, name, stored, newer string) {
	t.Helper()
	var compare func(path string, was, is any)
	compare = func(path string, was, is any) {
		switch was := was.(type) {
		case map[string]any:
			fields, _ := is.(map[string]any)
			for key, value := range was {
				compare(path+"."+key, value, fields[key])
			}
		case []any:
			items, _ := is.([]any)
			if len(items) != len(was) {
				t.Errorf("%s had %d items, and has %d", path, len(was), len(items))
				return
			}
			for i := range was {
				compare(fmt.Sprintf("%s[%d]", path, i), was[i], items[i])
			}
		default:
			if was != is {
				t.Errorf("%s was %v, and is %v", path, was, is)
			}
		}
	}
	var was, is any
	must.OK(t, json.Unmarshal([]byte(stored), &was))
	must.OK(t, json.Unmarshal([]byte(newer), &is))
	compare(name, was, is)
}

// wantReleasedRuns checks that a folder has the released runs whole, with their files.
func wantReleasedRuns(t *testing.T, p *errandtest.Project, f *artifact.Folder) {
	t.Helper()
	if len(f.Runs) != 7 || len(f.Problems) > 0 {
		t.Errorf("%d runs, and the problems %q", len(f.Runs), f.Problems)
	}
	for _, run := range f.Runs {
		wantKept(t, run.RunID, p.Read("runs/"+run.RunID+".json"), string(must.Get(json.Marshal(run))))
		paths := []string{run.Steps[0].Screenshot}
		for _, d := range run.Downloads {
			paths = append(paths, d.Path)
		}
		for _, path := range paths {
			if data, err := f.ReadMedia(path); err != nil || !bytes.Equal(data, []byte(p.Read("runs/"+path))) {
				t.Errorf("%s differs: %v", path, err)
			}
		}
	}
}

func TestAReleasedFolderIsReportedWhole(t *testing.T) {
	p := released(t)
	p.Run(0, "report", "--dir", "runs", "--json", "export.json").
		Says("3 of 6 cells passed", "$0.0125 + unmetered in all, $0.0043 of it for the judge, up to $0.1434 more", "POST /api/pay returned 500")
	wantKept(t, "the export", p.Read("runs/"+artifact.ManifestFile), p.Read("export.json"))

	f := p.Folder("runs")
	wantReleasedRuns(t, p, f)
	for _, run := range f.Runs {
		if diff := cmp.Diff(run.Findings, diagnose.Run(run), cmpopts.IgnoreFields(artifact.Finding{}, "Message", "Advice")); diff != "" {
			t.Errorf("the findings of %s (-stored +now):\n%s", run.RunID, diff)
		}
	}
}

func TestAReleasedBaselineIsComparedAndKeptWhole(t *testing.T) {
	p := released(t)
	p.Run(1, "diff", "--dir", "runs", "--baseline", "baseline.json").
		Says("20/20 → 0/1", "151 times likelier", "1 regressed, 1 undecided, 1 added, 1 replayed, 2 unchanged")
	must.OK(t, must.Get(gate.Load(p.Path("baseline.json"))).Write(p.Path("again.json")))
	wantKept(t, "the baseline", p.Read("baseline.json"), p.Read("again.json"))
}

func TestReleasedFoldersMergeWhole(t *testing.T) {
	p := released(t)
	p.Run(1, "merge", "runs", "--out", "merged")
	merged := p.Folder("merged")
	wantReleasedRuns(t, p, merged)
	merged.Manifest.Stopped = p.Folder("runs").Manifest.Stopped // A merge adds the folder's name.
	wantKept(t, "the manifest", p.Read("runs/"+artifact.ManifestFile), string(must.Get(json.Marshal(merged.Manifest))))
	if replaced := "/replaced/1/list__claude__run0.json"; p.Read("merged"+replaced) != p.Read("runs"+replaced) {
		t.Error("the replaced attempt differs")
	}

	killed := must.Get(filepath.Glob(p.Path("runs/history/*")))[0]
	p.Run(3, "merge", killed, "--out", "partial").Says("shard 2/2 is missing", "2 undecided", "$0.0314 in all, up to $0.1411 more")
}
