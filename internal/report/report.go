// Package report presents a run folder: in a terminal, as a web page, and for
// CI systems and spreadsheets. The figures come from stats and the findings
// from diagnose. Text from tasks, pages and models stays text in every format.
package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/internal/artifact"
	"errand/internal/diagnose"
	"errand/internal/stats"
)

// results is what every format shows.
type results struct {
	*stats.Summary
	folder    *artifact.Folder
	diagnosis *diagnose.Diagnosis
}

func newResults(f *artifact.Folder) *results {
	return &results{stats.Summarize(f), f, diagnose.Folder(f)}
}

// typicalFindings returns those of a run with the cell's commonest cause of not passing.
func (r *results) typicalFindings(c *stats.Cell) (best []artifact.Finding) {
	counts := map[string]int{}
	for _, t := range c.Trials {
		findings := r.diagnosis.Runs[t.Run]
		if t.Role == artifact.Replay || t.Verdict == artifact.Pass || len(findings) == 0 {
			continue
		}
		if counts[findings[0].Message]++; best == nil || counts[findings[0].Message] > counts[best[0].Message] {
			best = findings
		}
	}
	return best
}

// cause returns the commonest cause of a cell's failures. It is zero when that is
// no more than the cell's own summary says.
func (r *results) cause(c *stats.Cell) artifact.Finding {
	findings := r.typicalFindings(c)
	if len(findings) == 0 || findings[0].Kind == diagnose.FalseDone || findings[0].Kind == diagnose.Unmeasured {
		return artifact.Finding{}
	}
	return findings[0]
}

// idled reports whether the cell failed because its agent did nothing.
func (r *results) idled(c *stats.Cell) bool {
	return r.cause(c).Kind == diagnose.NoAttempt
}

// reasons lists why a cell has its verdict, and why any of its runs did not pass.
func (r *results) reasons(c *stats.Cell) []string {
	var gate string
	if g := c.Gate; g != nil && (g.Call != artifact.Unchanged || !c.PassK.Passed) {
		gate = fmt.Sprintf("%d of %d passed, extra trials included, against %d of %d in the baseline", g.Passes, g.Runs, g.BaselinePasses, g.BaselineRuns)
	}
	if r.idled(c) {
		return nonEmpty(gate, "Did not act: "+c.Failure)
	}
	reasons := []string{gate, r.cause(c).Message}
	for i, f := range r.typicalFindings(c) {
		// Why the run stopped is told even when something else is the likelier cause.
		if i > 0 && (f.Kind == diagnose.Stopped || f.Kind == diagnose.LimitReached) {
			reasons = append(reasons, f.Message)
		}
	}
	return nonEmpty(append(reasons, c.Failure)...)
}

// Plain returns text as one line that is safe to print in a terminal or a CI
// log. White space is folded, and control characters are spelled out.
func Plain(s string) string { return PlainLines(strings.Join(strings.Fields(s), " ")) }

// PlainLines is Plain for text that keeps its lines and indents.
func PlainLines(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return ciCommand.ReplaceAllString(b.String(), "$1$3 $2$4")
}

// ciCommand finds what CI runners obey: ##[ and ##vso[ anywhere, and ::name at the
// start of a line.
var ciCommand = regexp.MustCompile(`(?m)(##)((?:vso)?\[)|^(\s*:)(:\pL)`)

// verdictWord names a cell's result.
func verdictWord(c *stats.Cell) string {
	switch {
	case c.Gate != nil:
		return string(c.Gate.Call)
	case c.Replayed:
		return "replayed"
	case c.Verdict == artifact.Unmeasured:
		return "undecided"
	default:
		return string(c.Verdict)
	}
}

func verdictMark(v artifact.Verdict) string {
	switch v {
	case artifact.Pass:
		return "✓"
	case artifact.Fail:
		return "✗"
	default:
		return "?"
	}
}

// none stands where there is no figure.
const none = "-"

func passesText(c *stats.Cell) string {
	if c.Replayed {
		return none
	}
	return fmt.Sprintf("%d/%d", c.PassK.Passes, c.PassK.K)
}

// neededText is the cell's threshold, unless a replay or the gate took its place.
func neededText(c *stats.Cell) string {
	if c.Replayed || c.Gate != nil {
		return none
	}
	return strconv.Itoa(c.PassK.Required)
}

// stepsText gives the steps of each planned run, or of the replay, as in 17/17/17.
func stepsText(c *stats.Cell) string {
	var steps []string
	for _, t := range c.Trials {
		switch {
		case t.Role != artifact.Sample && !c.Replayed:
		case t.Run == nil && t.Steps == 0:
			steps = append(steps, none)
		default:
			steps = append(steps, strconv.Itoa(t.Steps))
		}
	}
	return strings.Join(steps, "/")
}

func costText(c *stats.Cost) string {
	if c == nil {
		return none
	}
	return c.Text
}

// apartText words the amounts that a total holds or may be short of.
func apartText(a stats.Apart) string {
	var parts []string
	if a.Judge != nil {
		parts = append(parts, a.Judge.Text+" of it for the judge")
	}
	if a.Side != nil {
		parts = append(parts, a.Side.Text+" of it for side calls")
	}
	if a.Uncertain != nil {
		parts = append(parts, "up to "+a.Uncertain.Text+" more for calls whose usage never came back")
	}
	return strings.Join(parts, ", ")
}

func rateText(r stats.Rate) string {
	if r.Runs == 0 {
		return none
	}
	return fmt.Sprintf("%s (%.0f-%.0f%%)", percent(r.Value), 100*r.Low, 100*r.High)
}

// percent never rounds to all or nothing.
func percent(v float64) string {
	if v > 0 && v < 1 {
		v = min(max(v, 0.01), 0.99)
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

func durationText(ms int64) string {
	switch seconds := (ms + 500) / 1000; {
	case ms <= 0:
		return none
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case seconds < 60:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	default:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
}

func cellsText(t stats.Tally) string {
	return fmt.Sprintf("%d of %d cells passed", t.Pass, t.Total()) + counted(t.Fail, "failed") + counted(t.Unmeasured, "undecided")
}

func runsText(t stats.Totals) string {
	text := fmt.Sprintf("%d of %d passed", t.Runs.Pass, t.Runs.Total()) + counted(t.Runs.Fail, "failed") + counted(t.Runs.Unmeasured, "unmeasured")
	if others := counted(t.Replays, "replayed") + counted(t.Extras, "extra"); others != "" {
		text += "; also" + others[1:]
	}
	return text
}

func totalText(t stats.Totals) string {
	return strings.Join(nonEmpty(t.Cost.Text+" in all", apartText(t.Apart)), ", ")
}

func counted(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", n, what)
}

func nonEmpty(all ...string) []string {
	return slices.DeleteFunc(all, func(s string) bool { return s == "" })
}
