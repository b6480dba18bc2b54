package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"errand/internal/agent"
	"errand/internal/agent/calendar"
	"errand/internal/artifact"
	"errand/internal/fleet"
	"errand/internal/gate"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/pattern"
	"errand/internal/runner"
	"errand/internal/task"
	"errand/internal/words"
)

// study is a planned matrix with its agents and limits.
type study struct {
	*workshop
	flags   matrixFlags
	plan    *runner.Plan
	agents  map[string]agent.Agent
	meter   *meter.Meter
	budget  money.USD
	limits  runner.Limits
	gate    runner.Gate
	replays *replays
}

// newStudy plans a matrix. It starts nothing and writes nothing.
func (w *workshop) newStudy(f matrixFlags, tasks []*task.Task) (s *study, err error) {
	s = &study{workshop: w, flags: f, budget: cmp.Or(f.budget, defaultBudget) / money.USD(max(1, f.shard.Count))}
	s.limits = runner.Limits{MaxCost: f.maxCost, Timeout: f.timeout, FallbackTimeout: w.project.Timeout}
	s.meter = w.meter(s.budget)

	request := runner.Request{Runs: f.runs, Today: s.today(), Limits: s.limits}
	if !f.noJudge {
		request.Judge = w.judgeName()
	}
	if request.Agents, err = selectors(f.models); err != nil {
		return nil, err
	}
	if request.Tasks, err = tagged(tasks, f.tags); err != nil {
		return nil, err
	}
	if request.Sites, err = sites(f.baseURLs, w.project); err != nil {
		return nil, err
	}
	if s.agents, err = w.agents(request.Agents, s.meter, tasks...); err != nil {
		return nil, err
	}
	if s.plan, err = runner.NewPlan(request); err != nil {
		return nil, err
	}
	if f.shard.Count > 0 {
		s.plan = s.plan.Part(f.shard)
	}
	if f.baseline != "" {
		if s.gate, err = gate.Load(f.baseline); err != nil {
			return nil, err
		}
	}
	if f.replay {
		s.replays, err = s.loadReplays()
	}
	return s, err
}

// today is fixed once for a matrix, so a resumed one keeps the day on which it began.
// It is the local date as a time in UTC, since a change of clocks can skip a local midnight.
func (s *study) today() time.Time {
	if s.flags.resume {
		earlier, _ := artifact.LoadManifest(s.flags.out) // Trouble with it shows on resuming.
		if day, err := time.Parse(time.DateOnly, earlier.Today); err == nil {
			return day
		}
	}
	return calendar.Midnight(time.Now())
}

func selectors(list []string) ([]string, error) {
	var names []string
	for _, name := range list {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("--models names no agent")
	}
	return names, nil
}

func tagged(tasks []*task.Task, tags []string) ([]*task.Task, error) {
	if len(tags) == 0 {
		return tasks, nil
	}
	var chosen []*task.Task
	var known []string
	for _, t := range tasks {
		known = append(known, t.Tags...)
		if slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(t.Tags, tag) }) {
			chosen = append(chosen, t)
		}
	}
	slices.Sort(known)
	for _, tag := range tags {
		if !slices.Contains(known, tag) {
			return nil, fmt.Errorf("no task has the tag %q; the tags are: %s", tag, cmp.Or(strings.Join(slices.Compact(known), ", "), "(none)"))
		}
	}
	return chosen, nil
}

// sites reads each --base-url, which is URL or NAME=URL.
func sites(baseURLs []string, project *task.Project) ([]runner.Site, error) {
	if len(baseURLs) == 0 {
		return []runner.Site{{URL: project.BaseURL}}, nil
	}
	var list []runner.Site
	for _, given := range baseURLs {
		site := runner.Site{URL: given, Override: true}
		if name, url, named := strings.Cut(given, "="); named && !strings.Contains(name, "/") {
			site.Name, site.URL = name, url
		}
		_, host, _ := strings.Cut(pattern.Origin(site.URL), "://")
		if host == "" {
			return nil, fmt.Errorf("--base-url %q must be an http or https URL, such as http://localhost:3000", given)
		}
		if len(baseURLs) > 1 {
			site.Name = cmp.Or(site.Name, host)
		}
		if slices.ContainsFunc(list, func(other runner.Site) bool { return other.Name == site.Name }) {
			return nil, fmt.Errorf("two base URLs are both called %q; name them, as in --base-url old=URL --base-url new=URL", site.Name)
		}
		list = append(list, site)
	}
	return list, nil
}

// prepareRunner checks the plan, and readies this machine for it. The runner still needs its store.
func (s *study) prepareRunner(ctx context.Context) (*runner.Runner, error) {
	if err := s.preflight(ctx); err != nil {
		return nil, err
	}
	// A gate may add runs, which overlap.
	s.solo = s.flags.jobs == 1 || len(s.plan.Cells) == 1 && s.plan.Cells[0].K == 1 && s.gate == nil
	rn, err := s.runner(ctx, s.meter, !s.flags.noJudge)
	if err != nil {
		return nil, err
	}
	rn.Limits, rn.NoVideo = s.limits, s.flags.noVideo
	return rn, rn.Vet(ctx, s.plan)
}

func (s *study) fingerprints() map[string]artifact.Fingerprint {
	fingerprints := map[string]artifact.Fingerprint{}
	for selector, a := range s.agents {
		fingerprints[selector] = runner.Fingerprint(a.Info())
	}
	return fingerprints
}

// run carries the plan out. It returns no folder if there are no results to show.
func (s *study) run(ctx context.Context) (*artifact.Folder, error) {
	if s.flags.fleet.temporal != "" {
		return s.submit(ctx)
	}
	rn, err := s.prepareRunner(ctx)
	if err != nil {
		return nil, err
	}
	if rn.Store, err = artifact.Open(s.flags.out); err != nil {
		return nil, err
	}
	s.own(rn.Store)
	if err := fleet.CheckAtRest(s.flags.out); err != nil {
		return nil, err
	}
	if err := s.startSite(ctx); err != nil {
		return nil, err
	}
	kept, err := s.begin(rn.Store, s.fingerprints())
	if err != nil {
		return nil, err
	}

	s.env.say("%s", s.headline())
	view := newProgress(s.env)
	defer view.close()
	rn.OnStep = view.stepped
	matrix := runner.Matrix{
		Plan: s.plan, Runner: rn, Agents: s.agents, Jobs: s.flags.jobs,
		Kept: kept, Gate: s.gate, Progress: view,
	}
	if s.replays != nil {
		matrix.Replays = s.replays
	}
	return begun(matrix.Run(ctx))
}

// begun keeps the error of a matrix that has run from reading as bad input, also
// when its folder is gone.
func begun(folder *artifact.Folder, err error) (*artifact.Folder, error) {
	if folder == nil {
		return nil, exit{exitUndecided, err}
	}
	return folder, err
}

// begin makes room in the folder, writes the plan, and returns the runs that stand.
func (s *study) begin(store *artifact.Store, agents map[string]artifact.Fingerprint) (kept []*artifact.Run, err error) {
	manifest := s.plan.Manifest()
	manifest.ErrandVersion, manifest.StartedAtMs = version, time.Now().UnixMilli()
	if !s.flags.resume {
		if err := store.Archive(); err != nil {
			return nil, fmt.Errorf("cannot move the earlier matrix to %s: %w", artifact.HistoryDir, err)
		}
		return nil, store.Begin(manifest)
	}

	earlier, err := artifact.Load(store.Dir())
	if errors.Is(err, fs.ErrNotExist) {
		s.env.say("%s holds nothing to resume; starting afresh.", store.Dir())
		return nil, store.Begin(manifest)
	} else if err != nil {
		return nil, err
	}
	kept, redo, err := s.plan.Kept(earlier, agents)
	if err != nil {
		return nil, err
	}
	spent := earlier.Manifest.Usage.Spent()
	s.meter.Charge(spent)
	s.env.say("Resuming: keeping %s; %s of the budget is spent.", words.Count(len(kept), "run"), spent)
	manifest.StartedAtMs, manifest.Caveats = earlier.Manifest.StartedAtMs, earlier.Manifest.Caveats
	if err := store.Begin(manifest); err != nil {
		return nil, err
	}
	return kept, store.SetAside(redo)
}

func (s *study) headline() string {
	line := fmt.Sprintf("%s in %s; budget %s; timeout %g s a run", words.Count(s.plan.Runs(), "run"), words.Count(len(s.plan.Cells), "cell"), s.budget, s.limits.Time(0).Seconds())
	if s.limits.Timeout == 0 && slices.ContainsFunc(s.plan.Cells, func(c *runner.Cell) bool { return c.Task.Timeout > 0 }) {
		line += ", or the task's own"
	}
	if s.limits.MaxCost > 0 {
		line += fmt.Sprintf("; at most %s a run", s.limits.MaxCost)
	}
	if shard := s.plan.Shard; shard != nil {
		line = fmt.Sprintf("Shard %d/%d: %s", shard.Index, shard.Count, line)
	}
	return line
}
