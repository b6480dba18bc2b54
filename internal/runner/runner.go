package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/browser"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/pattern"
	"errand/internal/secret"
	"errand/internal/task"
)

const defaultTimeout = 10 * time.Minute

// Limits are the user's limits on each run.
type Limits struct {
	MaxCost money.USD     // zero means none
	Timeout time.Duration // replaces the task's own
	// FallbackTimeout applies to a task that has none. Zero means ten minutes.
	FallbackTimeout time.Duration
}

// Time is the time for a run whose task asks for own, which may be zero.
func (l Limits) Time(own time.Duration) time.Duration {
	return cmp.Or(l.Timeout, own, l.FallbackTimeout, defaultTimeout)
}

// Cap is the most that a run of the task may cost, or zero if nothing limits it.
func (l Limits) Cap(t *task.Task) money.USD {
	if l.MaxCost == 0 || t.MaxCost == 0 {
		return max(l.MaxCost, t.MaxCost)
	}
	return min(l.MaxCost, t.MaxCost)
}

// Judge gives the model judge's opinion of a run whose assertions passed.
type Judge func(ctx context.Context, account *meter.Account, rubric string, run *artifact.Run, read func(path string) ([]byte, error)) (*artifact.Judgement, error)

// Runner makes single runs. It is safe for concurrent use, and must not be copied.
type Runner struct {
	Browser *browser.Pool
	Meter   *meter.Meter
	Store   *artifact.Store
	Limits  Limits
	Judge   Judge // nil skips the judge
	// Login follows a login's steps.
	Login agent.Decider
	// Environ holds the secrets, and is the environment of command hooks.
	Environ []string
	NoVideo bool
	// OnStep, if set, is told of each recorded step.
	OnStep func(job Job, steps int, spent artifact.Usage)

	logins logins
}

// Result is a finished run.
type Result struct {
	Run *artifact.Run
	// Fault says what broke, when the run is unmeasured.
	Fault Fault
}

// Fault is the part of a run's surroundings that broke. It tells which other
// runs are likely to break as well.
type Fault string

// The faults.
const (
	FaultRun     Fault = "run" // nothing points beyond this task with this agent
	FaultSite    Fault = "site"
	FaultAgent   Fault = "agent" // its provider, or its process
	FaultBrowser Fault = "browser"
	FaultBudget  Fault = "budget"
)

type faultError struct {
	fault Fault
	error
}

func (e faultError) Unwrap() error { return e.error }

// Secrets reads the values of a task's secrets, its login's included. One that both
// name may go wherever either allows.
func Secrets(t *task.Task, environ []string) (*secret.Set, error) {
	var values []secret.Value
	read := func(secrets []task.Secret, entryURL string) error {
		for _, s := range secrets {
			value := Getenv(environ, s.Name)
			if value == "" {
				return fmt.Errorf("%s: task %s needs the secret %s, but that environment variable is not set", t.File, t.ID, s.Name)
			}
			i := slices.IndexFunc(values, func(v secret.Value) bool { return v.Name == s.Name })
			if i < 0 {
				i, values = len(values), append(values, secret.Value{Name: s.Name, Value: value})
			}
			v := &values[i]
			v.Origins, v.Hosts = append(v.Origins, pattern.Origin(entryURL)), append(v.Hosts, s.Hosts...)
		}
		return nil
	}
	err := read(t.Secrets, t.EntryURL)
	if err == nil && t.Login != nil {
		err = read(t.Login.Secrets, t.Login.EntryURL)
	}
	return secret.New(values), err
}

// Getenv looks a variable up in an environment. The last entry wins, as it does
// for a process.
func Getenv(environ []string, name string) (value string) {
	for _, entry := range environ {
		if v, ok := strings.CutPrefix(entry, name+"="); ok {
			value = v
		}
	}
	return value
}
