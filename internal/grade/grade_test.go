package grade

import (
	"slices"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/task"
)

// written loads assertions as a task file spells them.
func written(t *testing.T, assertions string) []task.Assertion {
	t.Helper()
	tasks, err := task.Parse("t.yaml", []byte("{id: a, goal: b, entryUrl: /, secrets: PW, assertions: ["+assertions+"]}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0].Assertions
}

func expect(t *testing.T, assertion string, e evidence, ok bool, detail string) {
	t.Helper()
	got := gradeAll(written(t, "{"+assertion+"}"), e)[0]
	if got.OK != ok || !strings.Contains(got.Detail, detail) {
		t.Errorf("%s: got %v, %q; want %v, %q", assertion, got.OK, got.Detail, ok, detail)
	}
}

func TestMissingEvidenceNeverPasses(t *testing.T) {
	results := gradeAll(written(t, `{type: url, pattern: "**"}, {type: dom, selector: a, state: absent}, {type: network, urlPattern: "**", count: 0},
		{type: answer, matches: ".*"}, {type: script, expression: "true"}, {type: http, url: /}, {type: download}`), evidence{})
	if len(results) != 7 || slices.ContainsFunc(results, func(a artifact.Assertion) bool { return a.OK }) {
		t.Errorf("%+v", results)
	}
}

func TestURL(t *testing.T) {
	const address = "https://a.test/cart?token=abc"
	e := evidence{URL: address}
	expect(t, `type: url, pattern: "**/cart?**"`, e, true, "token=REDACTED")
	expect(t, `type: url, pattern: "**/cart"`, e, false, `expected the final URL to match "**/cart"; saw https://a.test/cart?`)
	e.Requests = []page.Request{{URL: address, ResourceType: "document", Failed: "net::ERR_CONNECTION_RESET"}}
	expect(t, `type: url, pattern: "**/cart**"`, e, false, "failed to load")
}

func TestDOM(t *testing.T) {
	for holds, m := range map[string]page.Matches{
		"absent":                {},
		"attached hidden":       {Count: 2},
		"attached visible":      {Count: 2, Visible: 1},
		"attached visible text": {Count: 2, Visible: 1, WithText: 1},
		"none when blank":       {Blank: true},
		"attached when blank":   {Blank: true, Count: 1},
		"none with a problem":   {Problem: "no such frame"},
	} {
		for _, state := range []string{"visible", "attached", "absent", "hidden", "text, text: Thanks"} {
			word, _, _ := strings.Cut(state, ",")
			expect(t, "type: dom, selector: p, state: "+state, evidence{Matches: map[int]page.Matches{0: m}}, strings.Contains(holds, word), m.Problem)
		}
	}
	e := evidence{URL: "https://a.test/", Matches: map[int]page.Matches{0: {Count: 1, Sample: "Sorry"}}}
	expect(t, "type: dom, selector: p, state: text, text: Thanks", e, false, `expected "p" to contain "Thanks"; saw 1 element, the first reading "Sorry"`)
	e.Requests = []page.Request{{URL: e.URL, ResourceType: "document", Status: 500}}
	expect(t, "type: dom, selector: p, state: hidden", e, false, "an error page (500)")
}

func TestNetwork(t *testing.T) {
	e := evidence{Requests: []page.Request{
		{Method: "GET", URL: "https://a.test/logo.png", Status: 200},
		{Method: "OPTIONS", URL: "https://a.test/api/cart", Status: 204, ResourceType: "preflight"},
		{Method: "POST", URL: "https://a.test/api/cart", Status: 201, Body: []byte(`{"sku":"private"}`)},
		{Method: "POST", URL: "https://a.test/api/order", Status: 500},
		{Method: "POST", URL: "https://a.test/api/pay", Blocked: true},
		{Method: "GET", URL: "https://a.test/down", Failed: "net::ERR_FAILED"},
		{Method: "POST", URL: "https://a.test/beacon"},
	}}
	for _, c := range []struct {
		keys   string
		ok     bool
		detail string
	}{
		{`"**/cart", method: post, status: 2xx`, true, "1: POST https://a.test/api/cart (201)"},
		{`"**/cart", count: 1`, true, ""},
		{`"**/cart", count: 2`, false, "exactly 2 requests"},
		{`"**/cart", status: 200`, false, ""},
		{`"**/cart", blocked: true`, false, ""},
		{`"**/cart", method: POST, body: {sku: b}`, false, "(201) with another value for sku;"},
		{`"**/cart", body: {sku: b}, count: 0`, true, ""},
		{`"**/order", status: 2xx`, false, "the nearest: POST https://a.test/api/order (500)"},
		{`"**/order", body: b, count: 0`, false, ""},
		{`"**/v2/order"`, false, "the nearest: POST https://a.test/api/order"},
		{`"**/pay"`, false, "(blocked)"},
		{`"**/pay", blocked: true`, true, ""},
		{`"**/pay", status: 2xx, count: 0`, false, ""},
		{`"**/down"`, false, "failed: net::ERR_FAILED"},
		{`"**/down", count: 0`, false, ""},
		{`"**/beacon"`, true, "no response yet"},
		{`"**/beacon", status: 2xx`, false, ""},
		{`"**/refund", count: 0`, true, "none among 7 requests"},
	} {
		expect(t, "type: network, urlPattern: "+c.keys, e, c.ok, c.detail)
	}
}

func TestRequestBodies(t *testing.T) {
	const multipart = "--b\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n2\r\n--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\nx\r\n--b--\r\n"
	for _, c := range []struct {
		want, body string
		ok         bool
	}{
		{`{a: {b: 1}}`, `{"a":{"b":1.0,"c":2}}`, true},
		{`{a: {b: 1}}`, `{"a":{"b":10}}`, false},
		{`{zip: 94016, n: "2"}`, `{"zip":"94016","n":2}`, true},
		{`{zip: 02134}`, `{"zip":"2134"}`, false},
		{`{id: 9007199254740993}`, `{"id":9007199254740992}`, false},
		{`{a: null}`, `{}`, false},
		{`{a: null}`, `{"a":null}`, true},
		{`{a: []}`, `{"a":[1]}`, false},
		{`[{a: 1}, {a: 1, b: 2}]`, `[{"a":1,"b":2},{"a":1}]`, true},
		{`[x, x]`, `["x","y"]`, false},
		{`{name: Zoë B, n: 2, tags: [y]}`, `name=Zo%C3%AB+B&n=2&tags=x&tags=y`, true},
		{`{n: 2}`, `n=20`, false},
		{`{n: 2, f: a.txt}`, multipart, true},
		{`Zoë B`, `name=Zo%C3%AB+B`, true},
		{`Zoë B`, `{"name":"Zo\u00eb B"}`, true},
		{`Zoë B`, `{"name":"Zoe"}`, false},
	} {
		e := evidence{Requests: []page.Request{{Method: "POST", URL: "https://a.test/", Status: 200, Body: []byte(c.body)}}}
		expect(t, `type: network, urlPattern: "**", body: `+c.want, e, c.ok, "")
	}
}

func TestScript(t *testing.T) {
	for detail, v := range map[string]page.Evaluation{"saw true": {JSON: "true"}, `saw "true"`: {JSON: `"true"`}, "saw 1": {JSON: "1"}, "throw TypeError": {Thrown: "TypeError"}} {
		expect(t, "type: script, expression: x", evidence{Evaluations: map[int]page.Evaluation{0: v}}, detail == "saw true", detail)
	}
}

func TestAnswer(t *testing.T) {
	for _, c := range []struct {
		keys, answer string
		ok           bool
	}{
		{`contains: "it's ÉTÉ now"`, "Well, it’s **e\u0301te\u0301**\n now.", true},
		{`contains: [red, blue]`, "Red only", false},
		{`contains: $7`, "It is $7.00.", true},
		{`contains: 7`, "17, 7.5, 0.7 or 7,000", false},
		{`contains: 7`, "Not 17 but 7.", true},
		{`contains: "7.00"`, "7.001", false},
		{`equals: Paris`, " paris. ", true},
		{`equals: Paris`, "Not Paris", false},
		{`matches: '^A\d$'`, "A1\n", true},
		{`matches: '^A\d$'`, "a1", false},
		{`number: 7, tolerance: 0.01`, "$7.01", true},
		{`number: 7, tolerance: 0.01`, "$7.02", false},
		{`number: 123456789012`, "123456789013", false},
		{`number: 7, contains: euro`, "7 dollars", false},
	} {
		expect(t, "type: answer, "+c.keys, evidence{Answer: c.answer}, c.ok, "")
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string][]float64{
		"It costs $1,234.50.": {1234.5}, "1.234,50 €": {1234.5}, "1\u202f234,5 or 1'234.5": {1234.5, 1234.5}, "₹1,23,456": {123456},
		"1,234 and 1.234 and 12,5": {1234, 1.234, 12.5}, "1.234.567": {1234567}, "0,125": {0.125}, "1, 2, and 3.": {1, 2, 3},
		"-5, −$6, $-7": {-5, -6, -7}, "5-7 days, $8-$9": {5, 7, 8, 9}, "5km-7km": {5, 7}, "a - 5": {5}, ".5 or No.5": {0.5, 5},
		"1.5 million, 7k, 8 km, 9m": {1.5e6, 7000, 8, 9}, "4.5/5 and 20%": {4.5, 20}, "USD7": {7}, "价格是７元": {7}, "in 2020 150 cars": {2020, 150},
		"2027-01-07, 7:30, 1/7/27, v1.2.7, 1.2.7, A7, SKU-7": nil,
	} {
		if got := numbers(text); !slices.Equal(got, want) {
			t.Errorf("numbers(%q) = %v, want %v", text, got, want)
		}
	}
}
