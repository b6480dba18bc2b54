package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/internal/artifact"
	"errand/internal/words"
)

// Diagnosis holds the findings of a folder, which know more than those of a
// single run: what passing runs of the same task did and met.
type Diagnosis struct {
	// Runs has the findings of each run that has any, the likeliest cause first.
	Runs map[*artifact.Run][]artifact.Finding
	// Groups has each problem once, the one to fix first at the top.
	Groups []*Group
}

// Group is one problem, across the planned runs that met it.
type Group struct {
	Kind     string `json:"kind"`
	Owner    string `json:"owner"`
	Headline string `json:"headline"`
	// Extent says how many runs met it, as in "5 of 6 failed runs of checkout".
	Extent string   `json:"extent"`
	Advice string   `json:"advice"`
	Tasks  []string `json:"tasks"`
	Agents []string `json:"agents"`
	// Caused counts the runs that did not pass and have this as their likeliest cause.
	Caused int `json:"caused"`
	// Cases has one entry for each run, and Example is the finding of the first.
	Cases   []Case           `json:"cases"`
	Example artifact.Finding `json:"example"`
	// Detail is what that example adds to the headline, if anything.
	Detail string `json:"detail,omitempty"`

	rank     rank
	perAgent bool
	// unsolved marks a problem on a task that no run passed.
	unsolved bool
}

// Case is a finding in a run.
type Case struct {
	RunID string `json:"runId"`
	Step  int    `json:"step"`

	run     *artifact.Run
	finding finding
}

// Sentence words the group in full.
func (g *Group) Sentence() string { return g.Headline + ", in " + g.Extent }

// maxGuides bounds the passing paths that each failed run is compared with.
const maxGuides = 32

// record is what the passing runs of a task show to be harmless.
type record struct {
	guides []*trace
	paths  map[string]bool
	// met has the keys of their findings, and answered the controls that gave them a message.
	met, answered map[string]bool
}

// Folder diagnoses every run of a folder, and groups the findings.
func Folder(f *artifact.Folder) *Diagnosis {
	traces, passed := make([]*trace, len(f.Runs)), map[string]*record{}
	for i, r := range f.Runs {
		traces[i] = newTrace(r)
		if r.Verdict == artifact.Pass {
			if passed[r.TaskID] == nil {
				passed[r.TaskID] = &record{paths: map[string]bool{}, met: map[string]bool{}, answered: map[string]bool{}}
			}
			passed[r.TaskID].add(traces[i])
		}
	}
	d := &Diagnosis{Runs: map[*artifact.Run][]artifact.Finding{}, Groups: []*Group{}}
	groups := map[string]*Group{}
	for _, t := range traces {
		findings := examine(t)
		if rec := passed[t.TaskID]; rec != nil && t.failed {
			findings = rec.refine(t, findings)
		}
		if len(findings) > 0 {
			d.Runs[t.Run] = public(findings)
		}
		if t.Role == artifact.Sample {
			d.group(groups, t, findings, passed[t.TaskID] == nil)
		}
	}
	d.finish(f.Runs)
	return d
}

func (rec *record) add(t *trace) {
	var path strings.Builder
	for _, m := range t.moves {
		path.WriteString(m.key + "\n")
	}
	if !rec.paths[path.String()] && len(rec.guides) < maxGuides {
		rec.paths[path.String()], rec.guides = true, append(rec.guides, t)
	}
	// Examined as if it had failed on any page, a pass gives up all that it met.
	strict := *t
	strict.failed, strict.lastPage = true, 0
	for _, f := range examine(&strict) {
		// A request that a passing run had to repeat is a fault all the same.
		if !f.retried {
			rec.met[f.key()] = true
		}
		if f.Kind == Validation && f.rank > passing {
			rec.answered[f.Element] = true
		}
	}
}

// refine drops what passing runs met too, and adds where the run left their path.
func (rec *record) refine(t *trace, findings []finding) []finding {
	findings = slices.DeleteFunc(findings, func(f finding) bool { return f.ambient && rec.met[f.key()] })
	left, found := t.departure(rec.guides)
	if !found {
		return findings
	}
	// Where passing runs were answered with a message too, this run's is a confirmation.
	findings = slices.DeleteFunc(findings, func(f finding) bool { return f.Kind == Validation && rec.answered[f.Element] })
	for i, f := range findings {
		// Once a run is off the path, a page that turns it down is doing its job.
		offPath := left.rank == turning && left.Step != wholeRun && f.Step >= left.Step
		if offPath && f.Owner == Site && (f.rank == hindered || f.Kind == Validation) {
			findings[i].rank = min(f.rank, symptom)
			findings[i].Owner, findings[i].Advice = Agent, "Passing runs did not meet this. See where this run left their path."
		}
	}
	return ranked(append(findings, left))
}

// group files a run under its likeliest cause, and under its other problems of the site.
func (d *Diagnosis) group(groups map[string]*Group, t *trace, findings []finding, unsolved bool) {
	for i, f := range findings[:min(len(findings), maxFindings)] {
		cause := i == 0 && t.Verdict != artifact.Pass
		// What else went wrong at the same step most likely followed from the first finding.
		if !cause && (f.Owner != Site || i > 0 && f.Step == findings[0].Step) {
			continue
		}
		key := f.Owner + f.key()
		if f.perAgent {
			key += "\x00" + t.Agent
		}
		g := groups[key]
		if g == nil {
			g = &Group{Kind: f.Kind, Owner: f.Owner, Headline: cmp.Or(f.headline, f.Message), perAgent: f.perAgent}
			groups[key], d.Groups = g, append(d.Groups, g)
		}
		g.Cases = append(g.Cases, Case{t.RunID, f.Step, t.Run, f})
		if cause {
			last := len(g.Cases) - 1
			g.Cases[g.Caused], g.Cases[last] = g.Cases[last], g.Cases[g.Caused]
			g.Caused, g.rank, g.unsolved = g.Caused+1, max(g.rank, f.rank), g.unsolved || unsolved
		}
	}
}

func (d *Diagnosis) finish(runs []*artifact.Run) {
	byTask, byAgent := map[tallyKey]int{}, map[tallyKey]int{}
	for _, r := range runs {
		if r.Role == artifact.Sample {
			byTask[tallyKey{r.TaskID, r.Verdict}]++
			byAgent[tallyKey{r.Agent, r.Verdict}]++
		}
	}
	for _, g := range d.Groups {
		for _, c := range g.Cases {
			g.Tasks, g.Agents = append(g.Tasks, c.run.TaskID), append(g.Agents, c.run.Agent)
		}
		g.Tasks, g.Agents = distinct(g.Tasks), distinct(g.Agents)
		first := g.Cases[0]
		g.Extent, g.Example, g.Advice = g.extent(byTask, byAgent), first.finding.Finding, first.finding.Advice
		if first.finding.detail != "" {
			g.Detail = fmt.Sprintf("In %s: %s", first.run.TaskID, first.finding.detail)
		}
	}
	slices.SortStableFunc(d.Groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.Caused, a.Caused),
			cmp.Compare(b.rank, a.rank), cmp.Compare(len(b.Cases), len(a.Cases)))
	})
}

type tallyKey struct {
	name    string
	verdict artifact.Verdict
}

func distinct(s []string) []string {
	slices.Sort(s)
	return slices.Clone(slices.Compact(s))
}

// urgency puts causes before symptoms however many runs show the symptom, and a
// site's fault that stopped every agent before one that some got past.
func (g *Group) urgency() int {
	switch strong := g.rank >= hindered; {
	case g.Kind == NoAttempt:
		return 0
	case g.Caused == 0:
		return 1
	case g.Owner == Infrastructure:
		return 5
	case strong && g.unsolved:
		return 6
	case strong:
		return 4
	case g.Owner == Site:
		return 3
	default:
		return 2
	}
}

func (g *Group) extent(byTask, byAgent map[tallyKey]int) string {
	met := map[artifact.Verdict]int{}
	for _, c := range g.Cases {
		met[c.run.Verdict]++
	}
	scope, failed := g.Tasks[0], 0
	if len(g.Tasks) > 1 {
		scope = words.Count(len(g.Tasks), "task")
	}
	for _, id := range g.Tasks {
		failed += byTask[tallyKey{id, artifact.Fail}]
	}
	var parts []string
	if n := met[artifact.Fail]; g.perAgent && n > 0 {
		return fmt.Sprintf("%d of its %s, on %s", n, words.Count(byAgent[tallyKey{g.Agents[0], artifact.Fail}], "failed run"), scope)
	} else if n > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", n, words.Count(failed, "failed run")))
	}
	if n := met[artifact.Pass]; n > 0 {
		parts = append(parts, words.Count(n, "passing run"))
	}
	if n := met[artifact.Unmeasured]; n > 0 {
		parts = append(parts, words.Count(n, "unmeasured run"))
	}
	return strings.Join(parts, " and ") + " of " + scope
}
