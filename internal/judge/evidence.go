package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/page"
	"errand/internal/words"
)

// The bounds of the evidence. Lengths of single texts are in characters.
const (
	stepsBytes    = 60_000
	longText      = 8000 // the answer, and the last page's text
	urlLength     = 500
	itemsPerStep  = 12 // actions, and likewise notes
	fullStepText  = 800
	briefStepText = 50
)

// parts lays out the case. It leaves out which agent and model made the run, so
// that a judge cannot favour its own kind.
func (c Case) parts() ([]llm.Part, error) {
	screenshots, err := c.screenshots()
	if err != nil {
		return nil, err
	}
	run := c.Run
	ending := ending{Stopped: run.Status, URL: words.Clip(run.FinalURL, urlLength), Answer: words.Clip(run.Answer, longText)}
	if len(run.Steps) > 0 {
		ending.PageText = words.Clip(run.Steps[len(run.Steps)-1].Snapshot, longText)
	}
	return slices.Concat(
		[]llm.Part{
			{Text: "The agent's goal:\n" + run.Goal},
			{Text: "The rubric:\n" + c.Rubric},
			{Text: "The steps, one a line:\n" + fence(stepLines(run.Steps)...)},
			{Text: "How the run ended:\n" + fence(line(ending))},
		},
		screenshots,
		[]llm.Part{{Text: "That is all of the evidence. Does the attempt meet the rubric?"}},
	), nil
}

type ending struct {
	Stopped  artifact.Status `json:"stopped"`
	URL      string          `json:"finalUrl,omitempty"`
	PageText string          `json:"pageTextAtLastStep,omitempty"`
	Answer   string          `json:"agentAnswer"`
}

type step struct {
	Step        int      `json:"step"`
	URL         string   `json:"url,omitempty"` // where it differs from the step before
	Said        string   `json:"agentSaid,omitempty"`
	Actions     []action `json:"actions,omitempty"`
	MoreActions int      `json:"actionsLeftOut,omitempty"`
	Change      string   `json:"pageChange,omitempty"`
	Notes       []string `json:"pageMessages,omitempty"`
}

type action struct {
	Kind    page.Kind   `json:"do"`
	Element string      `json:"on,omitempty"`
	Point   *page.Point `json:"at,omitempty"`
	Input   string      `json:"with,omitempty"`
	Failed  string      `json:"failed,omitempty"`
}

// line encodes evidence as JSON, which escapes line breaks and angle brackets. So
// no text from a page or an agent can close the fence or forge a line.
func line(value any) string {
	data, _ := json.Marshal(value) // strings and numbers from a run that was itself JSON
	return string(data)
}

func fence(lines ...string) string {
	return "<evidence>\n" + strings.Join(lines, "\n") + "\n</evidence>"
}

// stepLines fits the steps into stepsBytes. It shortens texts first, and only
// then leaves out steps, from the middle.
func stepLines(steps []artifact.Step) []string {
	lines := make([]string, len(steps))
	for limit := fullStepText; limit >= briefStepText; limit /= 2 {
		for i, s := range steps {
			if i > 0 && s.URL == steps[i-1].URL {
				s.URL = ""
			}
			lines[i] = line(describe(s, limit))
		}
		if size(lines) <= stepsBytes {
			return lines
		}
	}
	head := len(lines) / 2
	tail := head
	for size(lines[:head])+size(lines[tail:]) > stepsBytes {
		if head > len(lines)-tail {
			head--
		} else {
			tail++
		}
	}
	gap := line(map[string]string{"leftOut": fmt.Sprintf("steps %d to %d", head+1, tail)})
	return slices.Concat(lines[:head], []string{gap}, lines[tail:])
}

func size(lines []string) (n int) {
	for _, l := range lines {
		n += len(l) + 1
	}
	return n
}

func describe(s artifact.Step, limit int) step {
	out := step{
		Step:        s.Index + 1,
		URL:         words.Clip(s.URL, min(2*limit, urlLength)),
		Said:        words.Clip(s.Text, limit),
		Change:      words.Clip(s.Change, limit),
		MoreActions: max(len(s.Actions)-itemsPerStep, 0),
	}
	for _, a := range s.Actions[:len(s.Actions)-out.MoreActions] {
		described := action{
			Kind:  page.Kind(words.Clip(string(a.Kind), limit)),
			Point: a.Target.Point,
			Input: words.Line(a.Text+" "+a.Key+" "+a.URL+" "+a.Direction, limit),
		}
		if a.Element != nil {
			described.Element, described.Point = words.Clip(strings.TrimSpace(a.Element.Role+" "+a.Element.Name), limit), nil
		}
		if a.Kind == page.AnswerDialog {
			described.Input = strings.TrimSpace(fmt.Sprintf("accept=%t %s", a.Accept, described.Input))
		}
		if a.Outcome == artifact.ActionError {
			described.Failed = words.Clip(cmp.Or(a.Error, string(a.Cause), a.Outcome), limit)
		}
		out.Actions = append(out.Actions, described)
	}
	messages := slices.Clone(s.Alerts)
	for _, note := range s.Notes {
		messages = append(messages, note.Message)
	}
	for _, message := range messages[:min(len(messages), itemsPerStep)] {
		out.Notes = append(out.Notes, words.Clip(message, limit))
	}
	return out
}
