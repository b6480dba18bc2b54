package artifact

import (
	"strings"

	"errand/internal/page"
)

// Step is one decision: what the agent saw, what it chose, and what came of it.
type Step struct {
	Index int    `json:"index"`         // from 0; people are shown Index+1
	AtMs  int64  `json:"atMs"`          // since the run began
	URL   string `json:"url,omitempty"` // after the actions

	// SeenURL and Screenshot are the page that the decision was made on.
	SeenURL    string      `json:"seenUrl,omitempty"`
	Screenshot string      `json:"screenshotPath,omitempty"`
	Snapshot   string      `json:"snapshot,omitempty"` // the text that the agent read
	State      string      `json:"state,omitempty"`
	Notes      []page.Note `json:"notes,omitempty"`

	Text       string     `json:"text,omitempty"` // the agent's narration
	Questions  []Question `json:"questions,omitempty"`
	Repairs    int        `json:"repairs,omitempty"` // malformed replies asked for again
	StopReason string     `json:"stopReason,omitempty"`
	Actions    []Action   `json:"actions"`

	// Change is what the actions changed, and NoEffect that they changed nothing.
	Change   string `json:"change,omitempty"`
	NoEffect bool   `json:"noEffect,omitempty"`
	// FocusOnly marks a change of nothing but the focus or the selection.
	FocusOnly bool `json:"focusOnly,omitempty"`
	// Alerts are the alerts and validation messages that the actions brought up.
	Alerts []string `json:"alerts,omitempty"`
	// Cycle is the length of the loop that this step closes, or zero.
	Cycle int `json:"cycle,omitempty"`

	Usage      Usage  `json:"usage"`
	DurationMs int64  `json:"durationMs"`
	Time       Timing `json:"time,omitzero"`
}

// upgrade fills in what the first records of this format said only in words.
func (s *Step) upgrade() {
	if strings.HasPrefix(s.Change, "the focus moved to ") || s.Change == "the focus or the selection moved" {
		s.FocusOnly = true
	}
}

// The values of Action.Outcome.
const (
	ActionOK    = "ok"
	ActionError = "error"
)

// Action is a page action with its outcome.
type Action struct {
	page.Action
	AtMs      int64         `json:"atMs,omitempty"` // since the run began
	Outcome   string        `json:"outcome"`
	Cause     page.Cause    `json:"cause,omitempty"`
	Error     string        `json:"error,omitempty"`
	Element   *page.Element `json:"element,omitempty"`
	Point     *page.Point   `json:"point,omitempty"`
	Unsettled string        `json:"unsettled,omitempty"`
	// Screenshot is the page after the action, where a picture was taken.
	Screenshot string `json:"screenshotPath,omitempty"`
}

// Question is one question put to a decisions brain, with its answer.
type Question struct {
	ID           string   `json:"id"`
	Instructions string   `json:"instructions,omitempty"`
	Options      []Option `json:"options"` // in the order offered
	Choice       string   `json:"choice"`
	Unused       bool     `json:"unused,omitempty"` // asked for an action that was not chosen
}

// Option is one possible answer to a Question.
type Option struct {
	ID          string  `json:"id"`
	Label       string  `json:"label,omitempty"`
	Probability float64 `json:"probability"`
}
