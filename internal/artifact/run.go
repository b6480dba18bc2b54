// Package artifact defines the record of a run and its form on disk. It is the
// only bridge from running to reporting.
package artifact

import (
	"errand/internal/page"
)

// Version marks the runs and manifests that errand writes. taskproof's is "0.1".
const Version = "errand-1"

// Status says why a run stopped. It does not say whether the run passed.
type Status string

// The reasons to stop.
const (
	Completed         Status = "completed"
	MaxSteps          Status = "max_steps"
	BudgetExceeded    Status = "budget_exceeded"
	Aborted           Status = "aborted"
	Errored           Status = "error"
	Stuck             Status = "stuck"
	Looping           Status = "looping"
	Timeout           Status = "timeout"
	Refused           Status = "refused"
	NeedsConfirmation Status = "needs_confirmation"
)

// Verdict is the grade of a run or a cell. For a cell, Unmeasured means undecided.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "pass"
	Fail       Verdict = "fail"
	Unmeasured Verdict = "unmeasured"
)

// Role says why a run was made. Only a Sample enters rates and baselines.
type Role string

// The roles of a run.
const (
	Sample Role = ""
	Replay Role = "replay" // followed a saved trajectory, with no model
	Extra  Role = "extra"  // an added trial of a cell that the gate suspects
)

// Run is the record of one agent's attempt at one task. Paths in it use forward
// slashes and are relative to the run folder.
type Run struct {
	SchemaVersion string   `json:"artifactSchemaVersion"`
	RunID         string   `json:"runId"`
	TaskID        string   `json:"taskId"`
	Goal          string   `json:"goal,omitempty"`
	Tags          []string `json:"tags,omitempty"`
	Agent         string   `json:"agent,omitempty"` // the selector, which names the cell's column
	Adapter       string   `json:"adapter"`
	Model         string   `json:"model"`
	Trial         int      `json:"trial"` // from 0
	Role          Role     `json:"role,omitempty"`

	Status  Status  `json:"status"`
	Verdict Verdict `json:"verdict"`
	// Error says what broke or which limit was reached.
	Error    string `json:"error,omitempty"`
	Answer   string `json:"answer,omitempty"`
	FinalURL string `json:"finalUrl,omitempty"`
	// FinalScreenshot shows the page as it was graded.
	FinalScreenshot string `json:"finalScreenshotPath,omitempty"`
	// FinalSnapshot is the text of the page on which the agent gave its answer, if it gave one.
	FinalSnapshot string `json:"finalSnapshot,omitempty"`

	StartedAtMs  int64         `json:"startedAtMs"`
	FinishedAtMs int64         `json:"finishedAtMs"`
	Time         Timing        `json:"time,omitzero"`
	Viewport     page.Viewport `json:"viewport,omitzero"`

	Steps      []Step      `json:"steps"`
	Assertions []Assertion `json:"assertions"`
	Judge      *Judgement  `json:"judge,omitempty"`
	Findings   []Finding   `json:"findings,omitempty"`

	// Usage is everything that the run paid for, side calls and the judge included.
	Usage Usage  `json:"usage"`
	Calls []Call `json:"calls,omitempty"`

	Network        []page.Request      `json:"network"`
	NetworkDropped int                 `json:"networkDropped,omitempty"` // past the log's limit
	Console        []page.ConsoleError `json:"console,omitempty"`
	Downloads      []page.Download     `json:"downloads,omitempty"`
	Recording      []Frame             `json:"recording,omitempty"`

	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Settings are the agent's own, such as its version and effort.
	Settings map[string]string `json:"settings,omitempty"`
}

// Counts reports whether the run is a sample: live, planned and measured.
func (r *Run) Counts() bool { return r.Role == Sample && r.Verdict != Unmeasured }

// Timing splits wall time by whose it is. The parts do not overlap.
type Timing struct {
	ModelMs   int64 `json:"modelMs"`   // the provider answering
	PageMs    int64 `json:"pageMs"`    // acting, and the page settling
	HarnessMs int64 `json:"harnessMs"` // observing, and everything else
	WaitMs    int64 `json:"waitMs"`    // queueing and retries
}

// Add adds another span.
func (t *Timing) Add(o Timing) {
	t.ModelMs += o.ModelMs
	t.PageMs += o.PageMs
	t.HarnessMs += o.HarnessMs
	t.WaitMs += o.WaitMs
}

// Assertion is the result of one assertion.
type Assertion struct {
	Type        string `json:"type"`
	OK          bool   `json:"ok"`
	Detail      string `json:"detail"` // what was expected and what was seen
	Description string `json:"description,omitempty"`
}

// Judgement is the model judge's opinion of a run whose assertions passed.
type Judgement struct {
	Pass          bool   `json:"pass"`
	Reasoning     string `json:"reasoning"`
	Model         string `json:"model,omitempty"`
	PromptVersion string `json:"promptVersion,omitempty"`
	Usage         Usage  `json:"usage,omitzero"`
}

// Finding is one reason why a run failed or struggled.
type Finding struct {
	Kind    string `json:"kind"`
	Step    int    `json:"step"` // a Step.Index, or -1 for the whole run
	Message string `json:"message"`
	Owner   string `json:"owner,omitempty"`   // site, agent, limit or infrastructure
	Element string `json:"element,omitempty"` // the control's name
	Advice  string `json:"advice,omitempty"`  // what to change
	// Box marks the element on the step's screenshot.
	Box *page.Rect `json:"box,omitempty"`
}

// Frame is one picture of the recording.
type Frame struct {
	AtMs int64  `json:"atMs"` // since the run began
	Path string `json:"path"`
}

// Fingerprint says what was measured. Runs with equal fingerprints can be pooled.
type Fingerprint struct {
	Task     string `json:"task,omitempty"`  // hashed before dates and the base URL are filled in
	Agent    string `json:"agent,omitempty"` // the adapter and its settings
	Prompt   string `json:"prompt,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	Model    string `json:"model,omitempty"` // as the provider named it
	Browser  string `json:"browser,omitempty"`
}
