package snapshot

import (
	"iter"
	"slices"

	"errand/internal/page"
)

// Frame is what Script's survey found in one document. Nothing in it is masked
// or cut short yet. The types here mirror js/types.d.ts.
type Frame struct {
	// ID is the browser's id of the frame. The caller sets it.
	ID       string `json:"-"`
	Document string
	Items    []Item
	Layers   []Layer
	Partial  bool // what is far from the viewport was skipped
	Scroll   page.Room
	Viewport page.Rect
	Headings []string // the next ones past what was walked
	Months   []string // in the page's language, twelve at a time
	Caret    string
	Drawings []int // a hash of each canvas that is a control
}

// Item is a run of text, a control or a frame.
type Item struct {
	Text    string
	Alt     string // of a picture
	Control *Control
	Box     page.Rect
	Away    float64 // pixels of scrolling until it is in view
	Gap     int
	Cells   int // table cells that start before it
	Join    int // depth of the deepest element that also holds the item before
	Heading int
	Context bool // the name of a part of the page, which is not shown
	Alert   bool
	Struck  bool
	Pre     bool
	Layer   int // from 1 in Frame.Layers
	Pane    int // the id of the control that scrolls it

	// A frame has a Placement, and is seen through Ports. The caller sets Child.
	Placement *Placement
	Ports     []page.Rect
	Child     *Frame `json:"-"`
}

// What parts an item from the one before.
const (
	gapNone = iota
	gapSpace
	gapLine
)

// Control is a control or a pane.
type Control struct {
	ID          int
	Role, Name  string
	Unnamed     bool
	Value       string
	Face        string // the text drawn on it, when that is not its name
	States      []string
	Can         []page.Kind
	Input       string
	Placeholder string
	Range       string
	Error       string
	Options     []string
	Date        string
	Href        string
	CoveredBy   *Label
	Scroll      page.Room
	Look        int // a hash of its classes
}

// Layer is an open dialog, list, menu or banner.
type Layer struct {
	Label
	Box page.Rect
}

// Label names a layer, or what covers a control.
type Label struct{ Role, Name string }

// Describe returns the label as the snapshot prints it.
func (l Label) Describe(mask Mask) string {
	if l.Name == "" {
		return l.Role
	}
	return l.Role + " " + quote(mask(l.Name), labelLength)
}

// Mask replaces the secrets in a text.
type Mask func(string) string

// Placement is where a frame's viewport lies in its parent's.
type Placement struct{ X, Y, Scale float64 }

// Unmoved is the placement of the top frame.
func Unmoved() Placement { return Placement{Scale: 1} }

// Rect takes a box in the frame to its parent.
func (p Placement) Rect(r page.Rect) page.Rect {
	return page.Rect{X: p.X + r.X*p.Scale, Y: p.Y + r.Y*p.Scale, Width: r.Width * p.Scale, Height: r.Height * p.Scale}
}

// Inward takes a point in the parent to the frame.
func (p Placement) Inward(at page.Point) page.Point {
	return page.Point{X: (at.X - p.X) / p.Scale, Y: (at.Y - p.Y) / p.Scale}
}

// Nest returns the placement of a frame that lies at inner within this one.
func (p Placement) Nest(inner Placement) Placement {
	return Placement{p.X + inner.X*p.Scale, p.Y + inner.Y*p.Scale, p.Scale * inner.Scale}
}

// ShowsFrame reports whether an inner frame is in view.
func (f *Frame) ShowsFrame() bool {
	return slices.ContainsFunc(f.Items, func(item Item) bool { return item.Placement != nil && item.Away == 0 })
}

// Exposed yields the controls in view that nothing is known to cover, in the
// frame and those within it, each with its middle in the frame's viewport.
func (f *Frame) Exposed() iter.Seq2[*Control, page.Point] {
	return func(yield func(*Control, page.Point) bool) { f.exposed(Unmoved(), yield) }
}

func (f *Frame) exposed(at Placement, yield func(*Control, page.Point) bool) bool {
	for _, item := range f.Items {
		switch {
		case item.Child != nil:
			if !item.Child.exposed(at.Nest(*item.Placement), yield) {
				return false
			}
		case item.Control != nil && item.Placement == nil && item.Control.CoveredBy == nil && item.Away == 0:
			if !yield(item.Control, at.Rect(item.Box).Center()) {
				return false
			}
		}
	}
	return true
}
