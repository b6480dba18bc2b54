package page

import "strings"

// Request is one entry of the network log. Each hop of a redirect is its own.
type Request struct {
	URL          string `json:"url"`
	Method       string `json:"method"`
	Status       int    `json:"status,omitempty"` // zero while there is no response
	ResourceType string `json:"resourceType,omitempty"`
	AtMs         int64  `json:"atMs"`              // since the run began
	Failed       string `json:"failed,omitempty"`  // the browser's reason, when no response came
	Blocked      bool   `json:"blocked,omitempty"` // errand never sent it
	// Body is the request's body. It is evidence for grading and is never stored.
	Body []byte `json:"-"`
}

// IsDocument reports whether the request loads a page or a frame.
func (r Request) IsDocument() bool { return strings.EqualFold(r.ResourceType, "document") }

// CarriesData reports whether the request loads a document or is a script's own call.
func (r Request) CarriesData() bool {
	return r.IsDocument() || strings.EqualFold(r.ResourceType, "xhr") || strings.EqualFold(r.ResourceType, "fetch")
}

// CalledOff reports whether the browser gave the request up, as it does on leaving a page.
func (r Request) CalledOff() bool { return strings.Contains(r.Failed, "ERR_ABORTED") }

// ConsoleError is an uncaught exception or a console.error call.
type ConsoleError struct {
	Message  string `json:"message"`
	URL      string `json:"url,omitempty"`
	Uncaught bool   `json:"uncaught,omitempty"`
	AtMs     int64  `json:"atMs"` // since the run began
}

// Download is a file that the page saved.
type Download struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Query asks what a CSS selector matches in the active tab, open shadow roots
// included.
type Query struct {
	Selector string
	Frame    string // a URL pattern; empty means the top document
	Text     string // to look for in each match, with white space folded
}

// Matches answers a Query.
type Matches struct {
	Count    int
	Visible  int
	WithText int    // matches whose text holds Query.Text
	Sample   string // the start of the first match's text
	// Problem is why the page cannot answer: a bad selector, or no such frame.
	Problem string
	// Blank marks an empty document or the browser's error page.
	Blank bool
}

// Evaluation is what an expression gave in the page's own world.
type Evaluation struct {
	JSON   string // the value, or "undefined"
	Thrown string // the exception, if there was one
}
