package stats

import (
	"cmp"
	"slices"

	"errand/internal/artifact"
	"errand/internal/money"
)

const (
	// Significance is the p-value below which a difference is not put down to chance.
	Significance = 0.05
	// closeRatio is the ratio of costs or times below which two agents are level.
	closeRatio = 1.05
)

// Call says what the data shows about two agents on one measure.
type Call string

// The calls of a contest.
const (
	Won      Call = "won"       // the leader is ahead by more than chance explains
	Leads    Call = "leads"     // the leader is ahead, but that may be chance
	Level    Call = "level"     // neither is ahead
	NoData   Call = "no_data"   // one has no samples
	NoPasses Call = "no_passes" // one never passed, and failing early is not being cheap or quick
	Unknown  Call = "unknown"   // a cost is unpriced, unmetered or too uncertain
)

// Contest is the comparison of two agents on one measure.
type Contest struct {
	Call Call `json:"call"`
	// Leader is the agent that is ahead, when the call is Won or Leads.
	Leader string `json:"leader,omitempty"`
	// Ratio is the larger value over the smaller, and zero when the smaller is zero.
	Ratio float64 `json:"ratio,omitempty"`
	P     float64 `json:"p"`
	// Tasks is how many tasks the contest rests on.
	Tasks int `json:"tasks"`
	// Values has each agent's mean over those tasks: a rate, dollars or milliseconds.
	Values [2]float64 `json:"values"`
	// Costs words Values, in a contest of cost.
	Costs []string `json:"costs,omitempty"`
}

// Contests compares two agents on each measure. Cost and time are those of
// passing runs, on tasks that both agents passed.
type Contests struct {
	Success Contest `json:"success"`
	Cost    Contest `json:"cost"`
	Time    Contest `json:"time"`
}

// Comparison compares two agents on the tasks that both were given.
type Comparison struct {
	Agents  [2]string        `json:"agents"`
	Overall Contests         `json:"overall"`
	Tasks   []TaskComparison `json:"-"`
}

// TaskComparison compares two agents on one task.
type TaskComparison struct {
	Task string `json:"task"`
	Contests
	Cells [2]*Cell `json:"-"`
}

// Compare compares two agents, pairing their runs by task.
func (s *Summary) Compare(a, b string) Comparison {
	c := Comparison{Agents: [2]string{a, b}}
	var pairs [][2]*Cell
	for _, t := range s.Tasks {
		if pair := [2]*Cell{t.Cell(a), t.Cell(b)}; pair[0] != nil && pair[1] != nil {
			pairs = append(pairs, pair)
			c.Tasks = append(c.Tasks, TaskComparison{t.ID, contests(c.Agents, [][2]*Cell{pair}), pair})
		}
	}
	c.Overall = contests(c.Agents, pairs)
	return c
}

// Leaders compares the two agents with the highest pass rates, the higher first.
// Reference agents stand aside if two others remain. It returns nil unless two
// agents have samples.
func (s *Summary) Leaders() *Comparison {
	agents := slices.DeleteFunc(slices.Clone(s.Agents), func(a *Agent) bool { return a.Rate.Runs == 0 })
	if len(agents) < 2 {
		return nil
	}
	if others := slices.DeleteFunc(slices.Clone(agents), func(a *Agent) bool { return a.Reference }); len(others) >= 2 {
		agents = others
	}
	slices.SortStableFunc(agents, func(a, b *Agent) int { return cmp.Compare(b.Rate.Value, a.Rate.Value) })
	return new(s.Compare(agents[0].Name, agents[1].Name))
}

func contests(agents [2]string, pairs [][2]*Cell) Contests {
	var rates [][2]Rate
	var passed [][2][]*artifact.Run
	for _, pair := range pairs {
		if pair[0].Rate.Runs > 0 && pair[1].Rate.Runs > 0 {
			rates = append(rates, [2]Rate{pair[0].Rate, pair[1].Rate})
		}
		if a, b := passing(pair[0]), passing(pair[1]); len(a) > 0 && len(b) > 0 {
			passed = append(passed, [2][]*artifact.Run{a, b})
		}
	}
	if len(rates) == 0 {
		none := Contest{Call: NoData, P: 1}
		return Contests{none, none, none}
	}
	c := Contests{Success: successContest(agents, rates)}
	if len(passed) == 0 {
		c.Cost = Contest{Call: NoData, P: 1}
		if !anyBothPassed(rates) {
			c.Cost.Call = NoPasses
		}
		c.Time = c.Cost
		return c
	}
	c.Cost = costContest(agents, passed)
	c.Time = lowerWins(agents, passed, func(r *artifact.Run) float64 { return float64(ActiveMs(r)) })
	return c
}

func passing(c *Cell) (runs []*artifact.Run) {
	for _, r := range c.samples {
		if r.Verdict == artifact.Pass {
			runs = append(runs, r)
		}
	}
	return runs
}

func anyBothPassed(rates [][2]Rate) bool {
	for _, pair := range rates {
		if pair[0].Passes > 0 && pair[1].Passes > 0 {
			return true
		}
	}
	return false
}

func successContest(agents [2]string, rates [][2]Rate) Contest {
	c := Contest{Call: Level, Tasks: len(rates)}
	for _, pair := range rates {
		for side, r := range pair {
			c.Values[side] += r.Value / float64(len(rates))
		}
	}
	var excess float64
	c.P, excess = exactTest(rates)
	const rounding = 1e-9
	if lead := c.Values[0] - c.Values[1]; lead > rounding || lead < -rounding {
		c.decide(agents, lead, excess)
	}
	return c
}

func costContest(agents [2]string, passed [][2][]*artifact.Run) Contest {
	var usage [2]artifact.Usage // each agent's mean over the tasks
	for _, pair := range passed {
		for side, runs := range pair {
			for _, r := range runs {
				u, n := SpendOf(r).Own, money.USD(len(runs)*len(passed))
				u.Cost, u.Uncertain = u.Cost/n, u.Uncertain/n
				usage[side].Add(u)
			}
		}
	}
	c := lowerWins(agents, passed, func(r *artifact.Run) float64 { return SpendOf(r).Own.Cost.Dollars() })
	a, b := usage[0], usage[1]
	overlap := a.Uncertain+b.Uncertain > 0 && a.Cost <= b.Spent() && b.Cost <= a.Spent()
	if !CostOf(a).Known || !CostOf(b).Known || overlap {
		c = Contest{Call: Unknown, P: 1, Tasks: len(passed)}
	}
	for _, u := range usage {
		// Dividing each run's cost leaves dust, which would make $0.10 read as $0.1000.
		const dust = money.Dollar / 1e9
		u.Cost = (u.Cost + dust/2) / dust * dust
		c.Costs = append(c.Costs, u.CostText())
	}
	return c
}

// lowerWins compares a measure of passing runs, of which less is better.
func lowerWins(agents [2]string, passed [][2][]*artifact.Run, measure func(*artifact.Run) float64) Contest {
	c := Contest{Call: Level, Tasks: len(passed)}
	values := make([][2][]float64, len(passed))
	for i, pair := range passed {
		for side, runs := range pair {
			for _, r := range runs {
				values[i][side] = append(values[i][side], measure(r))
			}
			c.Values[side] += mean(values[i][side]) / float64(len(passed))
		}
	}
	var excess float64
	c.P, excess = rankTest(values)
	if a, b := c.Values[0], c.Values[1]; max(a, b) > min(a, b)*closeRatio {
		c.decide(agents, b-a, excess)
	}
	return c
}

// decide names the leader. lead and excess are positive when the means and the
// test favour the first agent; a win needs them to agree.
func (c *Contest) decide(agents [2]string, lead, excess float64) {
	c.Call, c.Leader = Leads, agents[0]
	if lead < 0 {
		c.Leader = agents[1]
	}
	if c.P < Significance && lead*excess > 0 {
		c.Call = Won
	}
	if smaller := min(c.Values[0], c.Values[1]); smaller > 0 {
		c.Ratio = max(c.Values[0], c.Values[1]) / smaller
	}
}
