package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Parse reads the tasks in one file's content, which is UTF-8. Paths in it are relative
// to the folder of name, and p may be nil. If anything is invalid the error is
// Problems, and the valid tasks are returned too.
func Parse(name string, data []byte, p *Project) ([]*Task, error) {
	var c collection
	c.add(name, data, p)
	return c.tasks, c.problems.err()
}

// collection gathers tasks with distinct ids from any number of files.
type collection struct {
	tasks    []*Task
	problems Problems
	places   map[string]Problem // where each id was first given
}

func (c *collection) add(name string, data []byte, p *Project) {
	r := &reader{project: cmp.Or(p, &Project{})}
	docs, whole := r.documents(name, data)
	if whole && len(docs) == 0 {
		r.problems = append(r.problems, Problem{name, 1, 1, "the file holds no task"})
	}
	for _, doc := range docs {
		for _, found := range r.document(doc) {
			if c.claim(r, found.id) && found.task != nil {
				c.tasks = append(c.tasks, found.task)
			}
		}
	}
	c.problems = append(c.problems, r.problems...)
}

// claim reports whether no earlier task has the id.
func (c *collection) claim(r *reader, id *node) bool {
	if id == nil || id.kind != scalar {
		return false
	}
	if first, taken := c.places[id.text]; taken {
		if first == id.problem("") {
			r.fail(id, "two rows of params are the same, so both are %s", id)
		} else {
			r.fail(id, "%s is also the id at %s", id, first.place())
		}
		return false
	}
	if c.places == nil {
		c.places = map[string]Problem{}
	}
	c.places[id.text] = id.problem("")
	return true
}

// found is a task, or nil for an invalid one, and where its id stands.
type found struct {
	task *Task
	id   *node
}

// document reads the one task of a document, or one for each row of its params.
func (r *reader) document(doc *node) []found {
	switch doc.kind {
	case list:
		r.fail(doc, "the file must hold a task's keys, not a list; separate several tasks with a line of ---")
		return nil
	case scalar:
		r.fail(doc, "the file must hold a task's keys, such as id, goal and entryUrl, not %s", doc)
		return nil
	case broken:
		return nil
	}
	literal := isTaskproof(doc)
	doc = withDefaults(doc, r.project.defaults)
	params := doc.get("params")
	if params == nil {
		if !r.expand(doc, 1, 0) {
			return nil
		}
		return []found{{r.task(doc, nil, literal), doc.get("id")}}
	}
	doc = doc.without("params")
	var rows []row
	if !r.passes(func() { rows = paramsShape.read(r, params) }) || !r.expand(params, len(rows), len(rows)*doc.size()) {
		return nil
	}
	return r.expandRows(doc, rows)
}

func (r *reader) expandRows(doc *node, rows []row) (all []found) {
	var ids []string
	if id := doc.get("id"); id != nil {
		ids = rowIDs(id.text, rows)
	}
	for i, values := range rows {
		filled := r.substitute(doc, values)
		if r.overLimits() {
			return nil
		}
		id := filled.get("id")
		if id != nil && doc.get("id").text != "" {
			id.text = ids[i]
		}
		t := r.task(filled, sortedKeys(values), false)
		all = append(all, found{t, id})
		if t == nil {
			return all // the other rows would repeat its problems
		}
	}
	return all
}

// task reads one task, or returns nil if it is invalid. With literal set, names
// in braces that are not declared are plain text.
func (r *reader) task(doc *node, params []string, literal bool) *Task {
	r.uses, r.uploads = nil, nil
	var d draft
	valid := r.passes(func() {
		d = taskShape.read(r, doc)
		if literal {
			r.uses = slices.DeleteFunc(r.uses, func(u use) bool { return u.at.source == doc.source })
		}
		// While secrets has a problem of its own, it is not known what is declared.
		if given := doc.get("secrets"); given == nil || len(d.Secrets) > 0 || len(given.asList()) == 0 {
			r.checkUses(r.uses, d.Secrets, params)
		}
	})
	if !valid || doc.flawed {
		return nil
	}
	d.File, d.BaseURL = doc.source.name, r.project.BaseURL
	d.completeLogin(r.uses)
	d.Locks, d.Digest = d.locks(), d.digest()
	return &d.Task
}

// completeLogin gives an inline login the task's secrets that it uses, and a
// name that equal logins share.
func (d *draft) completeLogin(uses []use) {
	if d.Login == nil || d.Login.Name != "" {
		return
	}
	for _, u := range uses {
		_, own := secretNamed(d.Login.Secrets, u.name)
		if s, declared := secretNamed(d.Secrets, u.name); u.inLogin && declared && !own {
			d.Login.Secrets = append(d.Login.Secrets, s)
		}
	}
	d.Login.Name = "inline-" + digestOf(*d.Login)[:8]
}

func (d *draft) locks() []string {
	if d.lock.off {
		return nil
	}
	names := mapItems(d.lock.names, strings.ToLower)
	if d.Login != nil {
		names = append(names, "login:"+d.Login.Name)
	}
	if d.StorageState != "" {
		names = append(names, "storageState:"+d.StorageState)
	}
	// Two different hooks may well reset the same data, so all share one name.
	if len(d.Reset) > 0 {
		names = append(names, "reset")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isTaskproof reports whether a document keeps to taskproof's format, which has
// no placeholders.
func isTaskproof(doc *node) bool {
	keys := []string{"specVersion", "id", "goal", "description", "tags", "entryUrl", "allowedDomains", "maxSteps", "maxCostUsd", "passPolicy", "assertions", "judge"}
	if !doc.has("specVersion") || !doc.has("assertions") ||
		slices.ContainsFunc(doc.entries, func(e entry) bool { return !slices.Contains(keys, e.key.text) }) {
		return false
	}
	return !slices.ContainsFunc(doc.get("assertions").items, func(a *node) bool {
		return a.has("type") && !slices.Contains([]string{AssertURL, AssertDOM, AssertNetwork}, a.get("type").text)
	})
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
