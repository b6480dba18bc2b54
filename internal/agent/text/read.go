package text

import (
	"cmp"
	"regexp"
	"strings"
)

// This file is the one reader of a snapshot's text. It serves those who have nothing
// else: a brain, which sees what a model would, and a replay, which is recorded from a
// stored run. The harness reads possible answers with it, so that they are the lines
// that the brain was shown.

// Control is an element as a snapshot's text describes it.
type Control struct {
	Ref, Role, Name string
	// Fields holds the rest by key, such as value, near and date. A state, such as
	// checked or covered, is a key whose value is the key.
	Fields  map[string]string
	Options []string
	// Open marks a control in an open dialog, list or menu.
	Open bool
}

// Is reports whether the control has a state.
func (c Control) Is(state string) bool { return c.Fields[state] != "" }

const (
	quotation = `"(?:[^"\\]|\\.)*"`
	states    = `checked|unchecked|mixed|pressed|selected|current|expanded|collapsed|multiple|multiline|disabled|readonly|required|invalid|` +
		`draggable|double-click|focused|ascending|descending|looks-selected|looks-disabled|hover-for-more|covered`
	// The page's own words may follow a control, so only three keys may have a bare value.
	attribute = ` (?:([a-z]+):(` + quotation + `|\[(?:` + quotation + `|[^"\]])*\])|(type|format|date):(\S+)|(` + states + `)\b)`
)

var (
	controlText   = regexp.MustCompile(`\[(e\d+)\] ([\w-]+)(?: (` + quotation + `))?((?:` + attribute + `)*)`)
	attributeText = regexp.MustCompile(attribute)
	quotationText = regexp.MustCompile(quotation)
	unescape      = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n")

	// What the snapshot adds around the page's content, and at the start of a line.
	header = regexp.MustCompile(`\AURL: .*\n?(Title: .*\n?)?(?:Tabs: t\d.*)?`)
	footer = regexp.MustCompile(`(?s)\n---\n(Covered controls lie|This is part \d|The page scrolls|Scroll a pane|Headings further down).*`)
	markup = regexp.MustCompile(`^(---.*|…$|#+ )`)
)

// Controls returns the controls that a snapshot, or a part of one, lists.
func Controls(snapshot string) []Control {
	var controls []Control
	var open bool
	for line := range strings.Lines(snapshot) {
		if strings.HasPrefix(line, "---") {
			open = strings.HasPrefix(line, "--- open")
		}
		for _, m := range controlText.FindAllStringSubmatch(line, -1) {
			c := Control{Ref: m[1], Role: m[2], Name: unquote(m[3]), Fields: map[string]string{}, Open: open}
			for _, a := range attributeText.FindAllStringSubmatch(m[4], -1) {
				if a[1] != "options" {
					c.Fields[a[1]+a[3]+a[5]] = unquote(a[2]) + a[4] + a[5]
					continue
				}
				for _, option := range quotationText.FindAllString(a[2], -1) {
					c.Options = append(c.Options, unquote(option))
				}
			}
			controls = append(controls, c)
		}
	}
	return controls
}

func unquote(s string) string {
	if len(s) < 2 || s[0] != '"' {
		return s
	}
	return unescape.Replace(s[1 : len(s)-1])
}

// Content returns a snapshot's lines as a person would read them, with each control
// as its words. That leaves out all that differs between two visits to one page:
// ids, the focus, the address and the scroll position.
func Content(snapshot string) []string {
	snapshot, _, _ = strings.Cut(snapshot, hintsHeading)
	snapshot = footer.ReplaceAllString(header.ReplaceAllString(snapshot, "$1"), "")
	var lines []string
	for line := range strings.Lines(snapshot) {
		line = markup.ReplaceAllString(strings.TrimSpace(line), "")
		line = controlText.ReplaceAllStringFunc(line, func(s string) string {
			c := Controls(s)[0]
			if value := cmp.Or(c.Fields["value"], c.Fields["text"]); value != "" {
				return strings.TrimPrefix(c.Name+": "+value, ": ") + " " + c.Fields["error"]
			}
			return c.Name + " " + c.Fields["error"]
		})
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
