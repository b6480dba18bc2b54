// Package page holds the words that agents and the browser share: what is
// seen, what can be done, and what came of it.
package page

// Point is a position in CSS pixels from the top left of the tab's viewport.
// Screenshots have one image pixel per CSS pixel, so the two always agree.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Rect is a box in the same coordinates as Point.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Center returns the middle of the box.
func (r Rect) Center() Point { return Point{r.X + r.Width/2, r.Y + r.Height/2} }

// Viewport is the screen that a run emulates.
type Viewport struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale,omitempty"`  // device pixel ratio; zero means 1
	Mobile bool    `json:"mobile,omitempty"` // the meta viewport applies, and the page sees a touch screen
}

// Image is an encoded screenshot.
type Image struct {
	Data      []byte `json:"data"`
	MediaType string `json:"mediaType"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
}

// Sight says what an observation must hold. The URL, tabs, dialog, notes and
// state are always there.
type Sight struct {
	Pixels bool // a screenshot
	Text   bool // the bounded snapshot
	Whole  bool // View holds the whole page, not only what the snapshot shows
	// Named, with Whole, says that only elements of these names matter. View may
	// then leave out the far parts of the page, if those never mention the names.
	Named []string
	// Beyond is far quicker than Whole on a long page. View then holds what lies
	// within a few screens of the snapshot, and the controls further away that
	// share the rarest of Words, which are in lower case.
	Beyond bool
	Words  []string
}

// Observation is a settled page. Secrets in it are already masked.
type Observation struct {
	URL        string   `json:"url"`
	Title      string   `json:"title"`
	Tabs       []Tab    `json:"tabs"`
	Viewport   Viewport `json:"viewport"`
	Dialog     *Dialog  `json:"dialog,omitempty"` // open, and waiting for an answer
	Notes      []Note   `json:"notes,omitempty"`  // since the last observation
	Screenshot *Image   `json:"screenshot,omitempty"`
	View       *View    `json:"view,omitempty"`
	// Text is the snapshot as text agents read it: the same for the same page.
	Text string `json:"text,omitempty"`
	// Change says in words what differs from the last observation, and is empty
	// when nothing does. It is kept out of Text so that Text stays cacheable.
	Change string `json:"change,omitempty"`
	// FocusOnly marks a change of nothing but the focus or the selection.
	FocusOnly bool `json:"-"`
	// State is a digest of the URL, content, values and scroll positions.
	State string `json:"state"`
}

// Tab is an open tab.
type Tab struct {
	ID     string `json:"id"` // t1, t2, ... in the order of opening
	URL    string `json:"url"`
	Title  string `json:"title"`
	Active bool   `json:"active,omitempty"`
}

// Dialog is an alert, confirm, prompt or beforeunload box.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Default string `json:"default,omitempty"`
}

// NoteKind names something that happened beside the page's content.
type NoteKind string

// The kinds of note.
const (
	NoteDialog      NoteKind = "dialog"
	NoteDownload    NoteKind = "download"
	NoteTabOpened   NoteKind = "tab_opened"
	NoteTabClosed   NoteKind = "tab_closed"
	NoteBlockedHost NoteKind = "blocked_host"
	NoteLoadFailed  NoteKind = "load_failed"
	NoteBotWall     NoteKind = "bot_wall"
)

// Note tells the agent, in one sentence, of something that it could not see.
type Note struct {
	Kind    NoteKind `json:"kind"`
	Message string   `json:"message"`
	Subject string   `json:"subject,omitempty"` // the tab's id, the file's name or the URL
}
