package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// The names in a run folder, beside <runId>.json and <runId>/.
const (
	ManifestFile = "run-manifest.json"
	ReportFile   = "report.html"
	HistoryDir   = "history"
	VideoDir     = "videos"
	// ReplacedDir holds, in numbered folders, the attempts that resuming redid.
	ReplacedDir = "replaced"

	journalFile = "spend.jsonl"
)

var (
	// runEntry matches a run's file or folder, errand's or taskproof's.
	runEntry = regexp.MustCompile(`^[^.].*__.+__(run\d+|extra\d+|replay)(__\d+)?(\.json)?$`)
	// Capitals are unsafe too: some file systems ignore case.
	unsafeInName = regexp.MustCompile(`[^a-z0-9.-]+`)
)

// RunID names a run. It depends on nothing else in the plan, so folders from
// different machines and days merge without renaming.
func RunID(taskID, agent string, role Role, trial int) string {
	slug := unsafeInName.ReplaceAllString(agent, "-")
	if slug != agent || len(slug) > 64 {
		slug = slug[:min(len(slug), 56)] + "-" + Digest([]byte(agent))[:6]
	}
	switch role {
	case Replay:
		return fmt.Sprintf("%s__%s__replay", taskID, slug)
	case Extra:
		return fmt.Sprintf("%s__%s__extra%d", taskID, slug, trial)
	default:
		return fmt.Sprintf("%s__%s__run%d", taskID, slug, trial)
	}
}

// Digest is the short hash that names pictures and makes up fingerprints.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// CheckRunID refuses an id, from a manifest or another machine, that is not the
// name of a run within a folder.
func CheckRunID(id string) error {
	if !runEntry.MatchString(id) || strings.ContainsAny(id, `/\`) || !filepath.IsLocal(id) {
		return fmt.Errorf("%q is not a run's id", id)
	}
	return nil
}

// ReportMediaDir is the folder beside a report that is too large for one file.
func ReportMediaDir(report string) string {
	return strings.TrimSuffix(report, filepath.Ext(report)) + "-files"
}
