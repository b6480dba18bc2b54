//go:build fleet

package fleet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/blob"
	"errand/internal/fleet"
	"errand/internal/money"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/must"
)

const pass, unmeasured = artifact.Pass, artifact.Unmeasured

// meet holds the first model call until the second has come. With one run for each
// worker, both workers then take part.
func (r *rig) meet() {
	second := make(chan struct{})
	r.watchCalls(func(n int) {
		switch n {
		case 1:
			r.hold(second)
		case 2:
			close(second)
		}
	})
}

func sameVerdictsThroughS3(t *testing.T, server *temporalServer) {
	const password, header, uploaded = "pw-5be1c9d07a", "header-91c4e7aa", "file-3f0d62be"
	r := newRig(t, server)
	s3 := startS3(t)
	r.Setenv(s3)
	maps.Copy(r.keys, s3)
	r.keys["SITE_PASSWORD"] = password
	r.meeting[len(r.meeting)-1] = "s3://" + bucket + "/team/a"

	r.site.HandleFunc("GET /form", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><form method=post enctype=multipart/form-data>
			<label>Password <input type=password name=password></label><label>CV <input type=file name=cv></label><button>Send</button></form>`)
	})
	r.site.HandleFunc("POST /form", func(w http.ResponseWriter, req *http.Request) {
		file, about, err := req.FormFile("cv")
		if err != nil {
			return
		}
		content, _ := io.ReadAll(file)
		if string(content) == uploaded && about.Filename == "cv.txt" && req.FormValue("password") == password && req.Header.Get("X-Preview") == header {
			fmt.Fprint(w, "<!doctype html><h1>Thanks</h1>")
		}
	})
	r.Write("forms/cv.txt", uploaded)
	r.Write("forms/apply.yaml", `id: apply
goal: Apply.
entryUrl: /form
secrets: [SITE_PASSWORD]
headers: {X-Preview: `+header+`}
files: [cv.txt]
assertions: [{type: dom, selector: h1, state: text, text: Thanks}]
solution:
  - fill: {target: Password, text: "{{SITE_PASSWORD}}"}
  - upload: {target: CV, file: cv.txt}
  - click: Send
`)
	r.meet()
	workers := []*errandtest.Process{r.worker(1, ""), r.worker(1, "")}
	matrix := []string{"forms", "--models", "claude,solution"}
	r.Run(1, r.run(matrix...)...).Says("report.html")
	remote := r.wantVerdicts(pass)
	for _, worker := range workers {
		worker.Says(" / claude")
	}
	for _, run := range remote.Runs {
		if _, err := remote.ReadMedia(run.FinalScreenshot); err != nil {
			t.Errorf("%s: %v", run.RunID, err)
		}
	}
	store, err := blob.Open(t.Context(), "s3://"+bucket, func(name string) string { return s3[name] })
	must.OK(t, err)
	if left, err := store.List(t.Context(), "team"); err != nil || len(left) > 0 {
		t.Errorf("the store still holds %q: %v", left, err)
	}

	r.Setenv(r.keys)
	r.Run(1, append([]string{"run", "tasks", "--no-video", "--out", "local"}, matrix...)...)
	for i, local := range r.Folder("local").Manifest.Cells {
		cell := remote.Manifest.Cells[i]
		if cell.Key() != local.Key() || cell.PassK != local.PassK || cell.Fingerprint != local.Fingerprint || cell.Model == "solution" && cell.Verdict != pass {
			t.Errorf("on workers %+v\nlocally %+v", cell, local)
		}
	}

	var history []byte
	errandtest.Await(t, "Temporal to list the workflows", func() bool {
		all := server.histories(t, fmt.Sprintf("TaskQueue STARTS_WITH '%s/'", t.Name()))
		history = bytes.Join(all, nil)
		return len(all) >= 2+len(remote.Runs)
	})
	if !bytes.Contains(history, []byte("apply__solution__run0")) {
		t.Error("the history that was searched lacks the runs")
	}
	for _, private := range []string{fake.Key, s3Secret, password, header, uploaded, "Ring the bell"} {
		if bytes.Contains(history, []byte(private)) {
			t.Errorf("Temporal's history holds %q", private)
		}
	}
}

func budgetAndLocks(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	r.worker(2, "")
	r.worker(2, "")

	// Each run could need all of this budget for one call, and none has a cap.
	budget := money.FromDollars(0.15)
	r.Run(3, r.run("-k", "8", "--budget", "0.15")...).Says("budget for the matrix is used up")
	f := r.Folder(out)
	if cell, bill := f.Manifest.Cells[0], r.claude.Bill(); bill > budget || bill < budget/3 || bill != f.Manifest.TotalCost || cell.PassK.Passes+cell.PassK.Unmeasured != 8 {
		t.Errorf("billed %s and counted %s for %+v", bill, f.Manifest.TotalCost, cell.PassK)
	}
	r.Run(0, r.run("-k", "8", "--resume", "--budget", "0.6")...)
	r.wantVerdicts(slices.Repeat([]artifact.Verdict{pass}, 8)...)

	// A run is inside from its reset hook until it rings.
	var inside, overlaps atomic.Int32
	r.site.HandleFunc("/reset", func(http.ResponseWriter, *http.Request) {
		if inside.Add(1) > 1 {
			overlaps.Add(1)
		}
	})
	r.site.HandleFunc("/ring", func(http.ResponseWriter, *http.Request) { inside.Add(-1) })
	r.Write("tasks/bell.yaml", bellTask("bell", "reset: [request: POST /reset]"))
	r.Write("tasks/chime.yaml", bellTask("chime", "reset: [request: POST /reset]"))
	r.Run(0, r.run("-k", "2", "--models", "solution")...)
	if overlaps.Load() > 0 || inside.Load() != 0 {
		t.Errorf("runs that share a lock overlapped %d times", overlaps.Load())
	}

	// The gate's extra trials follow in further rounds.
	r.Run(0, "baseline", "save")
	r.Write("tasks/chime.yaml", strings.Replace(bellTask("chime", ""), "text: Rung", "text: Chimed", 1))
	r.Run(1, r.run("--models", "solution", "--baseline", "errand-baseline.json")...).Says("extra trial 2")
	r.wantEmptyStore()
}

func refusals(t *testing.T, server *temporalServer) {
	r := newRig(t, server)
	ready := make(chan struct{})
	old, err := fleet.Connect(t.Context(), fleet.Config{
		Address: server.address, Queue: t.Name(), Store: r.meeting[len(r.meeting)-1], Version: "0.0.1",
		Environ: []string{"TEMPORAL_CONFIG_FILE=" + r.Path("none.toml")}, Say: func(string, ...any) { close(ready) },
	})
	must.OK(t, err)
	serve(t, old, 1, nil)
	<-ready
	r.Run(2, r.run()...).Says("run errand 0.0.1, and this is errand")

	project := r.Read("errand.yaml")
	r.worker(1, "defaults: {setup: [command: echo own]}\nagents: {mine: {command: [echo, worker]}}\n")
	errandtest.Await(t, "Temporal to see the worker", func() bool { return server.pollers(t, t.Name()) == 2 })
	r.Write("errand.yaml", project+"agents: {mine: {command: [echo, submitter]}, other: {command: [echo]}}\n")
	r.Write("tasks/bell.yaml", bellTask("bell", "setup: [command: touch "+r.Path("touched")+"]"))
	r.Run(2, r.run("--models", "mine,other")...).Says(
		"refused the study", "task bell has the command hook", `"mine" is defined differently`, `"other" runs a program`)

	r.Write("tasks/bell.yaml", strings.Replace(bellTask("bell", ""), "selector: button", "selector: 'a:has-text(x)'", 1))
	r.Run(2, r.run("--models", "solution")...).Says("not a valid CSS selector")
	r.Write("tasks/bell.yaml", bellTask("bell", "secrets: [ANTHROPIC_API_KEY]"))
	r.Run(2, r.run("--models", "solution")...).Says("own credentials")
	r.Write("tasks/bell.yaml", bellTask("bell", "secrets: [NOT_ON_THE_WORKER]"))
	r.Run(2, r.run("--models", "solution")...).Says("needs the secret NOT_ON_THE_WORKER")
	r.Run(2, r.run("--models", "solution", "--store", "file://"+t.TempDir())...).Says("the same --store")

	r.Write("errand.yaml", project+"agents: {brisk: {use: claude, effort: low}}\n")
	r.Write("tasks/bell.yaml", bellTask("bell", "setup: [command: echo own]"))
	r.Run(0, r.run("--models", "brisk")...)
	if sent := r.claude.Requests()[0].Body; !bytes.Contains(sent, []byte(`"effort":"low"`)) {
		t.Error("the submitter's variant of the agent did not reach the worker")
	}
	r.wantEmptyStore()
}

// serve runs a worker in this process until the test ends.
func serve(t *testing.T, f *fleet.Fleet, jobs int, equip fleet.Equip) {
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- f.Serve(ctx, jobs, equip) }()
	t.Cleanup(func() {
		stop()
		select {
		case err := <-ended:
			must.OK(t, err)
		case <-time.After(5 * time.Minute):
			t.Error("a worker did not stop")
		}
		f.Close()
	})
}
