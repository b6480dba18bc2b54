//go:build fleet

package fleet

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"errand/internal/meter"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/must"
)

var sizing = flag.Bool("sizing", false, "measure a worker's memory and CPU")

// TestSizing prints the table of docs/many-machines.md.
func TestSizing(t *testing.T) {
	if !*sizing {
		t.Skip("`make fleet-sizing` runs it")
	}
	server := startTemporal(t)
	fmt.Println("| Agent | `--jobs` | Steps a run | Peak memory | CPU a run | Disk a run |\n|---|--:|--:|--:|--:|--:|")
	for _, agent := range []string{"claude", "solution"} {
		for _, jobs := range []int{1, 4, 16} {
			t.Run(fmt.Sprint(agent, jobs), func(t *testing.T) { measure(t, server, agent, jobs) })
		}
	}
}

func measure(t *testing.T, server *temporalServer, agent string, jobs int) {
	r := newRig(t, server)
	site := r.Practice("shop-checkout")
	browse := []anyfake.Reply{anyfake.Do(anyfake.Click(640, 400)), anyfake.Do(anyfake.ScrollDown(640, 400, 2)), anyfake.Do(anyfake.Press("Tab"))}
	providers := anyfake.Start(t, anyfake.Script(append(slices.Repeat(browse, 3), anyfake.Say("Done."))...))
	providers[meter.Anthropic].Delay(time.Second)
	r.keys = providers.Env()
	worker := r.worker(jobs, "")

	_, before := worker.Footprint()
	runs := max(8, 2*jobs)
	submitter := r.Start(slices.Concat([]string{
		"run", "tasks/shop-checkout.yaml", "--base-url", site.URL, "--models", agent, "-k", fmt.Sprint(runs), "--budget", "1000",
	}, r.meeting)...)
	peak, ended := make(chan float64), make(chan struct{})
	go func() {
		for most := 0.0; ; {
			select {
			case <-ended:
				peak <- most
				return
			case <-time.After(500 * time.Millisecond):
				now, _ := worker.Footprint()
				most = max(most, now)
			}
		}
	}()
	submitter.Wait(map[string]int{"claude": 1, "solution": 0}[agent])
	close(ended)
	_, after := worker.Footprint()

	f, bytes := r.Folder(out), int64(0)
	must.OK(t, fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "report.html" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	}))
	fmt.Printf("| `%s` | %d | %d | %.0f MB | %.1f s | %.1f MB |\n",
		agent, jobs, f.Manifest.Cells[0].StepCount, <-peak, (after-before).Seconds()/float64(runs), float64(bytes)/float64(runs)/(1<<20))
}
