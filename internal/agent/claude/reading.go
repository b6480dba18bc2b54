package claude

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"errand/internal/page"
	"errand/internal/words"
)

// The toolset's own bounds on what its readers return.
const (
	maxReading = 50_000 // characters
	maxFound   = 20
)

// reading answers read_page, get_page_text or find from a view of the whole page.
func reading(member string, in input, v *page.View) string {
	var lines []string
	switch member {
	case "find":
		lines = elementLines(find(in.Query, v.Elements))
	case "get_page_text":
		lines = v.Lines
	default:
		lines = readPage(in, v)
	}
	return cmp.Or(strings.TrimSpace(words.Clip(strings.Join(lines, "\n"), maxReading)), "Nothing was found.")
}

// readPage lists the controls, and then the text. The snapshot is flat, so depth has
// no meaning, and an element's subtree is what lies within its box.
func readPage(in input, v *page.View) []string {
	root := v.Element(in.Ref)
	if in.Ref != "" && root == nil {
		return []string{in.Ref + " is not on the page."}
	}
	var shown []page.Element
	offscreen := 0
	for _, e := range v.Elements {
		switch {
		case root != nil && !within(e.Box.Center(), root.Box):
		case root == nil && e.Offscreen && in.Filter != "all":
			offscreen++
		default:
			shown = append(shown, e)
		}
	}
	lines := elementLines(shown)
	if offscreen > 0 {
		lines = append(lines, fmt.Sprintf(`(%d more outside the viewport: use find, or the filter "all".)`, offscreen))
	}
	if root == nil && in.Filter != "interactive" && len(v.Lines) > 0 {
		lines = slices.Concat(lines, []string{"", "Text:"}, v.Lines)
	}
	return lines
}

func within(p page.Point, r page.Rect) bool {
	return p.X >= r.X && p.X <= r.X+r.Width && p.Y >= r.Y && p.Y <= r.Y+r.Height
}

func elementLines(elements []page.Element) []string {
	lines := make([]string, len(elements))
	for i, e := range elements {
		lines[i] = e.Line
	}
	return lines
}

// find ranks elements by the words that they share with a query. A word counts for
// more the fewer elements have it, so that "the" and "button" decide nothing.
func find(query string, elements []page.Element) []page.Element {
	described := make([][]string, len(elements))
	for i, e := range elements {
		described[i] = splitWords(strings.Join([]string{e.Name, e.Near, e.Value, e.Layer, e.Role, e.Input, roleWords(e)}, " "))
	}
	scores := map[string]float64{}
	for _, word := range splitWords(query) {
		var having []string
		for i, e := range elements {
			if slices.ContainsFunc(described[i], func(w string) bool { return alike(w, word) }) {
				having = append(having, e.Ref)
			}
		}
		for _, ref := range having {
			scores[ref] += math.Log1p(float64(len(elements)) / float64(len(having)))
		}
	}
	found := slices.DeleteFunc(slices.Clone(elements), func(e page.Element) bool { return scores[e.Ref] == 0 })
	slices.SortStableFunc(found, func(a, b page.Element) int { return cmp.Compare(scores[b.Ref], scores[a.Ref]) })
	return found[:min(len(found), maxFound)]
}

// roleWords are what people call a kind of control.
func roleWords(e page.Element) string {
	switch {
	case slices.Contains(e.Can, page.Fill):
		return "input field box bar"
	case slices.Contains(e.Can, page.Select), e.Role == "combobox", e.Role == "listbox":
		return "select dropdown menu"
	}
	return ""
}

// splitWords lists the words in lower case. Each character of a script that has no spaces is a word.
func splitWords(s string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(s) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// alike also matches a plural or a compound with the word that it starts with.
func alike(a, b string) bool {
	return a == b || min(len(a), len(b)) >= 4 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
