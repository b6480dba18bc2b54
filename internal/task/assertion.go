package task

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// The types of assertion.
const (
	AssertURL      = "url"
	AssertDOM      = "dom"
	AssertNetwork  = "network"
	AssertAnswer   = "answer"
	AssertScript   = "script"
	AssertHTTP     = "http"
	AssertDownload = "download"
)

// The states that a dom assertion can ask for.
const (
	Visible  = "visible"
	Attached = "attached"
	HasText  = "text"
	Absent   = "absent"
	Hidden   = "hidden"
)

// Assertion is one condition on the end of a run. Its type says which of the
// other fields count.
type Assertion struct {
	Type        string
	Description string

	Pattern string  // url, network: of the URL; download: of the file's name
	Status  string  // network, http: such as 200 or 2xx
	Content Content // network: of the request; http: of the response; download: of the file

	Selector, State, Text, Frame string // dom

	Method  string // network
	Count   *int   // network: exactly so many; nil means at least one
	Blocked bool   // network

	Contains        []string // answer
	Equals, Matches string   // answer
	Number          *float64 // answer
	Tolerance       float64  // answer

	Expression string   // script
	Request    *Request // http
}

// Content is what a body must hold: a substring, or with JSON set, a subset of
// its values. The zero Content asks for nothing.
type Content struct {
	Text string
	JSON bool
}

type assertionKey = field[Assertion]

var (
	status = as(matching(`^[1-5]([0-9][0-9]|xx|XX)$`, "a status such as 200, or a class such as 2xx"), strings.ToLower)

	selector = uncut(prose, regexp.MustCompile(`^#[\pL_]`))

	regularExpression = prose.check(func(s string) string {
		if _, err := regexp.Compile(fill(s, func(string) (string, bool) { return "x", true })); err != nil {
			return "must be a regular expression in RE2 syntax: " + quote(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
		return ""
	})

	assertionTypes = map[string]shape[Assertion]{
		AssertURL: assertion(AssertURL, []assertionKey{
			key("pattern", urlPattern, func(a *Assertion, v string) { a.Pattern = v }, "Matches the whole final URL: ** is any text, * any text without /, ? any one character.").required(),
		}),
		AssertDOM: assertion(AssertDOM, []assertionKey{
			key("selector", selector, func(a *Assertion, v string) { a.Selector = v }, "A CSS selector. It enters open shadow roots.").required(),
			key("state", choice(Visible, Attached, HasText, Absent, Hidden), func(a *Assertion, v string) { a.State = v }, "What must hold of the matches. The default is visible."),
			key("text", prose, func(a *Assertion, v string) { a.Text = v }, "With state: text, what a match must contain."),
			key("frame", urlPattern, func(a *Assertion, v string) { a.Frame = v }, "A URL pattern for the frame to look in. The default is the top document."),
		}, where(checkDOM)),
		AssertNetwork: assertion(AssertNetwork, []assertionKey{
			key("urlPattern", urlPattern, func(a *Assertion, v string) { a.Pattern = v }, "Matches the whole URL of a request.").required(),
			key("method", method, func(a *Assertion, v string) { a.Method = v }, "The request's method."),
			key("status", status, func(a *Assertion, v string) { a.Status = v }, "The response's status, such as 200 or 2xx."),
			key("body", contentShape, func(a *Assertion, v Content) { a.Content = v }, "A substring of the request's body, or a subset of its JSON or form fields."),
			key("count", integer(0, 10_000), func(a *Assertion, v int) { a.Count = &v }, "Exactly so many requests; 0 forbids them. The default is at least one."),
			key("blocked", boolean, func(a *Assertion, v bool) { a.Blocked = v }, "Look for a request that was blocked or failed, instead of one that was sent."),
		}, where(checkNetwork)),
		AssertAnswer: assertion(AssertAnswer, []assertionKey{
			key("contains", oneOrMore(prose, someOf(prose)), func(a *Assertion, v []string) { a.Contains = v }, "Text that the answer must contain, in any case; or a list of such texts."),
			key("equals", prose, func(a *Assertion, v string) { a.Equals = v }, "The whole answer, in any case."),
			key("matches", regularExpression, func(a *Assertion, v string) { a.Matches = v }, "A regular expression (RE2) that must be found in the answer."),
			key("number", numeric("a plain number such as 1234.5", "number", -math.MaxFloat64, math.MaxFloat64), func(a *Assertion, v float64) { a.Number = &v }, "A number that the answer must state."),
			key("tolerance", numeric("a plain number, 0 or more", "number", 0, math.MaxFloat64), func(a *Assertion, v float64) { a.Tolerance = v }, "How far from number it may be. The default is 0."),
		}, atLeastOne[Assertion]("contains", "equals", "matches", "number"), where(func(r *reader, n *node, _ *Assertion) {
			if n.has("tolerance") && !n.has("number") {
				r.fail(n.get("tolerance"), "applies only with number")
			}
		})),
		AssertScript: assertion(AssertScript, []assertionKey{
			key("expression", prose, func(a *Assertion, v string) { a.Expression = v }, "JavaScript, evaluated in the final page. It must give true, or a promise of true.").required(),
		}),
		AssertHTTP: assertion(AssertHTTP, append(requestKeys("requestBody", (*Assertion).request),
			key("status", status, func(a *Assertion, v string) { a.Status = v }, "The response's status. The default is 2xx."),
			key("body", contentShape, func(a *Assertion, v Content) { a.Content = v }, "A substring of the response, or a subset of its JSON."),
		), where(func(_ *reader, _ *node, a *Assertion) {
			a.request().defaultMethod()
			a.Status = cmp.Or(a.Status, "2xx")
		})),
		AssertDownload: assertion(AssertDownload, []assertionKey{
			key("name", prose, func(a *Assertion, v string) { a.Pattern = v }, "A pattern for the saved file's name. The default is any name."),
			key("contains", contentShape, func(a *Assertion, v Content) { a.Content = v }, "A substring of the file, or a subset of its JSON."),
		}, where(func(_ *reader, _ *node, a *Assertion) { a.Pattern = cmp.Or(a.Pattern, "*") })),
	}

	assertionNames = sortedKeys(assertionTypes)
	assertionType  = choice(assertionNames...)
	assertions     = someOf(shape[Assertion]{"a mapping with a type", []kind{mapping}, readAssertion, assertionSchema}.named("assertion"))
)

const typeDoc = "What the assertion looks at."

func assertion(name string, keys []assertionKey, rules ...rule[Assertion]) shape[Assertion] {
	return object(slices.Concat([]assertionKey{
		key("type", choice(name), func(a *Assertion, v string) { a.Type = v }, typeDoc).required(),
	}, keys, []assertionKey{
		key("description", anyText, func(a *Assertion, v string) { a.Description = v }, "Shown beside the result. The agent never sees it."),
	}), rules...)
}

func (a *Assertion) request() *Request {
	a.Request = cmp.Or(a.Request, &Request{})
	return a.Request
}

func readAssertion(r *reader, n *node) Assertion {
	if given := n.get("type"); given != nil {
		if s, ok := assertionTypes[assertionType.read(r, given)]; ok {
			return s.read(r, n)
		}
	} else if i := slices.IndexFunc(n.entries, func(e entry) bool { return nearest(e.key.text, []string{"type"}) != "" }); i >= 0 {
		r.fail(n.entries[i].key, `unknown key %s; did you mean "type"?`, n.entries[i].key)
	} else {
		r.fail(n, `missing key "type": %s`, assertionType.want)
	}
	return Assertion{}
}

func assertionSchema(d *definitions) *jsonschema.Schema {
	withType := func(s *jsonschema.Schema) *jsonschema.Schema {
		s.Description = typeDoc
		return &jsonschema.Schema{Type: "object", Required: []string{"type"}, Properties: map[string]*jsonschema.Schema{"type": s}}
	}
	s := withType(assertionType.schema(d))
	for _, name := range assertionNames {
		s.AllOf = append(s.AllOf, &jsonschema.Schema{
			If:   withType(&jsonschema.Schema{Const: new(any(name))}),
			Then: assertionTypes[name].schema(d),
		})
	}
	return s
}

func checkDOM(r *reader, n *node, a *Assertion) {
	if !n.has("state") {
		a.State = Visible
	}
	if a.State == HasText && !n.has("text") {
		r.fail(n, `missing key "text", which state: text needs`)
	}
	if a.State != HasText && a.State != "" && n.has("text") {
		r.fail(n.get("text"), "is checked only with state: text")
	}
}

func checkNetwork(r *reader, n *node, a *Assertion) {
	if a.Blocked && n.has("status") {
		r.fail(n.get("status"), "a blocked request has no status")
	}
	if a.Blocked && a.Count != nil && n.get("count").text == "0" {
		r.fail(n.get("blocked"), "does not go with count: 0, which forbids blocked requests too")
	}
}
