//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/must"
)

// /dev/stdout is such a link, and must not be replaced by a file.
func TestOutputsGoThroughTheLinksThatTheUserNames(t *testing.T) {
	p := released(t)
	for _, name := range []string{"table", "page", "private"} {
		p.Write(name, "old")
	}
	must.OK(t, os.Symlink("table", p.Path("runs.csv")))
	must.OK(t, os.Symlink("page", p.Path("report.html")))
	p.Run(0, "report", "--dir", "runs", "--csv", "runs.csv", "--out", "report.html")
	if !strings.HasPrefix(p.Read("table"), "run_id,") || !strings.HasPrefix(p.Read("page"), "<!doctype") {
		t.Error("a link was replaced")
	}

	must.OK(t, os.Symlink("../private", p.Path("runs/"+artifact.ReportFile)))
	p.Run(0, "report", "--dir", "runs")
	if p.Read("private") != "old" {
		t.Error("the report followed a link that came with the run folder")
	}
}

func TestNoOutputReplacesTheManifest(t *testing.T) {
	p, manifest := released(t), "runs/"+artifact.ManifestFile
	stored := p.Read(manifest)
	for _, flag := range []string{"--out", "--csv"} {
		p.Run(2, "report", "--dir", "runs", flag, manifest).Says("own manifest")
		p.Run(2, "report", "--dir", "runs", flag, ".").Says("is a directory")
	}
	if p.Read(manifest) != stored {
		t.Error("the manifest changed")
	}
}
