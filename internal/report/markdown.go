package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/internal/artifact"
	"errand/internal/stats"
)

const (
	// markdownBytes keeps the summary within a GitHub comment's 65,536 characters.
	markdownBytes    = 55_000
	markdownFindings = 5
	markdownReason   = 300
)

// Markdown writes a summary for a pull request or a CI job's page.
func Markdown(w io.Writer, f *artifact.Folder) error {
	m := &markdown{results: newResults(f)}
	m.printf("## errand: %s\n\n", cellsText(m.Totals.Cells))
	m.printf("Runs: %s. Cost: %s.\n\n", runsText(m.Totals), MarkdownText(totalText(m.Totals)))
	if f.Manifest.Stopped != "" {
		m.printf("**Stopped early:** %s\n\n", brief(f.Manifest.Stopped))
	}
	for _, caveat := range f.Manifest.Caveats {
		m.printf("**Caveat:** %s\n\n", brief(caveat))
	}
	if len(f.Problems) > 0 {
		m.printf("**Missing:** %s%s\n\n", brief(f.Problems[0]), counted(len(f.Problems)-1, "more"))
	}
	m.findings()
	m.agents()
	m.cells()
	_, err := io.WriteString(w, m.out.String())
	return err
}

type markdown struct {
	*results
	out strings.Builder
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(&m.out, format, args...) }

func (m *markdown) row(columns ...string) { m.printf("| %s |\n", strings.Join(columns, " | ")) }

func (m *markdown) findings() {
	groups := m.diagnosis.Groups
	if len(groups) == 0 {
		return
	}
	m.printf("### Findings\n\n")
	for i, g := range groups[:min(len(groups), markdownFindings)] {
		m.printf("%d. **%s:** %s, in %s.<br>%s\n", i+1, g.Owner, brief(g.Headline), brief(g.Extent), strings.Join(nonEmpty(brief(g.Detail), brief(g.Advice)), "<br>"))
	}
	m.printf("\n")
}

func (m *markdown) agents() {
	if len(m.Agents) == 0 {
		return
	}
	m.printf("### Agents\n\n")
	m.row("Agent", "Cells passed", "Runs passed", "Rate (95% CI)", "Cost per success", "Time per run")
	m.row("---", "--:", "--:", "--:", "--:", "--:")
	for _, a := range m.Agents {
		m.row(brief(a.Name), fmt.Sprintf("%d/%d", a.Cells.Pass, a.Cells.Total()), fmt.Sprintf("%d/%d", a.Rate.Passes, a.Rate.Runs),
			rateText(a.Rate), MarkdownText(costText(a.CostPerSuccess)), durationText(a.MeanMs))
	}
	m.printf("\n")
}

// cells lists the cells that need attention, and folds away those that passed.
func (m *markdown) cells() {
	var passed, others []*stats.Cell
	for _, task := range m.Tasks {
		for _, c := range task.Cells {
			if c.Verdict == artifact.Pass {
				passed = append(passed, c)
			} else {
				others = append(others, c)
			}
		}
	}
	if len(others) > 0 {
		m.printf("### Cells that did not pass\n\n")
		m.cellTable(others)
	}
	if len(passed) > 0 {
		m.printf("<details><summary>Cells that passed (%d)</summary>\n\n", len(passed))
		m.cellTable(passed)
		m.printf("</details>\n")
	}
}

func (m *markdown) cellTable(cells []*stats.Cell) {
	m.row("Task", "Agent", "Result", "Passes", "Need", "Steps", "Cost per run", "Cell total", "Why")
	m.row("---", "---", "---", "--:", "--:", "---", "--:", "--:", "---")
	for i, c := range cells {
		if m.out.Len() > markdownBytes {
			m.printf("\n%d more are in the full report.\n", len(cells)-i)
			break
		}
		reasons := m.reasons(c)
		for j, text := range reasons {
			reasons[j] = brief(text)
		}
		m.row(brief(c.Task), brief(c.Agent), verdictMark(c.Verdict)+" "+brief(verdictWord(c)), passesText(c), neededText(c),
			brief(stepsText(c)), MarkdownText(costText(c.CostPerRun)), MarkdownText(c.Total.Text), strings.Join(reasons, "<br>"))
	}
	m.printf("\n")
}

func brief(s string) string { return MarkdownText(ansi.Truncate(Plain(s), markdownReason, "…")) }

var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$]")
	// markdownLinks matches what GitHub and GitLab turn into a link or a mention
	// even when it is escaped.
	markdownLinks = regexp.MustCompile(`(?i)(@\b|#\b|!\d|\bgh-\d|:/|www\.)`)
)

// MarkdownText returns text as one line of Markdown that shows as written, also
// in a table, and that links to nothing and notifies no one.
func MarkdownText(s string) string {
	const zeroWidthSpace = "&#8203;"
	return markdownLinks.ReplaceAllStringFunc(markdownSyntax.ReplaceAllString(Plain(s), `\$0`), func(start string) string {
		return start[:1] + zeroWidthSpace + start[1:]
	})
}
