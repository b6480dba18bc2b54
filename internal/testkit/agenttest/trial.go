package agenttest

import (
	"cmp"
	"testing"

	"errand/internal/agent"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/must"
)

// Setup describes a run of a pixel agent.
type Setup struct {
	Model string
	task.Agent
	// Brief needs no goal, account or viewport.
	Brief agent.Brief
	Cap   money.USD
}

// Trial is a run before one vendor's fake.
type Trial[Request any] struct {
	*Run
	Server  *fake.Server
	Account *meter.Account
	Last    Request // as the model saw it
}

// NewTrial starts a run of the agent that create makes, whose model gives the replies in
// order and then repeats the last. start runs the vendor's fake.
func NewTrial[Request, Reply any](t testing.TB, create func(agent.Config) (agent.Agent, error),
	start func(testing.TB, func(Request) Reply) *fake.Server, s Setup, replies ...Reply,
) *Trial[Request] {
	t.Helper()
	trial, next := new(Trial[Request]), fake.Sequence[Request](replies...)
	trial.Server = start(t, func(r Request) Reply {
		trial.Last = r
		return next(r)
	})
	trial.Account = Account(t, trial.Server, meter.Terms{Cap: s.Cap})
	s.Brief.Goal, s.Brief.Account = "Buy socks", trial.Account
	s.Brief.Viewport = cmp.Or(s.Brief.Viewport, page.Viewport{Width: 1280, Height: 800})
	trial.Run = Begin(t, create, agent.Config{Model: must.Get(meter.ParseModel(s.Model)), Agent: s.Agent}, s.Brief)
	return trial
}
