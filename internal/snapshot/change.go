package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/page"
)

// mostNamed is how many things of a kind a change names.
const mostNamed = 3

// Change says in a few words how a scene differs from an earlier one whose State
// is not the same, and whether only the focus or the selection moved.
func Change(before, after *Scene) (text string, focusOnly bool) {
	if before.top.Document != after.top.Document {
		if before.url == after.url {
			return "the page loaded again, with other content", false
		}
		return "went to " + defuse(clip(after.url, nameLength)), false
	}
	var parts []string
	say := func(verb string, things []string) {
		if more := len(things) - mostNamed; more > 0 {
			things = append(things[:mostNamed], fmt.Sprintf("%d more", more))
		}
		if len(things) > 0 {
			parts = append(parts, verb+strings.Join(things, ", "))
		}
	}
	if before.url != after.url {
		parts = append(parts, "the address is now "+defuse(clip(after.url, nameLength)))
	}
	was, is := before.layerTitles(), after.layerTitles()
	say("opened ", without(is, was))
	say("closed ", without(was, is))
	scrolls := scrollsBetween(before, after)
	say("scrolled ", scrolls)
	say("", updates(before, after))
	// On a long page, scrolling changes what is walked, though not what is there.
	if len(scrolls) == 0 || (!before.partial && !after.partial) {
		say("appeared: ", after.thingsNotIn(before, nil))
		say("gone: ", before.thingsNotIn(after, without(was, is)))
	}
	if len(parts) == 0 {
		same := before.content() == after.content()
		return subtleChange(before, after, same), same
	}
	return strings.Join(parts, "; "), false
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func (s *Scene) elements(yield func(*element) bool) {
	for _, l := range s.lines {
		for _, e := range l.elements {
			if !yield(e) {
				return
			}
		}
	}
}

func scrollsBetween(before, after *Scene) []string {
	var scrolls []string
	note := func(what string, down, right int) {
		switch {
		case down > 0:
			scrolls = append(scrolls, what+" down")
		case down < 0:
			scrolls = append(scrolls, what+" up")
		case right > 0:
			scrolls = append(scrolls, what+" right")
		case right < 0:
			scrolls = append(scrolls, what+" left")
		}
	}
	note("the page", after.top.Scroll.Up-before.top.Scroll.Up, after.top.Scroll.Left-before.top.Scroll.Left)
	for e := range after.elements {
		if old := before.byRef[e.Ref]; old != nil {
			note(e.brief(), e.Scroll.Up-old.Scroll.Up, e.Scroll.Left-old.Scroll.Left)
		}
	}
	return scrolls
}

// updates names the elements whose value or states changed, also when the page
// has replaced them with their like.
func updates(before, after *Scene) []string {
	likes := map[string]*element{}
	for e := range before.elements {
		likes[e.key()+e.label] = e
	}
	var updates []string
	for e := range after.elements {
		old := before.byRef[e.Ref]
		if old == nil {
			old = likes[e.key()+e.label]
		}
		if old == nil || old.key() != e.key() {
			continue
		}
		gained, lost := without(e.lastingStates(), old.States), without(old.lastingStates(), e.States)
		switch {
		case old.fullValue != e.fullValue && e.fullValue == "":
			updates = append(updates, e.brief()+" is now empty")
		case old.fullValue != e.fullValue:
			updates = append(updates, e.brief()+" now holds "+quote(e.fullValue, labelLength))
		case steady(old.face) != steady(e.face):
			updates = append(updates, e.brief()+" now reads "+quote(e.face, labelLength))
		case len(gained) > 0:
			updates = append(updates, e.brief()+" is now "+strings.Join(gained, " and "))
		case len(lost) > 0:
			updates = append(updates, e.brief()+" is no longer "+strings.Join(lost, " or "))
		}
	}
	return updates
}

func (e *element) key() string { return e.Role + "\x00" + steady(e.Name) + "\x00" + e.Date }

// thingsNotIn names the text and the elements that another scene lacks, but for
// those of some layers. Alerts come first.
func (s *Scene) thingsNotIn(other *Scene, butLayers []string) []string {
	counts := map[string]int{}
	for _, l := range other.lines {
		counts[l.key()]++
		for _, e := range l.elements {
			counts[e.key()]++
		}
	}
	isNew := func(key string) bool {
		counts[key]--
		return counts[key] < 0
	}
	var alerts, things []string
	for _, l := range s.lines {
		if l.layer != nil && slices.Contains(butLayers, l.layer.title) {
			continue
		}
		if key := l.key(); key != "" && isNew(key) {
			if l.alert != "" {
				alerts = append(alerts, "alert "+quote(l.alert, nameLength))
			} else {
				things = append(things, quote(l.plain, labelLength))
			}
		}
		for _, e := range l.elements {
			if isNew(e.key()) {
				things = append(things, e.brief())
			}
		}
	}
	return append(alerts, things...)
}

// key is the line's own text, without that of its elements.
func (l line) key() string { return steady(l.own) }

// subtleChange words a change that no text, value or state shows. same says that
// the content is as it was.
func subtleChange(before, after *Scene, same bool) string {
	for e := range after.elements {
		old := before.byRef[e.Ref]
		if same && slices.Contains(e.States, "focused") && (old == nil || !slices.Contains(old.States, "focused")) {
			return "the focus moved to " + e.brief()
		}
		if !same && old != nil && old.Box != e.Box && slices.Contains(e.Can, page.Drag) {
			return e.brief() + " moved"
		}
	}
	if same {
		return "the focus or the selection moved"
	}
	return "the order or the look of the content changed"
}
