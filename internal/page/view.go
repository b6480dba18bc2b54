package page

import "strings"

// View is the snapshot as data, in the order in which it is shown: open
// dialogs, lists and menus first, then the page in reading order.
type View struct {
	Elements []Element `json:"elements"`
	// Lines is the readable text, one block of it each.
	Lines []string `json:"lines,omitempty"`
	// Alerts is the text of visible alerts and validation messages.
	Alerts []string `json:"alerts,omitempty"`
	// Scroll is how much of the page is left to see.
	Scroll Room `json:"scroll,omitzero"`
}

// Room is the distance left to scroll in each direction, in pixels.
type Room struct {
	Up    int `json:"up,omitempty"`
	Down  int `json:"down,omitempty"`
	Left  int `json:"left,omitempty"`
	Right int `json:"right,omitempty"`
}

// Element is a control, or a pane that scrolls by itself.
type Element struct {
	Ref   string `json:"ref"` // e18; it stays the same while the element lives
	Role  string `json:"role"`
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	// Near holds the words that tell it from elements with the same name.
	Near string `json:"near,omitempty"`
	// Around holds the rest of the words in the card or row of such an element.
	Around string `json:"-"`
	// Alike counts the other elements with the same role and name.
	Alike int `json:"alike,omitempty"`
	// Unnamed marks a control with no accessible name; Name is then a guess.
	Unnamed bool `json:"unnamed,omitempty"`
	// States are words such as checked, selected, expanded, collapsed, disabled,
	// readonly, required, invalid and focused.
	States []string `json:"states,omitempty"`
	// Can lists which of Click, Fill, Select, Hover, Scroll, Drag and Upload fit.
	Can       []Kind   `json:"can,omitempty"`
	Input     string   `json:"input,omitempty"`   // an input's type: password, date, range, ...
	Options   []string `json:"options,omitempty"` // of a native select
	Date      string   `json:"date,omitempty"`    // of a calendar day, as 2006-01-02
	Href      string   `json:"href,omitempty"`
	Layer     string   `json:"layer,omitempty"`     // the open dialog, list or menu that holds it
	CoveredBy string   `json:"coveredBy,omitempty"` // what would get a click on it
	Offscreen bool     `json:"offscreen,omitempty"`
	Scroll    Room     `json:"scroll,omitzero"`
	Box       Rect     `json:"box"`
	// Line is the element as the snapshot prints it.
	Line string `json:"line,omitempty"`
}

// SameLink reports whether two elements are links to one page, so that it does not
// matter which is followed.
func (e *Element) SameLink(other *Element) bool {
	return e.Href == other.Href && e.Href != "" && !strings.HasSuffix(e.Href, "#") && !strings.HasPrefix(e.Href, "javascript:")
}

// Element returns the element with this ref, or nil.
func (v *View) Element(ref string) *Element {
	if v == nil {
		return nil
	}
	for i := range v.Elements {
		if v.Elements[i].Ref == ref {
			return &v.Elements[i]
		}
	}
	return nil
}
