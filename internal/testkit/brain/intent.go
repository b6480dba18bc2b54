package brain

import (
	"regexp"

	"errand/internal/agent/text"
)

// Intent is a step as a person would say it. Controls go by their words, never by
// id or position: a whole name wins over a part of one, and case does not matter.
// A text of the form $NAME is the task's input of that name.
type Intent struct {
	op               text.Op
	name, role, near string
	text             string
	day              int // counts from 1 among the dates that the hints speak of
	answer           *regexp.Regexp
	whenever         bool
	build            func(text.State) Intent
}

// Click clicks the control of this name.
func Click(name string) Intent { return Intent{op: text.Click, name: name} }

// Day clicks the calendar day of the task's nth date, from 1, paging as the hints say.
func Day(n int) Intent { return Intent{op: text.Click, day: n} }

// Fill sets a field's value.
func Fill(field, value string) Intent { return Intent{op: text.Fill, name: field, text: value} }

// Select chooses an option of a native list.
func Select(list, option string) Intent { return Intent{op: text.Select, name: list, text: option} }

// Press presses a key in whatever has the focus.
func Press(key string) Intent { return Intent{op: text.Press, text: key} }

// Hover points at a control.
func Hover(name string) Intent { return Intent{op: text.Hover, name: name} }

// Drag drags one element onto another.
func Drag(name, onto string) Intent { return Intent{op: text.Drag, name: name, text: onto} }

// Upload attaches one of the task's files.
func Upload(field, file string) Intent { return Intent{op: text.Upload, name: field, text: file} }

// Do takes an action with no target, such as back or accept_dialog.
func Do(op text.Op, reply string) Intent { return Intent{op: op, text: reply} }

// Done ends the run once the page matches a regular expression. The match, or its
// first group, is the answer. A script that runs out ends with no answer.
func Done(pattern string) Intent { return Intent{op: text.Done, answer: regexp.MustCompile(pattern)} }

// Work is a step that must be worked out from the page, such as a click on the
// cheapest offer. Any successful op in the history counts as having taken it.
func Work(op text.Op, build func(text.State) Intent) Intent { return Intent{op: op, build: build} }

// Near narrows the intent to the control with these words beside it.
func (in Intent) Near(words string) Intent { in.near = words; return in }

// Role narrows the intent to controls of one role.
func (in Intent) Role(role string) Intent { in.role = role; return in }

// Whenever takes the intent out of the script's order: it is carried out each time
// that its control is there, as a popup is closed.
func (in Intent) Whenever() Intent { in.whenever = true; return in }
