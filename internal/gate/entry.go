package gate

import (
	"cmp"
	"slices"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/stats"
)

// Entry sums up the samples of one cell. It keeps a manifest's field names, so
// that a baseline reads as a manifest.
type Entry struct {
	TaskID string `json:"taskId"`
	Model  string `json:"model"`
	// PassK counts samples only. Required is the threshold's share of them.
	PassK artifact.PassK `json:"passK"`
	// Cost is the agent's own, for all of the samples. With CostUnknown, it is only
	// a lower bound.
	Cost        money.USD `json:"costUsd"`
	CostUnknown bool      `json:"costUnknown,omitempty"`
	// StepCount is that of the longest sample. taskproof's baselines lack TotalSteps.
	StepCount   int                  `json:"stepCount"`
	TotalSteps  int                  `json:"totalSteps,omitempty"`
	Fingerprint artifact.Fingerprint `json:"fingerprint,omitzero"`
	Rules       artifact.Rules       `json:"rules,omitzero"`
	// Sources has the start of the first sample from each matrix that was pooled.
	// Resuming and merging leave that time as it is.
	Sources []int64 `json:"sourcesAtMs,omitempty"`
}

// Key returns the identity of the entry's cell.
func (e Entry) Key() artifact.CellKey { return artifact.CellKey{TaskID: e.TaskID, Agent: e.Model} }

// fromTaskproof holds because errand fingerprints every cell.
func (e Entry) fromTaskproof() bool { return e.Fingerprint == artifact.Fingerprint{} }

// entriesOf returns an entry for each cell that has a sample.
func entriesOf(f *artifact.Folder) map[artifact.CellKey]Entry {
	samples := map[artifact.CellKey][]*artifact.Run{}
	for _, r := range f.Runs {
		if r.Counts() {
			samples[r.Key()] = append(samples[r.Key()], r)
		}
	}
	entries := make(map[artifact.CellKey]Entry, len(f.Manifest.Cells))
	for _, c := range f.Manifest.Cells {
		n := c.PassK.K - c.PassK.Unmeasured
		if c.Replayed || n == 0 {
			continue
		}
		e := Entry{TaskID: c.TaskID, Model: c.Model, PassK: scaled(c.PassK, c.PassK.Passes, n), StepCount: c.StepCount, Fingerprint: c.Fingerprint, Rules: c.Rules}
		for i, steps := range c.Steps {
			if i >= len(c.Verdicts) || c.Verdicts[i] != artifact.Unmeasured {
				e.TotalSteps += steps
			}
		}
		// The manifest stands in where run files are missing.
		usage, start := c.Usage, cmp.Or(f.Manifest.StartedAtMs, f.Manifest.GeneratedAtMs)
		usage.Cost = c.Cost
		if runs := samples[c.Key()]; len(runs) == n {
			usage, start = artifact.Usage{}, runs[0].StartedAtMs
			for _, r := range runs {
				usage.Add(stats.SpendOf(r).Own)
				start = min(start, r.StartedAtMs)
			}
		}
		e.Cost, e.CostUnknown, e.Sources = usage.Cost, !stats.CostOf(usage).Known, []int64{start}
		entries[c.Key()] = e
	}
	return entries
}

// scaled counts passes in runs against the same share of them as threshold requires.
func scaled(threshold artifact.PassK, passes, runs int) artifact.PassK {
	required := (threshold.Required*runs + threshold.K - 1) / threshold.K
	return artifact.PassK{K: runs, Passes: passes, Required: required, Passed: passes >= required}
}

// pooled adds the samples of a later entry.
func (e Entry) pooled(later Entry) Entry {
	e.PassK = scaled(later.PassK, e.PassK.Passes+later.PassK.Passes, e.PassK.K+later.PassK.K)
	e.Cost, e.CostUnknown = e.Cost+later.Cost, e.CostUnknown || later.CostUnknown
	e.StepCount, e.TotalSteps = max(e.StepCount, later.StepCount), e.TotalSteps+later.TotalSteps
	e.Sources, e.Rules = slices.Concat(e.Sources, later.Sources), cmp.Or(later.Rules, e.Rules)
	return e
}

// changes names what differs between two measurements, other than the site.
func changes(before, now Entry) (what []string) {
	if before.fromTaskproof() != now.fromTaskproof() {
		return []string{"harness"}
	}
	a, b := before.Fingerprint, now.Fingerprint
	if a.Task != b.Task {
		what = append(what, "task")
	}
	if a.Model != b.Model {
		what = append(what, "model")
	}
	if a.Agent != b.Agent || a.Prompt != b.Prompt || a.Snapshot != b.Snapshot {
		what = append(what, "harness")
	}
	if a.Browser != b.Browser {
		what = append(what, "browser")
	}
	if unknown := (artifact.Rules{}); before.Rules != now.Rules && before.Rules != unknown && now.Rules != unknown {
		what = append(what, "rules")
	}
	return what
}
