// Package agent is the contract between the step loop and every kind of agent.
// An agent is a Decider or a Driver. Neither ever sees a task's assertions.
package agent

import (
	"context"
	"errors"
	"time"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/secret"
	"errand/internal/task"
)

// Agent is made once for a matrix and serves its runs in parallel. One that
// holds processes also implements io.Closer.
type Agent interface {
	Info() Info
}

// Info is what the loop and the record need to know about an agent.
type Info struct {
	Adapter string
	// Model is zero for an agent that calls none.
	Model meter.Model
	Sight page.Sight
	// AnswersDialogs leaves confirm and prompt boxes open for the agent. For the
	// others they are accepted, and reported in a note.
	AnswersDialogs bool
	// StopsOnLoop has the agent warned once of a cycle and stopped at the next.
	StopsOnLoop bool
	// KeepsSecrets marks a driver that may run a task with secrets.
	KeepsSecrets bool
	// External marks an agent that could reach a model without the meter. A run of
	// it with no metered call is shown as unmetered.
	External bool
	// Viewport, when set, replaces the task's.
	Viewport *page.Viewport
	// Prompt is all of the fixed text sent to the model. It enters the fingerprint.
	Prompt string
	// Settings are recorded with each run, and enter the fingerprint.
	Settings map[string]string
}

// Preparer is an agent with something to check or install before any run starts.
// Info may be more complete afterwards.
type Preparer interface {
	Prepare(ctx context.Context, progress func(line string)) error
}

// Brief is what an agent is told about a run.
type Brief struct {
	Goal     string
	EntryURL string
	Inputs   []task.Input
	Secrets  []string // names; the agent types {{NAME}}
	Files    []string // names of the files that it may upload
	Today    time.Time
	Viewport page.Viewport
	MaxSteps int
	// Confirmed says that the task allows what a vendor asks confirmation for.
	Confirmed bool
	// Solution is the task's reference path. Only the solution agent reads it.
	Solution []task.Step
	// Account meters every model call of the run.
	Account *meter.Account
	// Waiting stops the run's clock, while the agent's program starts.
	Waiting func() (done func())
}

// ErrHung says that an agent's program stopped answering. The run is then
// unmeasured, also when its time ran out meanwhile.
var ErrHung = errors.New("hung")

// Decider turns observations into actions, which errand carries out.
type Decider interface {
	Agent
	Begin(ctx context.Context, brief Brief) (Session, error)
}

// Session is a decider's memory of one run. One that holds resources also
// implements io.Closer.
type Session interface {
	// Decide returns an error only when the provider or errand broke, or the meter
	// refused. It wraps the cause, so that errors.Is finds the meter's errors.
	Decide(ctx context.Context, turn Turn) (Decision, error)
}

// Seeker is a Session that knows what it will look for.
type Seeker interface {
	// Seek fits the agent's Sight to its next Decide.
	Seek(*page.Sight)
}

// Turn is the input of one step.
type Turn struct {
	Step        int // from 0
	Observation *page.Observation
	// Outcomes has one entry for each action of the last decision.
	Outcomes []page.Outcome
	// Warning tells the agent that it is going round in a loop.
	Warning string
}

// Decision is the output of one step. Its actions run in order until one fails.
type Decision struct {
	Actions []page.Action
	Text    string // narration
	// Saw is the page as the model read it, if that is not Observation.Text.
	Saw       string
	Questions []artifact.Question
	Repairs   int
	// StopReason is the provider's own word for why the reply ended.
	StopReason string
	// Uncounted marks a scripted agent's waiting or searching. It is recorded, but
	// is no step towards the limit or a loop. The agent bounds these itself.
	Uncounted bool
	// End, when set, ends the run after the actions.
	End *Ending
}

// Ending is an agent's own end of a run.
type Ending struct {
	Status artifact.Status
	Answer string
	Reason string // why, unless it completed
}

// Driver operates the browser by itself, over CDP.
type Driver interface {
	Agent
	// Drive returns when the agent ends the run, or promptly once ctx is done. Its
	// errors are those of Session.Decide, and those of Stage.Step.
	Drive(ctx context.Context, brief Brief, stage Stage) (Ending, error)
}

// Stage is what a driver works with. The entry page is already open.
type Stage struct {
	// CDP is the WebSocket address of a browser that serves this run alone.
	CDP     string
	Secrets *secret.Set
	Files   map[string]string // paths by name
	// Step records a step whose actions have been carried out. An error means that
	// the run is over: the driver must stop, and return that error.
	Step func(Report) error
}

// Report is a driver's account of one step.
type Report struct {
	Text     string
	Saw      string // the page as the agent read it, if it tells
	Actions  []page.Action
	Outcomes []page.Outcome // one for each action that was tried
	// Last marks the step that ends the run, which the step limit lets through.
	Last bool
}

// Config is what a selector and its entry in the project file ask of an agent. The
// entry's keys and values were checked when the file was read.
type Config struct {
	Model meter.Model
	task.Agent
	// Environ is the environment, for agents that start processes.
	Environ []string
}
