package artifact

import (
	"errors"
	"fmt"

	"errand/internal/money"
)

// Manifest is the index of a run folder. It is written when a matrix starts, so
// it holds the plan, and again when it ends.
type Manifest struct {
	Version       string `json:"manifestVersion"`
	GeneratedAtMs int64  `json:"generatedAtMs"`
	// TotalCost is Usage.Cost under taskproof's name.
	TotalCost money.USD `json:"totalCostUsd"`
	// Usage covers every run, with attempts that a resumed matrix replaced.
	Usage Usage  `json:"usage,omitzero"`
	Cells []Cell `json:"cells"`

	ErrandVersion string `json:"errandVersion,omitempty"`
	StartedAtMs   int64  `json:"startedAtMs,omitempty"`
	// Today is the date that {{today}} meant, as 2006-01-02.
	Today string `json:"today,omitempty"`
	// Plan is a digest of the whole matrix, the same in all of its shards.
	Plan  string `json:"plan,omitempty"`
	Shard *Shard `json:"shard,omitempty"`
	// Elsewhere holds the planned cells of the other shards, so that a merge that
	// lacks one can still show them as undecided.
	Elsewhere []Cell `json:"elsewhere,omitempty"`
	// Caveats says how the folders that were merged into this one differ.
	Caveats []string `json:"caveats,omitempty"`
	// Running marks a manifest that holds only the plan. Load then takes the
	// results from the runs and journals.
	Running bool `json:"running,omitempty"`
	// Stopped says why the matrix ended early.
	Stopped string `json:"stopped,omitempty"`
}

// MaxShards bounds the parts of a plan.
const MaxShards = 10_000

// Shard says which part of a plan a folder holds. Index counts from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Cell is one task run by one agent.
type Cell struct {
	TaskID string   `json:"taskId"`
	Goal   string   `json:"goal"`
	Model  string   `json:"model"` // the selector
	Tags   []string `json:"tags,omitempty"`
	// EntryURL is where its runs start, and Position its place in the whole plan.
	EntryURL string `json:"entryUrl,omitempty"`
	Position int    `json:"position,omitempty"`
	PassK    PassK  `json:"passK"`
	// Verdict is the cell's grade by its threshold, or by its replay.
	Verdict Verdict `json:"verdict,omitempty"`
	// Cost is Usage.Cost under taskproof's name: the total of the samples.
	Cost  money.USD `json:"costUsd"`
	Usage Usage     `json:"usage,omitzero"`

	// RunIDs lists the planned samples. Statuses, Verdicts and Steps follow it;
	// a run that was never made is aborted and unmeasured.
	RunIDs   []string  `json:"runIds"`
	Statuses []Status  `json:"statuses"`
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Steps    []int     `json:"steps,omitempty"`
	// StepCount is the longest sample's number of steps.
	StepCount      int    `json:"stepCount"`
	FailureSummary string `json:"failureSummary,omitempty"`

	// Replayed marks a cell that passed by its replay and so has no samples.
	Replayed    bool        `json:"replayed,omitempty"`
	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Rules is zero in taskproof's folders, and in errand's from before it was recorded.
	Rules Rules `json:"rules,omitzero"`
	// Gate is the call of `run --baseline`, which replaces the threshold.
	Gate *Gate `json:"gate,omitempty"`
}

// Rules are what a cell's verdicts depend on besides its task and its agent.
type Rules struct {
	TimeoutMs int64     `json:"timeoutMs"`
	MaxCost   money.USD `json:"maxCostUsd,omitempty"` // zero means no cap
	Judge     string    `json:"judgeModel,omitempty"` // empty if the cell is not judged
}

// PassK counts a cell's passes against the number that it needs.
type PassK struct {
	K          int  `json:"k"`
	Passes     int  `json:"passes"`
	Required   int  `json:"required"`
	Passed     bool `json:"passed"`
	Unmeasured int  `json:"unmeasured,omitempty"`
}

// GateCall is what the sequential rule made of a cell.
type GateCall string

// The gate's calls.
const (
	Unchanged    GateCall = "unchanged"
	Regressed    GateCall = "regressed"
	Inconclusive GateCall = "inconclusive"
)

// Gate records a call with the evidence for it.
type Gate struct {
	Call           GateCall `json:"call"`
	BaselinePasses int      `json:"baselinePasses"`
	BaselineRuns   int      `json:"baselineRuns"`
	Passes         int      `json:"passes"` // samples and extra trials together
	Runs           int      `json:"runs"`
	// Ratio is how much likelier these results are if the cell regressed.
	Ratio float64 `json:"likelihoodRatio"`
}

// ReadManifest reads a manifest or a baseline, errand's or taskproof's.
func ReadManifest(path string) (Manifest, error) {
	var m Manifest
	if err := ReadJSON(path, &m); err != nil {
		return m, err
	}
	switch m.Version {
	case Version:
	case taskproofVersion:
		m.adoptTaskproof()
	case "":
		return m, fmt.Errorf("%s: not a manifest or baseline: it has no manifestVersion", path)
	default:
		return m, fmt.Errorf("%s: this errand does not know manifestVersion %q; upgrade errand", path, m.Version)
	}
	if err := m.check(); err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m *Manifest) check() error {
	if m.Cells == nil {
		return errors.New("it has no cells")
	}
	seen := make(map[CellKey]bool, len(m.Cells))
	for i, c := range m.Cells {
		p := c.PassK
		switch {
		case c.TaskID == "" || c.Model == "":
			return fmt.Errorf("cell %d needs a taskId and a model", i+1)
		case seen[c.Key()]:
			return fmt.Errorf("cell %d repeats %q with %q", i+1, c.TaskID, c.Model)
		case p.K < 1 || min(p.Passes, p.Unmeasured, p.Required) < 0 || max(p.Passes+p.Unmeasured, p.Required) > p.K:
			return fmt.Errorf("cell %d (%q): passK cannot have %d passes, %d required, of k = %d", i+1, c.TaskID, p.Passes, p.Required, p.K)
		}
		seen[c.Key()] = true
	}
	return nil
}
