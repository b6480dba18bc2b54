package grade

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/secret"
	"errand/internal/task"
	"errand/internal/words"
)

// result is one assertion's outcome, with both sides of the comparison in words.
type result struct {
	ok             bool
	expected, seen string
}

const noEvidence = "no evidence for it"

// gradeAll returns one result for each assertion. Missing evidence is never a pass.
func gradeAll(assertions []task.Assertion, e evidence) []artifact.Assertion {
	results := make([]artifact.Assertion, len(assertions))
	for i, a := range assertions {
		r := e.grade(i, a)
		detail := e.Secrets.Mask("expected " + r.expected + "; saw " + r.seen)
		results[i] = artifact.Assertion{Type: a.Type, OK: r.ok, Detail: detail, Description: a.Description}
	}
	return results
}

func (e evidence) grade(i int, a task.Assertion) result {
	switch a.Type {
	case task.AssertURL:
		return e.url(a)
	case task.AssertDOM:
		return e.dom(i, a)
	case task.AssertNetwork:
		return e.network(a)
	case task.AssertAnswer:
		return e.answer(a)
	case task.AssertScript:
		return e.script(i, a)
	case task.AssertHTTP:
		return e.http(i, a)
	case task.AssertDownload:
		return e.download(a)
	}
	return result{false, "a known type of assertion", e.quote(a.Type)}
}

func (e evidence) url(a task.Assertion) result {
	r := result{expected: "the final URL to match " + e.quote(a.Pattern), seen: e.address(e.URL)}
	switch load := e.finalLoad(); {
	case e.URL == "":
		r.seen = "no page"
	case strings.HasPrefix(e.URL, "chrome-error:") || unanswered(load):
		r.seen += ", which failed to load"
	case pattern.Match(a.Pattern, e.URL):
		r.ok = true
	}
	return r
}

// finalLoad returns the request that brought the final page, if the log has it.
func (e evidence) finalLoad() page.Request {
	final, _, _ := strings.Cut(e.URL, "#")
	for _, q := range slices.Backward(e.Requests) {
		address, _, _ := strings.Cut(q.URL, "#")
		// A navigation that is called off leaves the page as it was.
		if address == final && q.IsDocument() && !q.Blocked && !q.CalledOff() {
			return q
		}
	}
	return page.Request{}
}

func (e evidence) dom(i int, a task.Assertion) result {
	r := result{expected: e.quote(a.Selector) + " to be " + a.State}
	if a.State == task.HasText {
		r.expected = e.quote(a.Selector) + " to contain " + e.quote(a.Text)
	}
	if a.Frame != "" {
		r.expected += " in the frame " + e.quote(a.Frame)
	}
	m, collected := e.Matches[i]
	negative := a.State == task.Absent || a.State == task.Hidden
	switch load := e.finalLoad(); {
	case !collected:
		r.seen = noEvidence
	case m.Problem != "":
		r.seen = "that the page cannot answer: " + e.clip(m.Problem)
	case m.Blank && (negative || m.Count == 0):
		r.seen = "a blank or failed page"
	case negative && (load.Status == http.StatusNotFound || load.Status >= http.StatusInternalServerError):
		r.seen = fmt.Sprintf("an error page (%d)", load.Status)
	default:
		r.ok, r.seen = inState(a.State, m), e.matches(a.State, m)
	}
	return r
}

func inState(state string, m page.Matches) bool {
	switch state {
	case task.Visible:
		return m.Visible > 0
	case task.Attached:
		return m.Count > 0
	case task.HasText:
		return m.WithText > 0
	case task.Absent:
		return m.Count == 0
	case task.Hidden:
		return m.Count > 0 && m.Visible == 0
	}
	return false
}

func (e evidence) matches(state string, m page.Matches) string {
	switch {
	case m.Count == 0:
		return "no such element"
	case state != task.HasText:
		return fmt.Sprintf("%s, %d visible", words.Count(m.Count, "element"), m.Visible)
	case m.WithText > 0:
		return fmt.Sprintf("%s, %d with that text", words.Count(m.Count, "element"), m.WithText)
	}
	return fmt.Sprintf("%s, the first reading %s", words.Count(m.Count, "element"), e.quote(m.Sample))
}

func (e evidence) script(i int, a task.Assertion) result {
	r := result{expected: e.quote(a.Expression) + " to give true"}
	if v := e.Evaluations[i]; v.Thrown != "" {
		r.seen = "it throw " + e.clip(v.Thrown)
	} else {
		r.ok, r.seen = v.JSON == "true", cmp.Or(e.clip(v.JSON), noEvidence)
	}
	return r
}

func (e evidence) http(i int, a task.Assertion) result {
	r := result{expected: a.Request.Method + " " + e.address(a.Request.URL) + " to answer " + a.Status + e.with(a.Content)}
	response, collected := e.Responses[i]
	if !collected {
		r.seen = noEvidence
		return r
	}
	r.seen = strconv.Itoa(response.Status)
	if !statusIs(a.Status, response.Status) {
		return r
	}
	lack := e.lacks(a.Content, response.Body, false)
	r.ok, r.seen = lack == "", r.seen+lack
	return r
}

func (e evidence) download(a task.Assertion) result {
	r := result{expected: "a download named " + e.quote(a.Pattern) + e.with(a.Content), seen: "no download"}
	var seen []string
	for _, d := range e.Downloads {
		line := fmt.Sprintf("%s (%s)", e.quote(d.Name), words.Count(int(d.Size), "byte"))
		if pattern.Match(a.Pattern, d.Name) {
			lack := e.lacks(a.Content, e.Files[d.Path], false)
			if lack == "" {
				return result{true, r.expected, line}
			}
			seen = slices.Insert(seen, 0, line+lack)
		} else {
			seen = append(seen, line)
		}
	}
	r.seen = cmp.Or(firstFew(seen), r.seen)
	return r
}

// statusIs reports whether a status is the wanted one, such as 200 or 2xx.
func statusIs(want string, status int) bool {
	return want == "" || want == strconv.Itoa(status) || want == strconv.Itoa(status/100)+"xx"
}

// clip makes any text one short line with no secret in it.
func (e evidence) clip(text string) string { return words.Line(e.Secrets.Mask(text), 200) }

func (e evidence) quote(text string) string { return `"` + e.clip(text) + `"` }

func (e evidence) address(url string) string { return e.clip(secret.MaskURL(e.Secrets.Mask(url))) }

const fewShown = 3

func firstFew(items []string) string {
	if more := len(items) - fewShown; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(items[:fewShown], "; "), more)
	}
	return strings.Join(items, "; ")
}
