package snapshot

import (
	"slices"
	"strings"

	"errand/internal/page"
)

// Scene is a page at one moment: its frames joined, its secrets masked and its
// elements numbered.
type Scene struct {
	url      string
	top      *Frame
	mask     Mask
	entries  []entry // in reading order
	lines    []line  // layers first
	byRef    map[string]*element
	partial  bool
	carets   string
	drawings []int
}

// entry is an item in its place on the whole page.
type entry struct {
	Item
	element *element
	layer   *layer
	pane    string    // the ref of what scrolls it; empty for the page
	port    page.Rect // the box of that
	marker  bool      // errand's own words, not the page's
	alone   bool      // it shares its line with nothing
}

const frameEnd = "(end of frame)"

// frameDepth keeps the depths of a frame's elements below all of its parent's.
const frameDepth = 1 << 12

// NewScene joins a page's frames. The URL must be masked already.
func NewScene(url string, top *Frame, refs *Refs, mask Mask) *Scene {
	s := &Scene{url: url, top: top, mask: mask, byRef: map[string]*element{}}
	s.join(top, refs, Unmoved(), entry{port: top.Viewport})
	placeLayers(s.entries)
	s.entries = splitLong(maskText(s.entries, mask))
	dateCalendars(s.entries, top.Months)
	tellApart(s.entries)
	for _, e := range s.byRef {
		e.Line = e.print()
	}
	s.lines = layersFirst(breakLines(s.entries))
	return s
}

// join adds a frame's items. They take from host what they do not have themselves.
func (s *Scene) join(f *Frame, refs *Refs, at Placement, host entry) {
	s.partial = s.partial || f.Partial
	s.carets += f.Caret
	s.drawings = append(s.drawings, f.Drawings...)
	layers := make([]layer, len(f.Layers))
	for i, found := range f.Layers {
		layers[i] = layer{found.Role, found.Describe(s.mask), at.Rect(found.Box)}
	}
	s.entries = slices.Grow(s.entries, len(f.Items))
	for _, item := range f.Items {
		e := entry{Item: item, layer: host.layer, pane: host.pane, port: host.port}
		e.Box, e.Join = at.Rect(item.Box), host.Join+item.Join
		if item.Layer > 0 {
			e.layer = &layers[item.Layer-1]
		}
		if item.Pane > 0 {
			e.pane = refs.Of(Node{f.ID, f.Document, item.Pane})
			if pane := s.byRef[e.pane]; pane != nil {
				e.port = pane.Box
			}
		}
		switch {
		case item.Placement != nil:
			s.joinFrame(e, refs, at.Nest(*item.Placement), host.Join)
		case item.Control != nil:
			s.addControl(e, refs.Of(Node{f.ID, f.Document, item.Control.ID}))
		default:
			s.entries = append(s.entries, e)
		}
	}
}

func (s *Scene) addControl(e entry, ref string) {
	e.element = newElement(ref, e.Control, e.Box, s.mask)
	e.element.Offscreen = e.Away > 0
	s.byRef[ref] = e.element
	s.entries = append(s.entries, e)
	// The whole of a long value follows as text, where scrolling can reach it.
	if value := e.element.fullValue; len(value) > valueLength {
		e.Item = Item{Text: strings.TrimSpace(value), Pre: true, Box: e.Box, Away: e.Away, Gap: gapLine, Join: e.Join + frameDepth}
		e.element, e.alone = nil, true
		s.entries = append(s.entries, e)
	}
}

// joinFrame adds a frame in its place. One that scrolls is an element.
func (s *Scene) joinFrame(e entry, refs *Refs, at Placement, depth int) {
	child := e.Child
	if child == nil || (len(child.Items) == 0 && e.Control.Name == "") {
		return
	}
	host := e
	if child.Scroll != (page.Room{}) {
		e.Control = &Control{Role: "frame", Name: e.Control.Name, Can: []page.Kind{page.Scroll}, Scroll: child.Scroll}
		host.pane, host.port = refs.Of(Node{Frame: child.ID, Document: child.Document}), e.Box
		s.addControl(e, host.pane)
	} else {
		e.Text, e.marker = "("+Label{"frame", e.Control.Name}.Describe(s.mask)+")", true
		s.entries = append(s.entries, e)
	}
	host.Join = depth + frameDepth
	s.join(child, refs, at, host)
	e.Text, e.marker, e.Gap, e.Cells, e.Join = frameEnd, true, gapLine, 0, host.Join
	e.Away = s.entries[len(s.entries)-1].Away
	s.entries = append(s.entries, e)
}

// Partial reports whether the walk skipped a part of the page.
func (s *Scene) Partial() bool { return s.partial }

// ShowsFrame reports whether there is a scene, with an inner frame in view.
func (s *Scene) ShowsFrame() bool { return s != nil && s.top.ShowsFrame() }

// Names reports whether each of the names is that of an element.
func (s *Scene) Names(names []string) bool {
	missing := slices.Clone(names)
	for _, e := range s.byRef {
		missing = slices.DeleteFunc(missing, func(name string) bool { return strings.EqualFold(name, e.Name) })
	}
	return len(missing) == 0
}

// Element returns a copy of the element with this ref, or nil.
func (s *Scene) Element(ref string) *page.Element {
	if s == nil || s.byRef[ref] == nil {
		return nil
	}
	return new(s.byRef[ref].Element)
}

// Whole returns every element and line that was walked.
func (s *Scene) Whole() *page.View { return s.view(s.lines) }

// Glance returns only the alerts and the room to scroll.
func (s *Scene) Glance() *page.View { return s.view(nil) }

func (s *Scene) view(lines []line) *page.View {
	view := &page.View{Elements: []page.Element{}, Alerts: s.alerts(), Scroll: s.top.Scroll}
	for _, l := range lines {
		for _, e := range l.elements {
			view.Elements = append(view.Elements, e.Element)
		}
		if l.plain != "" {
			view.Lines = append(view.Lines, l.plain)
		}
	}
	return view
}

func (s *Scene) alerts() []string {
	var alerts []string
	add := func(text string) {
		if text != "" && !slices.Contains(alerts, text) {
			alerts = append(alerts, text)
		}
	}
	for _, l := range s.lines {
		add(l.alert)
		for _, e := range l.elements {
			add(e.problem)
		}
	}
	return alerts
}
