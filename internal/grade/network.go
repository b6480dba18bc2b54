package grade

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/task"
	"errand/internal/words"
)

type requestFilter struct {
	method string
	url    pattern.Pattern
}

func (f requestFilter) match(method, url string) bool {
	return (f.method == "" || strings.EqualFold(f.method, method)) && f.url.Match(url)
}

// unanswered reports whether a request was blocked or failed. One that is still
// waiting, as a beacon may be, was sent all the same.
func unanswered(q page.Request) bool { return q.Blocked || q.Failed != "" && q.Status == 0 }

func (e evidence) network(a task.Assertion) result {
	r := result{expected: e.wanted(a)}
	if len(e.Requests) == 0 {
		r.seen = "an empty network log"
		return r
	}
	counts := e.satisfies
	if a.Count != nil && *a.Count == 0 {
		counts = e.breaks
	}
	var found []string
	filter := requestFilter{a.Method, pattern.Compile(a.Pattern)}
	for _, q := range e.Requests {
		if filter.match(q.Method, q.URL) && counts(a, q) {
			found = append(found, e.request(q))
		}
	}
	r.ok = a.Count == nil && len(found) > 0 || a.Count != nil && len(found) == *a.Count
	switch {
	case len(found) > 0:
		r.seen = strconv.Itoa(len(found)) + ": " + firstFew(found)
	case r.ok:
		r.seen = "none among " + words.Count(len(e.Requests), "request")
	default:
		r.seen = "none among " + words.Count(len(e.Requests), "request") + "; the nearest: " + e.nearest(a, filter)
	}
	return r
}

func (e evidence) satisfies(a task.Assertion, q page.Request) bool {
	// The browser sends a preflight by itself, before the request that was meant.
	if a.Method == "" && strings.EqualFold(q.ResourceType, "preflight") {
		return false
	}
	return unanswered(q) == a.Blocked && statusIs(a.Status, q.Status) && e.lacks(a.Content, q.Body, true) == ""
}

// breaks reports whether a request is one that count: 0 forbids. A status or a
// body that the log does not have cannot clear it.
func (e evidence) breaks(a task.Assertion, q page.Request) bool {
	bodyUnknown := q.Body == nil && slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, q.Method)
	return (unanswered(q) || q.Status == 0 || statusIs(a.Status, q.Status)) && (bodyUnknown || e.lacks(a.Content, q.Body, true) == "")
}

func (e evidence) wanted(a task.Assertion) string {
	noun := strings.TrimSpace(a.Method + " request")
	if a.Blocked {
		noun = "blocked or failed " + noun
	}
	switch {
	case a.Count == nil:
		noun = "a " + noun
	case *a.Count == 0:
		noun = "no " + noun
	default:
		noun = "exactly " + words.Count(*a.Count, noun)
	}
	noun += " to " + e.quote(a.Pattern)
	if a.Status != "" {
		noun += " answered " + a.Status
	}
	return noun + e.with(a.Content)
}

func (e evidence) request(q page.Request) string {
	outcome := strconv.Itoa(q.Status)
	switch {
	case q.Blocked:
		outcome = "blocked"
	case unanswered(q):
		outcome = "failed: " + q.Failed
	case q.Status == 0:
		outcome = "no response yet"
	}
	return fmt.Sprintf("%s %s (%s)", q.Method, e.address(q.URL), outcome)
}

// nearest lists the requests that came closest: those to the right URL, or else
// those that share the most words with the pattern.
func (e evidence) nearest(a task.Assertion, filter requestFilter) string {
	type scored struct {
		page.Request
		rightURL bool
		score    int
	}
	terms := strings.FieldsFunc(strings.ToLower(a.Pattern), func(c rune) bool { return strings.ContainsRune("*?/:.=&-_", c) })
	var ranked []scored
	for _, q := range slices.Backward(e.Requests) {
		ranked = append(ranked, scored{q, filter.url.Match(q.URL), likeness(q, a.Method, terms)})
	}
	if slices.ContainsFunc(ranked, func(s scored) bool { return s.rightURL }) {
		ranked = slices.DeleteFunc(ranked, func(s scored) bool { return !s.rightURL })
	}
	slices.SortStableFunc(ranked, func(x, y scored) int { return cmp.Compare(y.score, x.score) })

	var lines []string
	for _, s := range ranked[:min(len(ranked), fewShown)] {
		line := e.request(s.Request)
		if filter.match(s.Method, s.URL) {
			line += e.lacks(a.Content, s.Body, true)
		}
		lines = append(lines, line)
	}
	return firstFew(lines)
}

func likeness(q page.Request, method string, terms []string) (score int) {
	address := strings.ToLower(q.URL)
	for _, term := range terms {
		if strings.Contains(address, term) {
			score += 3
		}
	}
	if q.Method == method {
		score += 2
	}
	if q.CarriesData() {
		score++
	}
	return score
}
