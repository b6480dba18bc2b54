package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/internal/artifact"
	"errand/internal/stats"
)

// TerminalOptions describes the terminal.
type TerminalOptions struct {
	Color bool
	// Width is the number of columns. Zero means 100.
	Width int
}

// The SGR codes of the styles in use.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

const (
	// longMatrix is the number of cells past which a matrix scrolls far out of
	// sight. Its failures are then printed last, and its heading is repeated.
	longMatrix   = 100
	headingEvery = 40
	// noteLines bounds a reason, since a page can put any amount of text in one.
	noteLines = 3
)

// Terminal prints the matrix, each agent's figures, the totals and the top finding.
func Terminal(w io.Writer, f *artifact.Folder, opts TerminalOptions) error {
	t := newTerminal(f, opts)
	if len(t.Tasks) > 0 {
		t.matrix()
		t.agents()
	}
	t.totals()
	_, err := io.WriteString(w, t.out.String())
	return err
}

type terminal struct {
	*results
	color bool
	width int
	out   strings.Builder
	// told has the reasons that have been printed in full.
	told map[string]bool
}

func newTerminal(f *artifact.Folder, opts TerminalOptions) *terminal {
	return &terminal{results: newResults(f), color: opts.Color, width: max(cmp.Or(opts.Width, 100), 40), told: map[string]bool{}}
}

func (t *terminal) styled(style, text string) string {
	if !t.color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (t *terminal) line(text string) { t.out.WriteString(strings.TrimRight(text, " ") + "\n") }

// note prints text under a label, wrapped. Each line has a gutter, so that no
// text from a page can begin a line and pass for a command to a CI runner.
func (t *terminal) note(first, rest, style, text string, limit int) {
	room := t.width - ansi.StringWidth(first)
	text = Plain(text)
	for n := 1; text != ""; n++ {
		line := ansi.Truncate(text, room, "")
		switch space := strings.LastIndexByte(line, ' '); {
		case line == text:
		case n == limit:
			line, text = ansi.Truncate(text, room, "…"), ""
		case space > 0 && text[len(line)] != ' ':
			line = line[:space] // Only at spaces, so that an address stays whole.
		}
		t.line(first + t.styled(style, line))
		first, text = rest, strings.TrimSpace(strings.TrimPrefix(text, line))
	}
}

func verdictStyle(v artifact.Verdict) string {
	switch v {
	case artifact.Pass:
		return green
	case artifact.Fail:
		return red
	default:
		return yellow
	}
}

func (t *terminal) matrix() {
	table := newTable("TASK / AGENT", "RESULT", ">PASSES", ">NEED", "STEPS", ">COST/RUN", ">CELL TOTAL")
	rows := map[*stats.Cell][]string{}
	for _, task := range t.Tasks {
		for _, c := range task.Cells {
			rows[c] = table.measure("  "+Plain(c.Agent), t.styled(verdictStyle(c.Verdict), verdictMark(c.Verdict)+" "+Plain(verdictWord(c))),
				passesText(c), neededText(c), stepsText(c), costText(c.CostPerRun), c.Total.Text)
		}
	}
	const agentColumn, stepsColumn = 0, 4
	table.fit(t.width, stepsColumn, agentColumn)

	tasks, long := slices.Clone(t.Tasks), len(rows) > longMatrix
	if long {
		slices.SortStableFunc(tasks, func(a, b *stats.Task) int { return cmp.Compare(shortfall(a), shortfall(b)) })
	}
	sinceHeading := 0
	for i, task := range tasks {
		if i == 0 || long && sinceHeading >= headingEvery {
			t.line(t.styled(faint, table.heading()))
			sinceHeading = 0
		}
		t.line(t.styled(bold, ansi.Truncate(Plain(task.ID), t.width, "…")))
		for _, c := range task.Cells {
			t.row(table, rows[c])
			t.cellReasons(c)
			t.cellNotes(c, table.cuts(rows[c], stepsColumn))
		}
		sinceHeading += len(task.Cells)
	}
	t.line("")
}

// shortfall counts a task's cells that did not pass.
func shortfall(task *stats.Task) (n int) {
	for _, c := range task.Cells {
		if c.Verdict != artifact.Pass {
			n++
		}
	}
	return n
}

// row prints a row of a table. A name too long for the first column gets a line of its own.
func (t *terminal) row(table *table, row []string) {
	if table.cuts(row, 0) {
		t.line(ansi.Truncate(row[0], t.width, "…"))
		row[0] = ""
	}
	t.line(table.row(row))
}

func (t *terminal) cellNote(text string, limit int) {
	t.note(t.styled(faint, "    › "), t.styled(faint, "    │ "), faint, text, limit)
}

// cellReasons says why runs did not pass. What was said before, and what an agent
// that does nothing fails on, gets one line, so as not to bury what is new.
func (t *terminal) cellReasons(c *stats.Cell) {
	for i, reason := range t.reasons(c) {
		switch {
		case !t.told[reason] && !t.idled(c):
			t.cellNote(reason, noteLines)
			t.told[reason] = true
		case i == 0 || !t.told[reason] || reason == t.cause(c).Message:
			t.cellNote(reason, 1)
		}
	}
}

// cellNotes says what the cell's row has no room for.
func (t *terminal) cellNotes(c *stats.Cell, stepsCut bool) {
	if stepsCut {
		t.cellNote("steps "+stepsText(c), noteLines)
	}
	if n := c.PassK.Unmeasured; n > 0 {
		t.cellNote(fmt.Sprintf("%d of %d runs unmeasured", n, c.PassK.K), noteLines)
	}
	if apart := apartText(c.Apart); apart != "" {
		t.cellNote("cell total: "+apart, noteLines)
	}
}

func (t *terminal) agents() {
	table := newTable("AGENT", ">CELLS", ">RUNS", ">RATE (95% CI)", ">COST/SUCCESS", ">TIME/RUN")
	var rows [][]string
	for _, a := range t.Agents {
		rows = append(rows, table.measure(Plain(a.Name), fmt.Sprintf("%d/%d", a.Cells.Pass, a.Cells.Total()),
			fmt.Sprintf("%d/%d", a.Rate.Passes, a.Rate.Runs), rateText(a.Rate), costText(a.CostPerSuccess), durationText(a.MeanMs)))
	}
	table.fit(t.width, 0)
	t.line(t.styled(faint, table.heading()))
	for _, row := range rows {
		t.row(table, row)
	}
	t.line("")
}

// field prints a labelled line of the summary.
func (t *terminal) field(label, style, text string) {
	t.note(t.styled(bold, fmt.Sprintf("%-9s", label)), t.styled(faint, "       │ "), style, text, 2*noteLines)
}

func (t *terminal) totals() {
	t.field("Result", "", cellsText(t.Totals.Cells))
	t.field("Runs", "", runsText(t.Totals))
	t.field("Cost", "", totalText(t.Totals))
	if t.Totals.WallMs > 0 {
		t.field("Time", "", durationText(t.Totals.WallMs))
	}
	if stopped := t.folder.Manifest.Stopped; stopped != "" {
		t.field("Stopped", yellow, stopped)
	}
	for _, caveat := range t.folder.Manifest.Caveats {
		t.field("Caveat", yellow, caveat)
	}
	if problems := t.folder.Problems; len(problems) > 0 {
		t.field("Missing", yellow, problems[0]+counted(len(problems)-1, "more"))
	}
	if len(t.diagnosis.Groups) > 0 {
		top := t.diagnosis.Groups[0]
		t.line("")
		t.line(t.styled(bold, "Top finding") + " (" + top.Owner + ")")
		t.note("  │ ", "  │ ", "", top.Sentence()+".", 2*noteLines)
		for _, text := range nonEmpty(top.Detail, top.Advice) {
			t.note("  │ ", "  │ ", faint, text, noteLines)
		}
	}
}
