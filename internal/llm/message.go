package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"errand/internal/page"
)

// Part is a piece of a prompt: text, a picture, or text and then a picture.
type Part struct {
	Text  string
	Image *page.Image
	// Stable ends a prefix that later calls of Ask will repeat, so that it is worth
	// caching. A prefix that grows should grow by whole parts.
	Stable bool
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string // up to 64 letters, digits, _ and -
	Description string
	Schema      map[string]any // JSON Schema of an object
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID        string
	Name      string
	Arguments json.RawMessage // an object
}

// ToolResult answers a ToolCall.
type ToolResult struct {
	CallID  string
	Parts   []Part
	IsError bool
}

// Reply is one turn of the model.
type Reply struct {
	Text string
	// Thoughts is what the model said beside its answer: commentary, and summaries
	// of its reasoning.
	Thoughts string
	Calls    []ToolCall
	// StopReason is the provider's own word for why the reply ended.
	StopReason string
	// Refused marks a refusal by the model or a filter. Text is then the reason, if
	// one was given, and there are no calls.
	Refused bool
	// Repairs counts the unusable replies that were asked for again.
	Repairs int

	cutOff  bool // by the output limit
	garbled bool // the provider could not parse what the model wrote
}

// Paragraphs joins the texts that are not blank.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), blank), "\n\n")
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// blocks gives each text and each picture a part of its own. It drops blank
// text, which providers refuse.
func blocks(parts []Part) []Part {
	var out []Part
	for _, part := range parts {
		if !blank(part.Text) {
			out = append(out, Part{Text: part.Text})
		}
		if part.Image != nil {
			out = append(out, Part{Image: part.Image})
		}
		if part.Stable && len(out) > 0 {
			out[len(out)-1].Stable = true
		}
	}
	return out
}

// lastStable returns the indexes of the last n stable parts.
func lastStable(parts []Part, n int) []int {
	var marks []int
	for i, part := range parts {
		if part.Stable {
			marks = append(marks, i)
		}
	}
	return marks[max(len(marks)-n, 0):]
}

// splitParts separates the text of parts from their pictures.
func splitParts(parts []Part) (text string, images []Part) {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Text)
		if part.Image != nil {
			images = append(images, Part{Image: part.Image})
		}
	}
	return Paragraphs(texts...), images
}

// flatten words a result for an API that has no error flag, and is never blank.
func (r ToolResult) flatten() (text string, images []Part) {
	text, images = splitParts(r.Parts)
	switch {
	case r.IsError:
		text = strings.TrimSpace("Error: " + text)
	case text == "":
		text = "Done."
	}
	return text, images
}
