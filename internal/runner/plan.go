// Package runner plans a matrix and carries out its runs.
package runner

import (
	"fmt"
	"strings"
	"time"

	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/pattern"
	"errand/internal/secret"
	"errand/internal/task"
)

// maxRuns bounds the runs of one matrix.
const maxRuns = 250_000

// Site is a base URL that tasks run against.
type Site struct {
	Name     string // tells its columns from another site's; empty when there is one site
	URL      string
	Override bool // it also replaces the origin of absolute URLs
}

// Request is what a user asked to run.
type Request struct {
	Tasks  []*task.Task
	Agents []string // selectors
	Sites  []Site   // at least one; its URL may be empty
	Runs   int      // zero means each task's own
	Today  time.Time
	Limits Limits
	Judge  string // the judge's model; empty skips the judge
}

// Plan is a matrix: every task with every agent on every site.
type Plan struct {
	Cells  []*Cell
	Today  time.Time
	Digest string
	Shard  *artifact.Shard
	// Elsewhere holds the cells of the other shards.
	Elsewhere []*Cell
}

// Cell is one task, bound to its site and day, with one agent. It survives
// encoding/json.
type Cell struct {
	Task     *task.Task
	Agent    string // the selector
	Column   string // the selector, with the site's name if it has one
	Position int
	K        int
	Required int
	Today    time.Time
	Rules    artifact.Rules
}

// Job is one run to make.
type Job struct {
	*Cell
	Role  artifact.Role
	Trial int
	// Amend, if set, changes the terms of the run's account.
	Amend func(*meter.Terms)
}

// ID names the job's run.
func (j Job) ID() string { return artifact.RunID(j.Task.ID, j.Column, j.Role, j.Trial) }

// Ticket is a job as a scheduler sees it. It holds names, and nothing that its
// task says.
type Ticket struct {
	Task, Column, Agent string
	Site                string        // the entry origin
	Role                artifact.Role `json:",omitempty"`
	Trial               int
	// Locks are digests, since an implied lock can be named after a file.
	Locks []string `json:",omitempty"`
}

// Ticket returns the job's ticket.
func (j Job) Ticket() Ticket {
	t := Ticket{Task: j.Task.ID, Column: j.Column, Agent: j.Agent, Site: pattern.Origin(j.Task.EntryURL), Role: j.Role, Trial: j.Trial}
	for _, name := range j.Task.Locks {
		t.Locks = append(t.Locks, artifact.Digest([]byte(name)))
	}
	return t
}

// ID names the ticket's run.
func (t Ticket) ID() string { return artifact.RunID(t.Task, t.Column, t.Role, t.Trial) }

// Key returns the cell's identity in a manifest.
func (c *Cell) Key() artifact.CellKey { return artifact.CellKey{TaskID: c.Task.ID, Agent: c.Column} }

// Samples lists the cell's planned runs.
func (c *Cell) Samples() []Job {
	jobs := make([]Job, c.K)
	for trial := range jobs {
		jobs[trial] = Job{Cell: c, Trial: trial}
	}
	return jobs
}

// NewPlan binds the tasks and lays out the cells.
func NewPlan(req Request) (*Plan, error) {
	plan := &Plan{Today: req.Today}
	var identity strings.Builder
	runs := 0
	for _, t := range req.Tasks {
		k, required := t.Trials(req.Runs)
		if runs += min(k, maxRuns+1) * len(req.Sites) * len(req.Agents); runs > maxRuns {
			return nil, fmt.Errorf("this matrix has more than the limit of %d runs; lower -k, or run fewer tasks or agents at a time", maxRuns)
		}
		for _, site := range req.Sites {
			bound, err := t.Bind(task.Binding{Today: req.Today, BaseURL: site.URL, Override: site.Override})
			if err != nil {
				return nil, err
			}
			rules := artifact.Rules{TimeoutMs: req.Limits.Time(t.Timeout).Milliseconds(), MaxCost: req.Limits.Cap(t)}
			if t.Judge != "" {
				rules.Judge = req.Judge
			}
			for _, selector := range req.Agents {
				column := selector
				if site.Name != "" {
					column += "@" + site.Name
				}
				plan.Cells = append(plan.Cells, &Cell{
					Task: bound, Agent: selector, Column: column,
					Position: len(plan.Cells), K: k, Required: required, Today: req.Today, Rules: rules,
				})
				fmt.Fprintln(&identity, t.ID, t.Digest, column, k, required)
			}
		}
	}
	plan.Digest = artifact.Digest([]byte(identity.String()))
	return plan, nil
}

// Runs counts the planned runs.
func (p *Plan) Runs() int {
	n := 0
	for _, c := range p.Cells {
		n += c.K
	}
	return n
}

// Manifest is the plan as a run folder records it, with no results yet.
func (p *Plan) Manifest() artifact.Manifest {
	m := artifact.Manifest{
		Cells: make([]artifact.Cell, len(p.Cells)),
		Today: p.Today.Format(time.DateOnly), Plan: p.Digest, Shard: p.Shard,
	}
	for i, c := range p.Cells {
		m.Cells[i] = c.Record()
	}
	for _, c := range p.Elsewhere {
		m.Elsewhere = append(m.Elsewhere, c.Record())
	}
	return m
}

// Record is the cell as a manifest records it, with no results yet.
func (c *Cell) Record() artifact.Cell {
	record := artifact.Cell{
		TaskID: c.Task.ID, Goal: maskURLs(c.Task.Goal), Model: c.Column, Tags: c.Task.Tags,
		EntryURL: secret.MaskURL(c.Task.EntryURL), Position: c.Position,
		PassK:       artifact.PassK{K: c.K, Required: c.Required},
		Fingerprint: artifact.Fingerprint{Task: c.Task.Digest},
		Rules:       c.Rules,
	}
	for _, job := range c.Samples() {
		record.RunIDs = append(record.RunIDs, job.ID())
	}
	return artifact.Summarize(record, nil)
}
