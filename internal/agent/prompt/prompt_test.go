package prompt_test

import (
	"strings"
	"testing"
	"time"

	"errand/internal/agent"
	"errand/internal/agent/prompt"
	"errand/internal/task"
)

func TestTaskTellsAllButTheSolution(t *testing.T) {
	got := prompt.Task(agent.Brief{
		Goal: "Buy a mug.\nPay by card.", Today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC),
		Inputs: []task.Input{{Name: "zip", Value: "94016"}}, Secrets: []string{"USER", "PIN"}, Files: []string{"cv.pdf"},
	})
	for _, want := range []string{"Buy a mug.\nPay by card.", "Saturday, 2027-01-02", "zip: 94016", "{{USER}}, {{PIN}}", "cv.pdf"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	if got := prompt.Task(agent.Brief{Goal: "Look", Solution: make([]task.Step, 1)}); got != "Task: Look" {
		t.Errorf("a bare goal is worded as %q", got)
	}
}
