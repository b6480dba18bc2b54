package report

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"errand/internal/artifact"
	"errand/internal/gate"
)

// DiffJSON writes a folder's diff for programs.
func DiffJSON(w io.Writer, d *gate.Diff, f *artifact.Folder) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(newDiffView(d, newResults(f)))
}

// DiffTerminal prints a folder's diff, the most pressing cells first.
func DiffTerminal(w io.Writer, d *gate.Diff, f *artifact.Folder, opts TerminalOptions) error {
	t := newTerminal(f, opts)
	v := newDiffView(d, t.results)
	table := newTable("TASK / AGENT", "CHANGE", ">PASSES", ">STEPS", ">COST/RUN")
	rows := make([][]string, len(v.Rows))
	for i, r := range v.Rows {
		rows[i] = table.measure("  "+Plain(r.Agent), t.styled(verdictStyle(r.Verdict), r.mark()), r.passesText(), r.stepsText(), r.costText())
	}
	table.fit(t.width, 0)
	t.line(t.styled(faint, table.heading()))
	for i, r := range v.Rows {
		if i == 0 || r.Task != v.Rows[i-1].Task {
			t.note("", "  │ ", bold, r.Task, 1)
		}
		t.row(table, rows[i])
		for _, text := range nonEmpty(append([]string{r.Evidence}, r.Causes...)...) {
			t.cellNote(text, noteLines)
		}
	}
	t.line("")
	for _, text := range v.Notes {
		t.field("Note", "", text)
	}
	t.field("Cells", "", v.countsText())
	t.field("Diff", verdictStyle(v.Verdict), v.Headline)
	_, err := io.WriteString(w, t.out.String())
	return err
}

// DiffMarkdown writes a folder's diff as a comment for a pull request.
func DiffMarkdown(w io.Writer, d *gate.Diff, f *artifact.Folder) error {
	m := &markdown{results: newResults(f)}
	v := newDiffView(d, m.results)
	m.printf("## errand: %s %s\n\n", verdictMark(v.Verdict), v.Headline)
	m.printf("Cells: %s. Cost: %s.\n\n", v.countsText(), MarkdownText(totalText(m.Totals)))
	for _, note := range v.Notes {
		m.printf("> **Note:** %s\n\n", brief(note))
	}
	m.causes(v.Rows)

	notable := slices.DeleteFunc(slices.Clone(v.Rows), diffRow.quiet)
	quiet := slices.DeleteFunc(v.Rows, func(r diffRow) bool { return !r.quiet() })
	if len(notable) > 0 {
		m.printf("### Changes\n\n")
		m.diffTable(notable)
	}
	if len(quiet) > 0 {
		m.printf("<details><summary>Other cells (%d)</summary>\n\n", len(quiet))
		m.diffTable(quiet)
		m.printf("</details>\n")
	}
	_, err := io.WriteString(w, m.out.String())
	return err
}

// causes lists why cells hold the build up. It leaves half of the room to the tables.
func (m *markdown) causes(rows []diffRow) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r diffRow) bool { return len(r.Causes) == 0 || r.Verdict == artifact.Pass })
	if len(rows) == 0 {
		return
	}
	m.printf("### Why\n\n")
	for i, r := range rows {
		if m.out.Len() > markdownBytes/2 {
			m.printf("- %d more are in the full report.\n", len(rows)-i)
			break
		}
		lines := []string{"**" + brief(r.Task) + "** with " + brief(r.Agent) + " (" + string(r.Change) + ")"}
		for _, cause := range r.Causes {
			lines = append(lines, brief(cause))
		}
		m.printf("- %s\n", strings.Join(lines, "<br>"))
	}
	m.printf("\n")
}

func (m *markdown) diffTable(rows []diffRow) {
	m.row("Task", "Agent", "Change", "Passes", "Steps", "Cost per run", "Evidence")
	m.row("---", "---", "---", "--:", "--:", "--:", "---")
	for i, r := range rows {
		if m.out.Len() > markdownBytes {
			m.printf("\n`errand diff` lists %d more.\n", len(rows)-i)
			break
		}
		m.row(brief(r.Task), brief(r.Agent), r.mark(), r.passesText(), r.stepsText(), MarkdownText(r.costText()), brief(r.Evidence))
	}
	m.printf("\n")
}
