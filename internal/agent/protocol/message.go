// Package protocol runs a program as a decider or a driver. They exchange JSON
// objects, one a line, over its standard input and output.
package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/agent"
	"errand/internal/agent/program"
	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/words"
)

// Version is the version of the protocol.
const Version = 1

// maxLine bounds a line from a program.
const maxLine = 4 << 20

// What errand sends.
type (
	start struct {
		Type     string            `json:"type"`
		Protocol int               `json:"protocol"`
		Goal     string            `json:"goal"`
		Task     string            `json:"task"`
		EntryURL string            `json:"entryUrl"`
		Today    string            `json:"today"`
		Inputs   map[string]string `json:"inputs"`
		Secrets  []string          `json:"secrets"`
		Files    []string          `json:"files"`
		Viewport page.Viewport     `json:"viewport"`
		MaxSteps int               `json:"maxSteps"`
		Options  map[string]any    `json:"options"`
		Model    program.Gateway   `json:"model,omitzero"`
		CDP      string            `json:"cdp,omitempty"`
		Paths    map[string]string `json:"paths,omitempty"`
	}
	observation struct {
		Type     string            `json:"type"`
		Step     int               `json:"step"`
		Page     *page.Observation `json:"page"`
		Outcomes []page.Outcome    `json:"outcomes"`
	}
	proceed struct {
		Type    string            `json:"type"`
		Secrets map[string]string `json:"secrets,omitzero"`
	}
)

// What a program sends.
type (
	envelope struct {
		Type string `json:"type"`
	}
	hello struct {
		envelope
		Protocol int  `json:"protocol"`
		Reusable bool `json:"reusable"`
		// Heartbeat is the most seconds between two of its messages, if it promises that.
		Heartbeat float64 `json:"heartbeat"`
	}
	alive    struct{ envelope }
	decision struct {
		envelope
		Text    string            `json:"text"`
		Actions []json.RawMessage `json:"actions"`
	}
	step struct {
		envelope
		Text     string         `json:"text"`
		Saw      string         `json:"saw"`
		Actions  []page.Action  `json:"actions"`
		Outcomes []page.Outcome `json:"outcomes"`
		Last     bool           `json:"last"`
	}
	reveal struct {
		envelope
		URL string `json:"url"`
	}
	end struct {
		envelope
		Status artifact.Status `json:"status"`
		Answer string          `json:"answer"`
		Reason string          `json:"reason"`
	}
	failure struct {
		envelope
		Message string `json:"message"`
	}
)

// message is a line from a program.
type message interface {
	kind() string
	check() error
}

func (e envelope) kind() string { return e.Type }

func (envelope) check() error { return nil }

func (h hello) check() error {
	if h.Heartbeat < 0 || h.Heartbeat > 3600 {
		return errors.New("heartbeat must be from 0 to 3600 seconds")
	}
	return nil
}

func (h hello) interval() time.Duration { return time.Duration(h.Heartbeat * float64(time.Second)) }

func (s step) check() error {
	switch {
	case s.Outcomes != nil && len(s.Outcomes) != len(s.Actions):
		return fmt.Errorf("it has %d actions and %d outcomes", len(s.Actions), len(s.Outcomes))
	case slices.ContainsFunc(s.Actions, func(a page.Action) bool { return a.Kind == "" }):
		return errors.New("an action has no type")
	}
	return nil
}

// report takes the actions for successes if the driver gave no outcomes.
func (s step) report() agent.Report {
	outcomes := make([]page.Outcome, len(s.Actions))
	copy(outcomes, s.Outcomes)
	return agent.Report{Text: s.Text, Saw: s.Saw, Actions: s.Actions, Outcomes: outcomes, Last: s.Last}
}

func (e end) check() error {
	own := []artifact.Status{artifact.Completed, artifact.Stuck, artifact.Refused, artifact.NeedsConfirmation}
	if e.Status != "" && !slices.Contains(own, e.Status) {
		return fmt.Errorf("status %.40q is not one of %v", e.Status, own)
	}
	return nil
}

func (e end) ending() agent.Ending {
	if e.Status == "" {
		e.Status = artifact.Completed
	}
	return agent.Ending{Status: e.Status, Answer: e.Answer, Reason: e.Reason}
}

// actions reads a decision's actions. Models write them, so one that makes no sense
// fails in its turn, and does not break the run.
func (d decision) actions() []page.Action {
	actions := make([]page.Action, len(d.Actions))
	for i, raw := range d.Actions {
		if err := decodeStrictly(raw, &actions[i]); err != nil {
			actions[i] = page.Action{Kind: actions[i].Kind, Invalid: err.Error(), Raw: raw}
		}
	}
	return actions
}

// parse reads a line from a program.
func parse(line []byte) (message, error) {
	var head struct {
		envelope
		Protocol json.RawMessage `json:"protocol"`
	}
	if json.Unmarshal(line, &head) != nil || head.Type == "" {
		return nil, fmt.Errorf("%q is not a JSON object with a type; logs belong on standard error", words.Clip(string(line), 120))
	}
	switch head.Type {
	case "hello":
		// The version comes first, since another may have other fields.
		if string(head.Protocol) != fmt.Sprint(Version) {
			return nil, fmt.Errorf("it asks for protocol %.20q, and this errand speaks %d", head.Protocol, Version)
		}
		return parseAs[hello](line)
	case "alive":
		return parseAs[alive](line)
	case "decision":
		return parseAs[decision](line)
	case "step":
		return parseAs[step](line)
	case "reveal":
		return parseAs[reveal](line)
	case "end":
		return parseAs[end](line)
	case "error":
		return parseAs[failure](line)
	}
	return nil, fmt.Errorf("there is no message of type %.40q", head.Type)
}

func parseAs[M message](line []byte) (message, error) {
	var m M
	err := decodeStrictly(line, &m)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("in its %s: %w", m.kind(), err)
	}
	return m, nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimSpace("the value "+wrong.Field), wrong.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
