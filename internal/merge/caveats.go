package merge

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/artifact"
)

// trait is something that should be the same in all cells about one subject.
type trait struct {
	name    string
	subject func(artifact.Cell) string
	of      func(artifact.Cell) string // empty when unknown
}

func traits() []trait {
	type cell = artifact.Cell
	task := func(c cell) string { return c.TaskID }
	agent := func(c cell) string { return c.Model }
	taskOnSite := func(c cell) string {
		if _, site, named := strings.Cut(c.Model, "@"); named {
			return c.TaskID + "@" + site
		}
		return c.TaskID
	}
	rules := func(c cell) string {
		if c.Rules == (artifact.Rules{}) {
			return ""
		}
		return fmt.Sprint(c.Rules)
	}
	return []trait{
		{"the task's definition", task, func(c cell) string { return c.Fingerprint.Task }},
		{"the timeout, cost cap or judge", task, rules},
		{"the entry URL", taskOnSite, func(c cell) string { return c.EntryURL }},
		{"the agent's settings", agent, func(c cell) string { return c.Fingerprint.Agent }},
		{"the prompt", agent, func(c cell) string { return c.Fingerprint.Prompt }},
		{"the model as served", agent, func(c cell) string { return c.Fingerprint.Model }},
		{"the snapshot format", func(cell) string { return "" }, func(c cell) string { return c.Fingerprint.Snapshot }},
		{"the browser", func(cell) string { return "" }, func(c cell) string { return c.Fingerprint.Browser }},
	}
}

// caveats lists the ways in which the folders did not measure alike.
func caveats(folders []*artifact.Folder, parts []part) []string {
	var found, days, writers []string
	for _, f := range folders {
		found = append(found, f.Manifest.Caveats...)
		if f.Manifest.FromTaskproof() {
			writers = append(writers, "taskproof (which meters cost differently)")
		} else {
			days, writers = append(days, f.Manifest.Today), append(writers, strings.TrimSpace("errand "+f.Manifest.ErrandVersion))
		}
	}
	if days = distinct(days); len(days) > 1 {
		found = append(found, "the folders were run on different days: "+some(days))
	}
	if writers = distinct(writers); len(writers) > 1 {
		found = append(found, "the folders were written by different programs: "+some(writers))
	}
	for _, t := range traits() {
		if differing := t.differences(parts); len(differing) > 0 {
			found = append(found, fmt.Sprintf("the folders differ in %s: %s", t.name, some(differing)))
		}
	}
	return distinct(found)
}

// differences names the subjects on which two folders disagree, or the values
// where the subject is the whole matrix.
func (t trait) differences(parts []part) []string {
	var differing []string
	firsts := map[string]part{}
	for _, p := range parts {
		subject, value := t.subject(p.cell), t.of(p.cell)
		first, seen := firsts[subject]
		switch {
		case value == "":
		case !seen:
			firsts[subject] = p
		case first.folder == p.folder || t.of(first.cell) == value:
		case subject == "":
			differing = append(differing, t.of(first.cell), value)
		default:
			differing = append(differing, subject)
		}
	}
	return distinct(differing)
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
