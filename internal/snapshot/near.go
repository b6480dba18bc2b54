package snapshot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"errand/internal/page"
)

const (
	// cardReach is how many entries on each side of an element may describe it.
	cardReach = 16
	// headingReach is how far back its heading is looked for.
	headingReach = 300
	aroundLength = 400
)

// phrase is a run of the page's words.
type phrase struct {
	text    string
	at      int // the index of its first entry
	heading bool
	picture bool
	box     page.Rect
}

// tellApart gives elements with the same role and name the words that differ
// between them: a short label, and apart from that all of their card or row.
func tellApart(entries []entry) {
	type likeness struct{ role, name, date string }
	groups := map[likeness][]int{}
	for i := range entries {
		if e := entries[i].element; e != nil && e.Role != "pane" {
			key := likeness{e.Role, e.Name, e.Date}
			groups[key] = append(groups[key], i)
		}
	}
	for _, group := range groups {
		if len(group) == 1 {
			continue
		}
		cards := label(entries, group, 3)
		number(entries, group)
		first := entries[group[0]].element
		interchangeable := !slices.ContainsFunc(group, func(i int) bool { return !first.SameLink(&entries[i].element.Element) })
		for n, i := range group {
			e := entries[i].element
			e.Alike, e.Near, e.Around = len(group)-1, e.label, joinPhrases(cards[n])
			if interchangeable {
				e.label = ""
			}
		}
	}
}

// label extends the labels of a group until they differ, and returns the phrases
// of each member's card. Members that still agree are compared among themselves,
// which widens their cards: first "Adults", then "Room 2".
func label(entries []entry, group []int, rounds int) [][]phrase {
	cards := make([][]phrase, len(group))
	holders := map[string]int{}
	for n := range group {
		cards[n] = cardOf(entries, group, n)
		seen := map[string]bool{}
		for _, p := range cards[n] {
			if !seen[p.text] {
				seen[p.text] = true
				holders[p.text]++
			}
		}
	}
	leads, worded := make([]string, len(group)), 0
	for n, i := range group {
		e := entries[i].element
		leads[n] = lead(slices.DeleteFunc(slices.Clone(cards[n]), func(p phrase) bool {
			return holders[p.text] == len(group) || p.text == e.Name || strings.Contains(e.label, p.text)
		}), i)
		if leads[n] != "" {
			worded++
		}
	}
	// Words that few members have are about the whole group, and only happen to be by them.
	if worded*2 < len(group) {
		return cards
	}
	for n, i := range group {
		entries[i].element.extendLabel(leads[n])
	}
	for _, rest := range byLabel(entries, group) {
		if len(rest) > 1 && len(rest) < len(group) && rounds > 1 {
			label(entries, rest, rounds-1)
		}
	}
	return cards
}

func byLabel(entries []entry, group []int) map[string][]int {
	same := map[string][]int{}
	for _, i := range group {
		label := entries[i].element.label
		same[label] = append(same[label], i)
	}
	return same
}

// number tells apart by their place the members that no words do.
func number(entries []entry, group []int) {
	for _, rest := range byLabel(entries, group) {
		var rows, columns []float64
		for _, i := range rest {
			rows, columns = append(rows, entries[i].Box.Y), append(columns, entries[i].Box.X)
		}
		rows, columns = slices.Compact(slices.Sorted(slices.Values(rows))), slices.Compact(slices.Sorted(slices.Values(columns)))
		grid := len(rows) > 1 && len(columns) > 1 && len(rows)*len(columns) < 2*len(rest) && len(rows)*len(columns) >= len(rest)
		for n, i := range rest {
			if e := &entries[i]; grid {
				e.element.extendLabel(fmt.Sprintf("row %d, column %d", slices.Index(rows, e.Box.Y)+1, slices.Index(columns, e.Box.X)+1))
			} else if len(rest) > 1 {
				e.element.extendLabel(fmt.Sprintf("%d of %d", n+1, len(rest)))
			}
		}
	}
}

func (e *element) extendLabel(words string) {
	if e.label != "" && words != "" {
		e.label += ", "
	}
	e.label += words
}

// cardOf returns the phrases of the largest element that holds the nth member of
// a group and no other.
func cardOf(entries []entry, group []int, n int) []phrase {
	at, depth := group[n], -1
	before, after := -1, len(entries)
	if n > 0 {
		before = group[n-1]
		depth = sharedDepth(entries, before, at)
	}
	if n+1 < len(group) {
		after = group[n+1]
		depth = max(depth, sharedDepth(entries, at, after))
	}
	if card := phrasesWithin(entries, at, depth); len(card) > 0 {
		return card
	}
	if valuesFollow(entries, group) {
		return nil
	}
	// With no card around it, its words are those on its row, or else before it.
	loose := phrasesOf(entries, max(before+1, at-cardReach), min(after, at+cardReach), at)
	onRow := slices.DeleteFunc(slices.Clone(loose), func(p phrase) bool { return !sameRow(p.box, entries[at].Box) })
	earlier := slices.DeleteFunc(loose, func(p phrase) bool { return p.at > at })
	if len(onRow) > 0 && onRow[0].at > at && (len(earlier) == 0 || !sameRow(entries[group[0]].Box, entries[group[1]].Box)) {
		return onRow
	}
	if len(onRow) > 0 && onRow[0].at < at {
		return slices.DeleteFunc(onRow, func(p phrase) bool { return p.at > at })
	}
	for i, p := range slices.Backward(earlier) {
		if p.heading {
			return earlier[i:]
		}
	}
	return earlier[max(0, len(earlier)-2):]
}

// valuesFollow reports whether each member has a bare number under it, and the first
// none above. The number before a member is then the value of another.
func valuesFollow(entries []entry, group []int) bool {
	bare := func(i int) bool {
		return i >= 0 && i < len(entries) && entries[i].isText() && !strings.ContainsFunc(entries[i].Text, unicode.IsLetter)
	}
	return !bare(group[0]-1) && !slices.ContainsFunc(group, func(i int) bool {
		return !bare(i+1) || sameRow(entries[i].Box, entries[i+1].Box)
	})
}

// sharedDepth is the depth of the deepest element that holds two entries.
func sharedDepth(entries []entry, from, to int) int {
	depth := math.MaxInt
	for i := from + 1; i <= to; i++ {
		depth = min(depth, entries[i].Join)
	}
	return depth
}

// phrasesWithin returns the phrases around an entry that lie deeper than depth.
// Of a large part of the page, it returns the last heading and the nearest words.
func phrasesWithin(entries []entry, at, depth int) []phrase {
	from, to := at, at+1
	for from > 0 && at-from < headingReach && entries[from].Join > depth {
		from--
	}
	for to < len(entries) && to-at <= cardReach && entries[to].Join > depth {
		to++
	}
	if at-from <= cardReach {
		return phrasesOf(entries, from, to, at)
	}
	nearest := phrasesOf(entries, at-3, min(to, at+2), at)
	for i := at - 4; i >= from; i-- {
		if entries[i].Heading > 0 || entries[i].Context {
			start := i
			for start > from && entries[start].Gap != gapLine && entries[start-1].Heading > 0 {
				start--
			}
			return append(phrasesOf(entries, start, i+1, at), nearest...)
		}
	}
	return nearest
}

func phrasesOf(entries []entry, from, to, skip int) []phrase {
	var phrases []phrase
	for i := from; i < to; i++ {
		e := &entries[i]
		text := e.Text
		if el := e.element; el != nil {
			if text = el.Name; el.Unnamed || (el.Role == "button" && e.Heading == 0) {
				continue
			}
		}
		switch {
		case i == skip || text == "" || (e.marker && text == frameEnd):
		case i > from && len(phrases) > 0 && e.continues(&entries[i-1]) && e.Alt == "" && entries[i-1].Alt == "":
			phrases[len(phrases)-1].text += strings.Repeat(" ", e.Gap) + text
		default:
			phrases = append(phrases, phrase{text, i, e.Heading > 0 || e.Context || e.marker, e.Alt != "", e.Box})
		}
	}
	return slices.DeleteFunc(phrases, func(p phrase) bool { return !strings.ContainsFunc(p.text, isWordRune) })
}

// lead picks the words that best name a card: its heading, or else its first words.
func lead(phrases []phrase, at int) string {
	heading := ""
	for _, p := range phrases {
		if p.heading && (p.at < at || (heading == "" && (p.at-at <= 3 || phrases[0].at > at))) {
			heading = p.text
		}
	}
	if heading != "" || len(phrases) == 0 {
		return clip(heading, labelLength)
	}
	// A picture's description tends to repeat the title that follows it.
	first := slices.IndexFunc(phrases, func(p phrase) bool {
		return strings.ContainsFunc(p.text, unicode.IsLetter) && !p.picture
	})
	if first < 0 {
		return clip(phrases[0].text, labelLength)
	}
	// A row often starts with the number that it is known by, and then a name.
	if first > 0 && !phrases[0].picture {
		return clip(phrases[0].text+" "+phrases[first].text, labelLength)
	}
	return clip(phrases[first].text, labelLength)
}

func joinPhrases(card []phrase) string {
	var parts []string
	for _, p := range card {
		parts = append(parts, p.text)
	}
	return clip(strings.Join(parts, " | "), aroundLength)
}
