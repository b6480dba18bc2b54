package page

import (
	"encoding/json"
	"time"
)

// Kind names an action.
type Kind string

// The actions, with the fields of Action that each reads.
const (
	Click        Kind = "click"      // Target (none: at the pointer), Button, Count, Modifiers
	Hover        Kind = "hover"      // Target
	MouseDown    Kind = "mouse_down" // Target (none: at the pointer), Button
	MouseUp      Kind = "mouse_up"   // Target (none: at the pointer), Button
	Drag         Kind = "drag"       // Target, Via, To, Modifiers
	Scroll       Kind = "scroll"     // Target (none: the page), and Direction for the next unseen screenful or DX and DY in pixels
	ScrollTo     Kind = "scroll_to"  // Target
	Fill         Kind = "fill"       // Target, Text; replaces the value
	Type         Kind = "type"       // Text, into whatever has the focus
	Press        Kind = "press"      // Key, Count, Seconds (held); Target takes the focus first
	KeyDown      Kind = "key_down"   // Key
	KeyUp        Kind = "key_up"     // Key
	Select       Kind = "select"     // Target, Text (the option)
	Upload       Kind = "upload"     // Target, Text (the name of one of the task's files)
	Navigate     Kind = "navigate"   // URL
	Back         Kind = "back"
	Forward      Kind = "forward"
	Reload       Kind = "reload"
	NewTab       Kind = "new_tab"    // URL (optional)
	SwitchTab    Kind = "switch_tab" // Tab
	CloseTab     Kind = "close_tab"  // Tab
	AnswerDialog Kind = "dialog"     // Accept, Text
	Wait         Kind = "wait"       // Seconds (none: until the page changes, briefly)
	Screenshot   Kind = "screenshot" // gives Outcome.Image; Region zooms
	Read         Kind = "read"       // gives Outcome.View for the whole page
	Locate       Kind = "locate"     // gives Outcome.Point, where the pointer is
)

// LooksOnly reports whether actions of this kind leave the page alone.
func (k Kind) LooksOnly() bool { return k == Wait || k == Screenshot || k == Read || k == Locate }

// Target is what an action aims at. At most one field is set.
type Target struct {
	Ref string `json:"ref,omitempty"`
	CSS string `json:"css,omitempty"`
	// Text is all the words of an element, for one that is not listed as a control.
	Text  string `json:"text,omitempty"`
	Point *Point `json:"point,omitempty"`
}

// IsElement reports whether the target is an element, and not a point or nothing.
func (t Target) IsElement() bool { return t.Ref != "" || t.IsSearch() }

// IsSearch reports whether the browser has to look for the target.
func (t Target) IsSearch() bool { return t.CSS != "" || t.Text != "" }

// At returns the target at these coordinates.
func At(x, y float64) Target { return Target{Point: &Point{x, y}} }

// Action is one thing that an agent does.
type Action struct {
	Kind   Kind    `json:"type"`
	Target Target  `json:"target,omitzero"`
	Via    []Point `json:"via,omitempty"`
	To     Target  `json:"to,omitzero"`
	Text   string  `json:"text,omitempty"`
	// Key is a chord in any vendor's spelling, such as ctrl+shift+T or Return.
	Key       string  `json:"key,omitempty"`
	Modifiers string  `json:"modifiers,omitempty"` // a chord held meanwhile
	Button    string  `json:"button,omitempty"`    // left (the default), middle or right
	Count     int     `json:"count,omitempty"`     // clicks or presses; zero means 1
	Direction string  `json:"direction,omitempty"` // up, down, left or right
	DX        float64 `json:"dx,omitempty"`
	DY        float64 `json:"dy,omitempty"`
	Seconds   float64 `json:"seconds,omitempty"`
	URL       string  `json:"url,omitempty"`
	Tab       string  `json:"tab,omitempty"`
	Accept    bool    `json:"accept,omitempty"`
	Region    *Rect   `json:"region,omitempty"`
	// Invalid is why the agent's request could not be translated. Such an action
	// fails in its turn without touching the page.
	Invalid string `json:"invalid,omitempty"`
	// Raw is the action as the model wrote it, kept for the record.
	Raw json.RawMessage `json:"raw,omitempty"`
}

// Cause says why an action failed.
type Cause string

// The causes of a failed action.
const (
	Covered    Cause = "covered"     // something else would get the input
	Stale      Cause = "stale"       // the target is gone, or changed since it was observed
	NoShape    Cause = "no_shape"    // the target has no visible box
	Disabled   Cause = "disabled"    // also read-only, or pointer events off
	ValueLost  Cause = "value_lost"  // the field did not keep what was entered
	DialogOpen Cause = "dialog_open" // a dialog must be answered first
	Forbidden  Cause = "forbidden"   // a host, scheme, file or secret that the task does not allow
	LoadFailed Cause = "load_failed"
	Invalid    Cause = "invalid" // the request makes no sense on this page
	Skipped    Cause = "skipped" // an earlier action of the step failed
)

// Outcome is what came of an action, once the page has settled. A failure is
// data for the agent; a Go error means that the browser broke.
type Outcome struct {
	Cause   Cause  `json:"cause,omitempty"`   // empty on success
	Message string `json:"message,omitempty"` // for the agent: why it failed, or a remark
	// Element is the control that was aimed at, or the one under the point.
	Element *Element `json:"element,omitempty"`
	Point   *Point   `json:"point,omitempty"` // where the pointer acted
	// Unsettled names what was still under way when settling gave up.
	Unsettled string `json:"unsettled,omitempty"`
	Image     *Image `json:"image,omitempty"`
	View      *View  `json:"view,omitempty"`
	Tabs      []Tab  `json:"tabs,omitempty"` // as they are after the action
	// Observing is how much of the action's time went on the next observation.
	Observing time.Duration `json:"-"`
}

// OK reports whether the action was carried out.
func (o Outcome) OK() bool { return o.Cause == "" }
