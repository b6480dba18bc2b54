package text

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"errand/internal/page"
)

// scene is an observation as the harness presents it.
type scene struct {
	obs  *page.Observation
	text string
	// controls are those that text and hints list, in that order.
	controls []*page.Element
	hints    []string
	// partial says that the page has controls that text leaves out.
	partial bool
	// marks say, by ref, what a control has to do with the task's dates.
	marks map[string]string
}

var listedRef = regexp.MustCompile(`\[(e\d+)\]`)

func (s *session) look(obs *page.Observation) scene {
	sc := scene{obs: obs, text: obs.Text, marks: map[string]string{}}
	if obs.View == nil {
		return sc
	}
	if s.harness == Study {
		sc.listControls()
		return sc
	}
	listed := map[string]bool{}
	for _, m := range listedRef.FindAllStringSubmatch(obs.Text, -1) {
		listed[m[1]] = true
	}
	sc.compareDates(s.dates, s.brief.Today)
	var unlisted []*page.Element
	for i := range obs.View.Elements {
		if e := &obs.View.Elements[i]; listed[e.Ref] || sc.marks[e.Ref] != "" {
			sc.controls = append(sc.controls, e)
		} else if len(e.Can) > 0 {
			unlisted = append(unlisted, e)
		}
	}
	sc.partial = len(unlisted) > 0
	for _, e := range likeliest(unlisted, s.terms) {
		sc.controls = append(sc.controls, e)
		sc.hints = append(sc.hints, "Out of view, but usable: "+label(e))
	}
	return sc
}

const hintsHeading = "\n\nHints:\n"

// saw is the page as the brain read it.
func (sc scene) saw() string {
	if len(sc.hints) == 0 {
		return sc.text
	}
	return strings.TrimRight(sc.text, "\n") + hintsHeading + strings.Join(sc.hints, "\n")
}

// likeliest returns the few controls that share the rarest words with the task. It
// is a short cut on a page too long for one snapshot, and hides nothing: scrolling
// reaches every control, as it does without it.
func likeliest(controls []*page.Element, wanted []string) []*page.Element {
	const most = 8
	shared := make([][]string, len(controls))
	holders := map[string]int{}
	for i, e := range controls {
		for _, w := range Terms(e.Name + " " + e.Near) {
			if slices.Contains(wanted, w) {
				shared[i] = append(shared[i], w)
				holders[w]++
			}
		}
	}
	scores := map[string]float64{}
	var found []*page.Element
	for i, e := range controls {
		if len(shared[i]) == 0 {
			continue
		}
		for _, w := range shared[i] {
			scores[e.Ref] += math.Log(1 + float64(len(controls))/float64(holders[w]))
		}
		found = append(found, e)
	}
	slices.SortStableFunc(found, func(a, b *page.Element) int { return cmp.Compare(scores[b.Ref], scores[a.Ref]) })
	if len(found) <= most {
		return found
	}
	// To list only some of many equals would be to pick by chance.
	cut := scores[found[most].Ref]
	return slices.DeleteFunc(found, func(e *page.Element) bool { return scores[e.Ref] <= cut })
}

// listControls makes the study's state: links, buttons and form fields, with no
// text, values, states or list options.
func (sc *scene) listControls() {
	lines := []string{"URL: " + sc.obs.URL, "Title: " + sc.obs.Title}
	for _, e := range sc.obs.View.Elements {
		var kind string
		switch {
		case slices.Contains(e.Can, page.Fill):
			kind = "input"
		case slices.Contains([]string{"link", "button", "checkbox", "radio", "switch", "combobox"}, e.Role):
			kind = e.Role
		default:
			continue
		}
		bare := &page.Element{Ref: e.Ref, Role: kind, Name: e.Name, Can: e.Can}
		sc.controls = append(sc.controls, bare)
		lines = append(lines, label(bare))
	}
	sc.text = strings.Join(lines, "\n")
}

// label is an element as the snapshot prints it.
func label(e *page.Element) string {
	if line := strings.TrimSpace(e.Line); line != "" {
		return line
	}
	return short(e)
}

// identity names an element in words that outlive its ref.
func identity(e *page.Element) string {
	s := fmt.Sprintf("%s %q", e.Role, e.Name)
	if e.Near != "" {
		s += fmt.Sprintf(" near:%q", e.Near)
	}
	if e.Date != "" {
		s += " date:" + e.Date
	}
	return s
}
