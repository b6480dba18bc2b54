package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"errand/internal/artifact"
	"errand/internal/testkit/must"
)

func TestShardsMergeIntoTheFolderOfOneMachine(t *testing.T) {
	p := bellProject(t, "", "")
	p.Write("tasks/chime.yaml", bellTask("chime", ""))
	servers := providers(t, p, ringer())
	run := func(more ...string) []string {
		return append([]string{"run", "tasks", "--models", "solution,claude", "--no-video"}, more...)
	}
	p.Run(0, run("--shard", "1/2", "--out", "one")...)
	p.Run(0, run("--shard", "2/2", "--out", "two")...)
	bill := servers.Bill()
	p.Run(0, "merge", "two", "one", "--out", "merged", "--junit", "junit.xml").Says("chime", "report.html")
	p.Run(0, run()...)

	merged := p.Folder("merged")
	// The provider's cache makes the second matrix cheaper.
	ignored := cmp.Options{
		cmpopts.IgnoreFields(artifact.Manifest{}, "StartedAtMs", "GeneratedAtMs", "Today", "Caveats", "Usage", "TotalCost"),
		cmpopts.IgnoreFields(artifact.Cell{}, "Usage", "Cost"),
	}
	if diff := cmp.Diff(p.Folder(out).Manifest, merged.Manifest, ignored); diff != "" || merged.Manifest.TotalCost != bill {
		t.Errorf("counted %s of %s\n%s", merged.Manifest.TotalCost, bill, diff)
	}
	for _, r := range merged.Runs {
		if _, err := merged.ReadMedia(r.FinalScreenshot); err != nil {
			t.Errorf("%s: %v", r.RunID, err)
		}
	}
	p.Run(2, "merge", "one", "one", "--out", "merged").Says("shard 1/2 is repeated")
	p.Run(2, "merge", "one", "two", "--out", "one").Says("is being merged")

	p.Run(0, "baseline", "save")
	p.Run(3, "merge", "one", "--out", "partial", "--junit", "junit.xml").Says("shard 2/2 is missing")
	p.Run(3, "diff", "--dir", "partial").Says("shard 2/2 is missing")
	p.Run(0, "report", "--dir", "partial").Says("shard 2/2 is missing", "2 undecided")
	if !strings.Contains(p.Read("junit.xml"), "its shard is missing") {
		t.Errorf("the JUnit file hides the missing shard:\n%s", p.Read("junit.xml"))
	}
	partial := p.Folder("partial").Manifest
	partial.Caveats = []string{"the folders differ in the browser"}
	must.OK(t, artifact.WriteJSON(p.Path("partial/"+artifact.ManifestFile), partial))
	p.Run(0, run("--out", "partial", "--resume")...).Says("keeping 2 runs", partial.Caveats[0])
}

func TestFlagsThatDoNotFitAFleetAreRefused(t *testing.T) {
	p := bellProject(t, "", "")
	fleet := []string{"run", "tasks", "--temporal", "127.0.0.1:1", "--store", "file:///unused"}
	for _, flag := range []string{"--replay", "--headed", "--no-sandbox", "--browser=chrome"} {
		p.Run(2, append(fleet, flag)...).Says("cannot go with --temporal")
	}
	p.Run(2, fleet[:4]...).Says("needs --store")
	p.Run(2, "run", "tasks", "--queue", "q").Says("need --temporal")
	p.Run(2, "worker").Says("needs --temporal")
	p.Run(0, append(fleet, "--dry-run")...).Says("workers were not asked")
}
