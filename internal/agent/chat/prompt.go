package chat

import (
	"fmt"
	"strings"

	"errand/internal/agent/prompt"
	"errand/internal/agent/text"
	"errand/internal/llm"
)

// system is the same for every step of every task, as is schema. It gives no id
// as an example, because a small model then answers with that id.
func system(harness text.Harness, extra string) string {
	var b strings.Builder
	b.WriteString(harness.Rules() + "\n\nActions:\n")
	for _, a := range harness.Actions() {
		fmt.Fprintf(&b, "- %s: %s.", a.Op, a.About)
		if a.Target != "" {
			fmt.Fprintf(&b, " target: %s.", a.Target)
		}
		if a.Text != "" {
			fmt.Fprintf(&b, " text: %s.", a.Text)
		}
		b.WriteByte('\n')
	}
	if harness == text.Full {
		b.WriteString("To click, double-click, hover over or drag a text that has no id, give all of its words as the target.\n")
	}
	b.WriteString("\nReply with one JSON object. reason: one short sentence. action: one of the above. " +
		"target: the id of a control on the page. text: as the action says. " +
		"remember: a fact on this page that you will need on another. Leave what is not needed as \"\".")
	return prompt.System(b.String(), extra)
}

func schema(harness text.Harness) map[string]any {
	var ops []text.Op
	for _, a := range harness.Actions() {
		ops = append(ops, a.Op)
	}
	str := map[string]any{"type": "string"}
	return map[string]any{
		"type": "object",
		"properties": map[string]any{
			"reason": str, "action": map[string]any{"type": "string", "enum": ops},
			"target": str, "text": str, "remember": str,
		},
		"required":             []string{"reason", "action", "target", "text", "remember"},
		"additionalProperties": false,
	}
}

// parts lays the state out so that each request starts with the whole stable part
// of the one before. Caches match whole blocks, so each line of history is its own.
func parts(s text.State) []llm.Part {
	list := func(name string, lines []string) string {
		if len(lines) == 0 {
			return ""
		}
		return name + ":\n- " + strings.Join(lines, "\n- ") + "\n"
	}
	field := func(name, value string) string {
		if value == "" {
			return ""
		}
		return name + ": " + value + "\n"
	}
	out := []llm.Part{{Text: field("goal", s.Goal) + field("today", s.Today) + list("inputs", s.Inputs) + "history:\n"}}
	for _, line := range s.History {
		out = append(out, llm.Part{Text: "- " + line + "\n"})
	}
	out[len(out)-1].Stable = true
	return append(out, llm.Part{
		Text: field("step", s.Step) + field("changed", s.Changed) + field("warning", s.Warning) + list("hints", s.Hints) + "page:\n" + s.Page,
	})
}
