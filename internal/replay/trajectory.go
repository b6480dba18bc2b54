// Package replay keeps the steps of a passing run in a small file, and follows
// them again with no model.
package replay

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"errand/internal/artifact"
	"errand/internal/page"
)

// version is that of the file format.
const version = 1

// Trajectory is what an agent did in a run that passed.
type Trajectory struct {
	Version int    `yaml:"version"`
	TaskID  string `yaml:"task"`
	Agent   string `yaml:"agent"`
	// Task is the task's fingerprint. A trajectory with another is stale.
	Task string `yaml:"fingerprint"`
	// Recorded is the day that relative dates counted from, as 2006-01-02. It is
	// empty when there are no dates, so that recording again changes nothing.
	Recorded string `yaml:"recorded,omitempty"`
	// Viewport is set for a pixel agent, whose points hold only on its own screen.
	Viewport *Viewport `yaml:"viewport,omitempty,flow"`
	Steps    []Step    `yaml:"steps,omitempty"`
	// Answer is set only when an assertion graded it.
	Answer *Answer `yaml:"answer,omitempty"`
}

// Viewport is page.Viewport as the file spells it.
type Viewport struct {
	Width  int     `yaml:"width"`
	Height int     `yaml:"height"`
	Scale  float64 `yaml:"scale,omitempty"`
	Mobile bool    `yaml:"mobile,omitempty"`
}

// Step is one action. Its plain fields are those of page.Action.
type Step struct {
	Do        page.Kind    `yaml:"do"`
	On        Target       `yaml:"target,omitempty,flow"`
	Via       []page.Point `yaml:"via,omitempty,flow"`
	To        Target       `yaml:"to,omitempty,flow"`
	Text      string       `yaml:"text,omitempty"`
	Key       string       `yaml:"key,omitempty"`
	Modifiers string       `yaml:"modifiers,omitempty"`
	Button    string       `yaml:"button,omitempty"`
	Count     int          `yaml:"count,omitempty"`
	Direction string       `yaml:"direction,omitempty"`
	DX        float64      `yaml:"dx,omitempty"`
	DY        float64      `yaml:"dy,omitempty"`
	Seconds   float64      `yaml:"seconds,omitempty"`
	// URL is a path when it is on the origin where the run began, which may differ next time.
	URL    string `yaml:"url,omitempty"`
	Tab    string `yaml:"tab,omitempty"`
	Accept bool   `yaml:"accept,omitempty"`
}

// Target is an element by what it is, since refs do not outlive a page.
type Target struct {
	Role string `yaml:"role,omitempty"`
	Name string `yaml:"name,omitempty"`
	Near string `yaml:"near,omitempty"`
	// Date stands for the name of a calendar day.
	Date string `yaml:"date,omitempty"`
	CSS  string `yaml:"css,omitempty"`
	Text string `yaml:"text,omitempty"`
	// At is a point from the top left of the element, where the place matters. With
	// no element, it is from the top left of the viewport.
	At *page.Point `yaml:"at,omitempty"`
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9-]+`)

// path gives each selector a file name that is its own on every system.
func path(dir, taskID, agent string) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(agent), "-")
	if name != agent {
		name += fmt.Sprintf("-%.3x", sha256.Sum256([]byte(agent)))
	}
	return filepath.Join(dir, taskID+"."+name+".yaml")
}

// Save writes a trajectory into dir, in place of that task and agent's last.
func Save(dir string, t Trajectory) error {
	data, err := yaml.Dump(t, yaml.WithLineWidth(-1))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return artifact.WriteFile(path(dir, t.TaskID, t.Agent), data)
}

// Load reads a task and agent's trajectory. The error is fs.ErrNotExist if there
// is none.
func Load(dir, taskID, agent string) (Trajectory, error) {
	file := path(dir, taskID, agent)
	data, err := os.ReadFile(file)
	if err != nil {
		return Trajectory{}, err
	}
	var t Trajectory
	if err = yaml.Load(data, &t, yaml.WithKnownFields()); err == nil {
		err = t.check(taskID, agent)
	}
	if err != nil {
		return Trajectory{}, &fs.PathError{Op: "read", Path: file, Err: err}
	}
	return t, nil
}

func (t Trajectory) check(taskID, agent string) error {
	if t.Version != version {
		return fmt.Errorf("its version is %d, and this errand reads version %d", t.Version, version)
	}
	if t.TaskID != taskID || t.Agent != agent {
		return fmt.Errorf("it is for the task %q and the agent %q", t.TaskID, t.Agent)
	}
	if _, err := time.Parse(time.DateOnly, t.Recorded); t.Recorded != "" && err != nil {
		return fmt.Errorf("recorded is %q, which is not a date such as 2006-01-02", t.Recorded)
	}
	for i, s := range t.Steps {
		if !repeatable(s.Do) {
			return fmt.Errorf("step %d: %q is not an action", i+1, s.Do)
		}
	}
	if t.Answer != nil && len(t.Answer.Shown) == 0 && t.Answer.Page == "" {
		return errors.New("its answer needs shown or page, to tie it to the site")
	}
	return nil
}
