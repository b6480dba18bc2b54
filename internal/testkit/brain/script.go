package brain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/internal/agent/text"
)

// Script returns the brain that carries out intents in order. It finds its place by
// reading the history, and scrolls for what it cannot see. It never waits: a page
// that was observed too early makes it give up.
func Script(intents ...Intent) Brain {
	return func(s text.State) Move {
		var ordered []Intent
		for _, in := range intents {
			if !in.whenever {
				ordered = append(ordered, in)
			} else if m, ok := in.move(s); ok {
				return m
			}
		}
		for _, line := range s.History {
			if len(ordered) > 0 && ordered[0].tookPlace(line) {
				ordered = ordered[1:]
			}
		}
		if len(ordered) == 0 {
			return Move{Op: text.Done}
		}
		next := ordered[0]
		if next.build != nil {
			next = next.build(s)
		}
		if m, ok := next.move(s); ok {
			return m
		}
		return search(s, next)
	}
}

var pastStep = regexp.MustCompile(`^\d+\. (\w+)(.*?)(?:` + text.Arrow + `(\w+).*)?$`)

func (in Intent) tookPlace(line string) bool {
	m := pastStep.FindStringSubmatch(line)
	if m == nil || m[1] != string(in.op) || m[3] == text.Failed {
		return false
	}
	if in.day > 0 {
		return strings.Contains(m[2], " date:")
	}
	return holds(m[2], in.name)
}

func holds(s, part string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(part)) }

var dateHint = regexp.MustCompile(`^\d{4}-\d\d-\d\d .*\[(e\d+)\]`)

func (in Intent) move(s text.State) (m Move, ok bool) {
	m = Move{Op: in.op, Text: input(s, in.text)}
	switch {
	case in.answer != nil:
		found := in.answer.FindStringSubmatch(strings.Join(text.Content(s.Page), "\n"))
		if found != nil {
			m.Text = found[min(1, len(found)-1)]
		}
		return m, found != nil
	case in.day > 0:
		if len(s.Hints) < in.day {
			return m, false
		}
		found := dateHint.FindStringSubmatch(s.Hints[in.day-1])
		if found != nil {
			m.Target = found[1]
		}
		return m, found != nil
	case in.name == "" && in.role == "":
		return m, true
	case in.op == text.Drag:
		if m.Text = Click(in.text).find(s); m.Text == "" {
			return m, false
		}
	}
	m.Target = in.find(s)
	return m, m.Target != ""
}

func input(s text.State, value string) string {
	for _, line := range s.Inputs {
		if name, quoted, _ := strings.Cut(line, ": "); "$"+name == value {
			quoted, _ = strconv.QuotedPrefix(quoted)
			value, _ = strconv.Unquote(quoted)
			break
		}
	}
	return value
}

// find returns the id of the one usable control that fits best, or "". A tie is no
// answer: the text must tell controls apart.
func (in Intent) find(s text.State) string {
	var best []text.Control
	top := 0
	for _, c := range text.Controls(s.Page + "\n---\n" + strings.Join(s.Hints, "\n")) {
		switch score := in.score(c); {
		case score > top:
			best, top = []text.Control{c}, score
		case score == top && score > 0:
			best = append(best, c)
		}
	}
	// Links that the text does not tell apart lead to the same place.
	if len(best) == 1 || len(best) > 1 && !slices.ContainsFunc(best, func(c text.Control) bool {
		return c.Role != "link" || c.Name != best[0].Name || c.Fields["near"] != ""
	}) {
		return best[0].Ref
	}
	return ""
}

func (in Intent) score(c text.Control) int {
	field := slices.Contains([]string{"input", "textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"}, c.Role)
	if c.Is("covered") || c.Is("disabled") || !holds(c.Name, in.name) || !holds(c.Fields["near"], in.near) ||
		in.role != "" && in.role != c.Role || (in.op == text.Fill || in.op == text.Select) && !field {
		return 0
	}
	score := 1
	for weight, earned := range []bool{!field, c.Open, strings.EqualFold(c.Fields["near"], in.near), strings.EqualFold(c.Name, in.name)} {
		if earned {
			score += 1 << weight
		}
	}
	return score
}

// search scrolls on through what the text says is left, or gives up.
func search(s text.State, in Intent) Move {
	for _, c := range text.Controls(s.Page) {
		if strings.Contains(c.Fields["scroll"], "down") {
			return Move{Op: text.Scroll, Target: c.Ref, Text: "down"}
		}
	}
	if regexp.MustCompile(`(?m)^(The page scrolls .*px down|This is part)`).MatchString(s.Page) {
		return Move{Op: text.Scroll, Text: "down"}
	}
	return Move{Op: text.Stuck, Text: fmt.Sprintf("the text does not show how to %s %q near %q", in.op, in.name, in.near)}
}
