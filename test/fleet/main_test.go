//go:build fleet

// Package fleet tests submitters and workers, as processes, against a real Temporal
// server and a real S3 store.
package fleet

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/must"
)

func TestMain(m *testing.M) {
	errandtest.Main(m)
}

// TestFleet gives the scenarios one server, and each a queue of its own.
func TestFleet(t *testing.T) {
	t.Parallel()
	server := startTemporal(t)
	for name, scenario := range map[string]func(*testing.T, *temporalServer){
		"SameVerdictsThroughS3": sameVerdictsThroughS3,
		"BudgetAndLocks":        budgetAndLocks,
		"Refusals":              refusals,
		"WorkerKilled":          workerKilled,
		"WorkerFrozen":          workerFrozen,
		"DeadSite":              deadSite,
		"SubmitterKilled":       submitterKilled,
		"Interrupted":           interrupted,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, server)
		})
	}
}

// newProject makes a project that has none of this machine's Temporal or S3 settings.
func newProject(t *testing.T) *errandtest.Project {
	p := errandtest.New(t)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") || strings.HasPrefix(name, "AWS_") {
			p.Setenv(map[string]string{name: ""})
		}
	}
	p.Setenv(map[string]string{"TEMPORAL_CONFIG_FILE": p.Path("none.toml")})
	return p
}

const out = "errand-runs"

// bellPage has one button, which covers the point 100,100.
const bellPage = `<!doctype html><title>Bell</title><button style="position:fixed;left:0;top:0;width:300px;height:200px"
  onclick="fetch('/ring', {method: 'POST'}).then(() => this.textContent = 'Rung')">Ring</button>`

func bellTask(id, more string) string {
	return "id: " + id + "\ngoal: Ring the bell.\nentryUrl: /\nassertions: [{type: dom, selector: button, state: text, text: Rung}]\nsolution: [click: Ring]\n" + more
}

// rig is a submitter's project with the task bell, a site, providers and a store.
// Only its workers have keys.
type rig struct {
	*errandtest.Project
	t       *testing.T
	site    *http.ServeMux
	claude  *fake.Server
	keys    map[string]string
	storeAt string
	meeting []string // the flags of both sides

	mu    sync.Mutex
	calls int
	// onCall is told the number of each model call, from 1, before it is answered.
	onCall func(n int)
}

func newRig(t *testing.T, server *temporalServer) *rig {
	r := &rig{Project: newProject(t), t: t, site: http.NewServeMux(), storeAt: t.TempDir()}
	r.site.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, bellPage) })
	site := httptest.NewServer(r.site)
	t.Cleanup(site.Close)
	r.Write("errand.yaml", "baseUrl: "+site.URL+"\n")
	r.Write("tasks/bell.yaml", bellTask("bell", ""))

	ring := anyfake.Script(anyfake.Do(anyfake.Click(100, 100)), anyfake.Say("It rang."))
	providers := anyfake.Start(t, func(request anyfake.Request) anyfake.Reply {
		r.mu.Lock()
		r.calls++
		n, onCall := r.calls, r.onCall
		r.mu.Unlock()
		if onCall != nil {
			onCall(n)
		}
		return ring(request)
	})
	r.claude, r.keys = providers[meter.Anthropic], providers.Env()
	r.meeting = []string{"--temporal", server.address, "--queue", t.Name(), "--store", "file://" + filepath.ToSlash(r.storeAt)}
	return r
}

func (r *rig) watchCalls(onCall func(n int)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onCall = onCall
}

// hold keeps a model call waiting until it is released, or the test ends.
func (r *rig) hold(release <-chan struct{}) {
	select {
	case <-release:
	case <-r.t.Context().Done():
	}
}

// worker starts a worker in a folder of its own, with this project file.
func (r *rig) worker(jobs int, project string) *errandtest.Process {
	p := newProject(r.t)
	p.Setenv(r.keys)
	if project != "" {
		p.Write("errand.yaml", project)
	}
	process := p.Start(slices.Concat([]string{"worker", "--jobs", fmt.Sprint(jobs)}, r.meeting)...)
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("a worker said:\n%s", process.Output())
		}
	})
	awaitText(r.t, process, "is ready")
	return process
}

func (r *rig) run(more ...string) []string {
	return slices.Concat([]string{"run", "tasks", "--no-video"}, r.meeting, more)
}

func (r *rig) awaitCalls(n int) {
	r.t.Helper()
	errandtest.Await(r.t, fmt.Sprint("call ", n), func() bool { return len(r.claude.Requests()) >= n })
}

func awaitText(t *testing.T, process *errandtest.Process, text string) {
	t.Helper()
	errandtest.Await(t, text, func() bool { return strings.Contains(process.Output(), text) })
}

// wantVerdicts checks the first cell, and that the bill lies within the folder's bounds.
func (r *rig) wantVerdicts(want ...artifact.Verdict) *artifact.Folder {
	r.t.Helper()
	f := r.Folder(out)
	got := f.Manifest.Cells[0].Verdicts
	if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		r.t.Errorf("verdicts %v, want %v: %s", got, want, f.Manifest.Cells[0].FailureSummary)
	}
	if usage, bill := f.Manifest.Usage, r.claude.Bill(); bill == 0 || bill < usage.Cost || bill > usage.Spent() {
		r.t.Errorf("the bill is %d, but errand counted %d and %d uncertain", bill, usage.Cost, usage.Uncertain)
	}
	return f
}

// wantCalls checks how many calls were paid for. A whole run makes two.
func (r *rig) wantCalls(n int) {
	r.t.Helper()
	if got := len(r.claude.Requests()); got != n {
		r.t.Errorf("%d calls were paid for, want %d", got, n)
	}
}

// wantEmptyStore checks that nothing of a study stays behind, but for empty fences.
func (r *rig) wantEmptyStore() {
	r.t.Helper()
	must.OK(r.t, fs.WalkDir(os.DirFS(r.storeAt), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "fences/") {
			r.t.Errorf("the store still holds %s", name)
		}
		return err
	}))
}
