// Package target finds the element that a solution or a replay names.
package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"errand/internal/page"
	"errand/internal/words"
)

// Query describes an element. Empty fields match anything.
type Query struct {
	Name, Role, Near string
	// Date, as 2006-01-02, also matches the calendar day of that date.
	Date string
	// For is the action in store for the element.
	For page.Kind
	// Exact refuses a name, or words near it, that match only in part.
	Exact bool
}

// String words the query for messages.
func (q Query) String() string {
	var parts []string
	if q.Role != "" {
		parts = append(parts, q.Role)
	}
	if name := cmp.Or(q.Name, q.Date); name != "" {
		parts = append(parts, fmt.Sprintf("%q", name))
	}
	if q.Near != "" {
		parts = append(parts, fmt.Sprintf("near %q", q.Near))
	}
	return strings.Join(parts, " ")
}

// Find returns the best matches: none if the target is missing, and several if it
// is ambiguous.
func (q Query) Find(v *page.View) []*page.Element {
	if v == nil {
		return nil
	}
	var best []*page.Element
	var top []int
	for i := range v.Elements {
		e := &v.Elements[i]
		rank := q.rank(v, e)
		switch order := slices.Compare(rank, top); {
		case rank == nil:
		case order > 0:
			best, top = []*page.Element{e}, rank
		case order == 0 && !interchangeable(e, best[0]):
			best = append(best, e)
		}
	}
	return best
}

// interchangeable reports whether two elements do the same: links to one page, or
// one day in two months of a calendar.
func interchangeable(a, b *page.Element) bool {
	if a.Date != "" {
		return a.Date == b.Date
	}
	return a.SameLink(b)
}

// rank orders matches, by its first number first. It is nil for no match.
func (q Query) rank(v *page.View, e *page.Element) []int {
	name := q.nameMatch(e)
	if name == none || q.Role != "" && !strings.EqualFold(q.Role, e.Role) {
		return nil
	}
	near := q.nearMatch(v, e)
	if near == none {
		return nil
	}
	fits := slices.Contains(e.Can, q.For)
	// Anything can be clicked or hovered over, but only a field can be filled.
	needsFit := slices.Contains([]page.Kind{page.Fill, page.Select, page.Upload, page.Scroll}, q.For)
	field := slices.Contains(e.Can, page.Fill)
	return []int{
		point(fits || !needsFit),
		name,
		near,
		point(e.CoveredBy == ""),
		point(!slices.Contains(e.States, "disabled")),
		point(e.Layer != ""),
		point(fits),
		// Of a field and a button called Search, a click means the button, and a key the field.
		point(field == (q.For == page.Press)),
	}
}

func point(earned bool) int {
	if earned {
		return 1
	}
	return 0
}

func (q Query) nameMatch(e *page.Element) int {
	if q.Date != "" && e.Date != "" {
		return point(q.Date == e.Date) * certain
	}
	if q.Name == "" && !q.Exact {
		return exact
	}
	m := match(e.Name, q.Name)
	if q.Exact && (m != exact || q.Name == "" && q.Date != "") {
		return none
	}
	return m
}

// nearMatch prefers the words that the snapshot prints to the rest of the card or row.
func (q Query) nearMatch(v *page.View, e *page.Element) int {
	printed := match(e.Near, q.Near)
	switch {
	case q.Near == "" || printed == exact:
		return certain
	case q.Exact:
		return none
	case slices.Contains(strings.Split(words.Fold(e.Around), " | "), words.Fold(q.Near)):
		return exact
	case e.Alike == 0 && shows(v, q.Near):
		// The only one of its name has no such words, as when a filter leaves one card.
		return letters
	}
	return max(printed, min(max(match(e.Around, q.Near), match(e.Layer, q.Near)), wholeWords))
}

// shows reports whether words are on the page, in a line or in a control's name.
func shows(v *page.View, text string) bool {
	has := func(s string) bool { return match(s, text) >= wholeWords }
	return slices.ContainsFunc(v.Lines, has) || slices.ContainsFunc(v.Elements, func(e page.Element) bool { return has(e.Name) })
}

// How well a text matches what is wanted.
const (
	none = iota
	letters
	wholeWords
	exact
	certain
)

func match(text, want string) int {
	text, want = words.Fold(text), words.Fold(want)
	switch {
	case text == want:
		return exact
	case want == "" || !strings.Contains(text, want):
		return none
	case strings.Contains(spaced(text), spaced(want)):
		return wholeWords
	}
	return letters
}

// spaced returns the words of s with a space before and after each.
func spaced(s string) string {
	return " " + strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ") + " "
}

// listed is how many elements a message names.
const listed = 5

// Missing says that the target is not on the page, and lists the nearest names.
func (q Query) Missing(v *page.View) string {
	if v == nil || len(v.Elements) == 0 {
		return fmt.Sprintf("%s is not on the page, which has no controls", q)
	}
	distances := make(map[*page.Element]float64, len(v.Elements))
	nearest := make([]*page.Element, len(v.Elements))
	for i := range v.Elements {
		e := &v.Elements[i]
		nearest[i] = e
		distances[e] = 2*distance(e.Name, q.Name) + distance(e.Near, q.Near) + distance(e.Role, q.Role)/2
	}
	slices.SortStableFunc(nearest, func(a, b *page.Element) int { return cmp.Compare(distances[a], distances[b]) })
	if q.Name != "" && slices.ContainsFunc(v.Lines, func(line string) bool { return match(line, q.Name) == exact }) && q.Role == "" {
		return fmt.Sprintf("%s is plain text, not a control; to aim at it all the same, write {text: %[1]s}", Query{Name: q.Name})
	}
	return fmt.Sprintf("%s is not on the page; the nearest names are %s", q, list(nearest))
}

// Ambiguous says that the target matches several elements, and lists them.
func (q Query) Ambiguous(matches []*page.Element) string {
	return fmt.Sprintf("%s is ambiguous: it matches %d elements, such as %s", q, len(matches), list(matches))
}

// distance runs from 0 for the same text to 1.
func distance(text, want string) float64 {
	if want == "" {
		return 0
	}
	text, want = words.Fold(text), words.Fold(want)
	return float64(levenshtein.ComputeDistance(text, want)) / float64(max(len(text), len(want)))
}

func list(elements []*page.Element) string {
	var names []string
	for _, e := range elements[:min(len(elements), listed)] {
		names = append(names, Query{Name: cmp.Or(e.Date, e.Name), Role: e.Role, Near: e.Near}.String())
	}
	return strings.Join(names, ", ")
}
