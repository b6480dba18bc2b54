// Package grade decides whether a run met its task's assertions. Collecting the
// evidence touches the browser; grading it is a pure function.
package grade

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/secret"
	"errand/internal/task"
)

// Source is the browser at the end of a run.
type Source interface {
	URL() string
	Requests() []page.Request
	Downloads() []page.Download
	Query(context.Context, page.Query) (page.Matches, error)
	Evaluate(ctx context.Context, expression string) (page.Evaluation, error)
	HTTPClient(context.Context) (*http.Client, error)
}

// evidence is all that grading looks at. It is not masked, so it is never stored.
type evidence struct {
	URL       string
	Answer    string
	Requests  []page.Request
	Downloads []page.Download
	// These hold what was asked for one assertion, by its index.
	Matches     map[int]page.Matches
	Evaluations map[int]page.Evaluation
	Responses   map[int]Response
	// Files holds the downloads whose content an assertion reads, by path.
	Files map[string][]byte
	// Secrets are masked in details before those are cut short, since a part of a
	// value could not be recognised afterwards.
	Secrets *secret.Set
}

// Check collects the evidence and grades it, with secrets filled in on both
// sides: in the assertions, and in the answer of an agent that saw only
// placeholders. An error means that the run could not be measured.
func Check(ctx context.Context, assertions []task.Assertion, source Source, answer string, secrets *secret.Set) ([]artifact.Assertion, error) {
	assertions, err := task.Reveal(assertions, secrets)
	if err != nil {
		return nil, err
	}
	e, err := gather(ctx, assertions, source, secrets.Reveal(answer))
	if err != nil {
		return nil, err
	}
	e.Secrets = secrets
	return gradeAll(assertions, e), nil
}

const maxDownload = 64 << 20

// gather collects what the assertions need. An error means that the browser or
// the backend broke.
func gather(ctx context.Context, assertions []task.Assertion, source Source, answer string) (evidence, error) {
	e := evidence{
		URL: source.URL(), Answer: answer, Requests: source.Requests(), Downloads: source.Downloads(),
		Matches: map[int]page.Matches{}, Evaluations: map[int]page.Evaluation{}, Responses: map[int]Response{}, Files: map[string][]byte{},
	}
	// A script or a request may change things, so what only looks goes first.
	for _, kind := range []string{task.AssertDOM, task.AssertDownload, task.AssertScript, task.AssertHTTP} {
		for i, a := range assertions {
			if a.Type != kind {
				continue
			}
			if err := e.collect(ctx, i, a, source); err != nil {
				return evidence{}, fmt.Errorf("assertion %d (%s): %w", i+1, a.Type, err)
			}
		}
	}
	return e, nil
}

func (e *evidence) collect(ctx context.Context, i int, a task.Assertion, source Source) (err error) {
	switch a.Type {
	case task.AssertDOM:
		e.Matches[i], err = source.Query(ctx, page.Query{Selector: a.Selector, Frame: a.Frame, Text: a.Text})
	case task.AssertScript:
		e.Evaluations[i], err = source.Evaluate(ctx, a.Expression)
	case task.AssertHTTP:
		e.Responses[i], err = ask(ctx, a, source)
	case task.AssertDownload:
		for _, d := range e.Downloads {
			if err == nil && a.Content.Text != "" && pattern.Match(a.Pattern, d.Name) {
				e.Files[d.Path], err = task.ReadText(d.Path, maxDownload)
			}
		}
	}
	return err
}

var placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// Needs returns a test for the requests that the assertions may look at, which
// even a full log must keep, with their bodies.
func Needs(assertions []task.Assertion) func(method, url string) bool {
	var wanted []requestFilter
	for _, a := range assertions {
		if a.Type == task.AssertNetwork {
			// A secret that is not filled in yet could be any text.
			wanted = append(wanted, requestFilter{a.Method, pattern.Compile(placeholder.ReplaceAllString(a.Pattern, "**"))})
		}
	}
	return func(method, url string) bool {
		return slices.ContainsFunc(wanted, func(f requestFilter) bool { return f.match(method, url) })
	}
}
