package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"errand/internal/artifact"
	"errand/internal/report"
	"errand/internal/runner"
	"errand/internal/words"
)

// progress prints a line for each finished run. On a terminal it also keeps the
// runs under way in view, below those lines.
type progress struct {
	env  *Env
	live bool

	mu          sync.Mutex
	total, done int
	spent       artifact.Usage
	running     []*underWay
	drawn       int // the lines of the live view
	ticker      *time.Timer
}

type underWay struct {
	id, label string
	since     time.Time
	steps     int
	spent     artifact.Usage
}

func newProgress(env *Env) *progress {
	p := &progress{env: env}
	if _, _, isTerminal := env.terminal(env.Stderr); isTerminal && env.getenv("CI") == "" {
		p.live = true
		p.tick()
	}
	return p
}

func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		p.draw("")
		p.ticker = time.AfterFunc(200*time.Millisecond, p.tick)
	}
}

func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		p.live = false
		p.ticker.Stop()
		p.draw("")
	}
}

func (p *progress) Queued(runs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += runs
}

func (p *progress) Started(job runner.Job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, &underWay{id: job.ID(), label: label(job), since: time.Now()})
}

func (p *progress) stepped(job runner.Job, steps int, spent artifact.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := job.ID()
	for _, r := range p.running {
		if r.id == id {
			r.steps, r.spent = steps, spent
		}
	}
}

func (p *progress) Finished(job runner.Job, run *artifact.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = slices.DeleteFunc(p.running, func(r *underWay) bool { return r.id == run.RunID })
	p.done++
	p.spent.Add(run.Usage)
	p.draw(fmt.Sprintf("[%*d/%d] %s\n", len(fmt.Sprint(p.total)), p.done, p.total, runLine(job, run)))
}

func runLine(job runner.Job, run *artifact.Run) string {
	line := fmt.Sprintf("%-4s  %s: %s, %s, %.1f s", run.Verdict, label(job),
		words.Count(len(run.Steps), "step"), run.Usage.CostText(), float64(run.FinishedAtMs-run.StartedAtMs)/1000)
	if run.Status != artifact.Completed {
		line += ", " + string(run.Status)
	}
	if run.Verdict == artifact.Unmeasured || run.Role == artifact.Replay && run.Error != "" {
		line += ": " + report.Plain(run.Error)
	}
	return line
}

func label(job runner.Job) string {
	name := job.Task.ID + " / " + job.Column
	switch {
	case job.Role == artifact.Replay:
		return name + " (replay)"
	case job.Role == artifact.Extra:
		return fmt.Sprintf("%s (extra trial %d)", name, job.Trial+1)
	case job.K > 1:
		return fmt.Sprintf("%s #%d", name, job.Trial+1)
	}
	return name
}

// draw replaces the live view, and prints lasting text above it.
func (p *progress) draw(lasting string) {
	var out strings.Builder
	if p.drawn > 0 {
		out.WriteString("\r" + ansi.CursorUp(p.drawn) + ansi.EraseScreenBelow)
	}
	out.WriteString(lasting)
	p.drawn = 0
	if p.live {
		width, height, _ := p.env.terminal(p.env.Stderr)
		for _, line := range p.view(max(0, height-2)) {
			out.WriteString(ansi.Truncate(line, width-1, "…") + "\n")
			p.drawn++
		}
	}
	fmt.Fprint(p.env.Stderr, out.String())
}

func (p *progress) view(room int) []string {
	var lines []string
	spent := p.spent
	for i, r := range p.running {
		spent.Add(r.spent)
		if i < room {
			lines = append(lines, fmt.Sprintf("  … %s: step %d, %s, %.0f s", r.label, r.steps+1, r.spent.CostText(), time.Since(r.since).Seconds()))
		}
	}
	return append(lines, fmt.Sprintf("%d of %d done, %d running, %s spent", p.done, p.total, len(p.running), spent.CostText()))
}
