package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/must"
)

const (
	minimal    = "id: a\ngoal: Do it\nentryUrl: https://shop.test\nassertions: [{type: url, pattern: '**/done'}]\n"
	upToChecks = "id: a\ngoal: Do it\nentryUrl: https://shop.test\nassertions:\n"

	shopProject = "testdata/shop/errand.yaml"
	shopTask    = "testdata/shop/everything.yaml"
)

func parseAll(t *testing.T, text string) []*Task {
	t.Helper()
	tasks, err := Parse("t.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func parse(t *testing.T, text string) *Task {
	t.Helper()
	return parseAll(t, text)[0]
}

func everything() *Task {
	return must.Get(Load([]string{shopTask}, must.Get(LoadProject(shopProject))))[0]
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// oneProblem checks that a mistake gives exactly one message, which holds want.
func oneProblem(t *testing.T, err error, want string) {
	t.Helper()
	if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), want) {
		t.Errorf("want one problem with %q, got:\n%v", want, err)
	}
}

func TestDefaults(t *testing.T) {
	got := parse(t, minimal)
	equal(t, got, &Task{
		ID: "a", Goal: "Do it", EntryURL: "https://shop.test", MaxSteps: 20, K: 1, MinPasses: 1, File: "t.yaml", Digest: got.Digest,
		Viewport: page.Viewport{Width: 1280, Height: 800}, Assertions: []Assertion{{Type: AssertURL, Pattern: "**/done"}},
	})
}

func TestEveryKey(t *testing.T) {
	got := everything()
	equal(t, []any{got.MaxSteps, got.MaxCost, got.Timeout, got.K, got.MinPasses}, []any{30, money.FromDollars(1.25), 90 * time.Second, 5, 3})
	equal(t, got.Inputs, []Input{{"zip", "02134"}, {"version", "1.10"}})
	equal(t, got.Secrets, []Secret{{Name: "PREVIEW_KEY"}, {"CARD", []string{"pay.test"}}})
	equal(t, got.Headers, map[string]string{"X-Suite": "returns", "X-Preview": "{{PREVIEW_KEY}}"})
	equal(t, got.BlockRequests, []string{"**/metrics**", "https://shop.test/api/pay**"})
	equal(t, got.Viewport, page.Viewport{Width: 412, Height: 915, Scale: 2.625, Mobile: true})
	equal(t, got.Locks, []string{"login:shopper", "reset", "storageState:" + got.StorageState, "warehouse"})
	equal(t, string(must.Get(os.ReadFile(got.Files["receipt.txt"]))), "a receipt\n")
	equal(t, got.Setup[0].Request, &Request{Method: "POST", URL: "/api/orders", JSON: true, Body: `{"card":"{{CARD}}","item":"kettle","quantity":1,"zip":"02134"}`})
	equal(t, got.Assertions[2], Assertion{Type: AssertNetwork, Pattern: "**/api/returns", Method: "POST", Status: "201", Count: new(1), Content: Content{`{"item":"kettle"}`, true}})
	equal(t, got.Solution, []Step{
		{Kind: page.Click, Target: Target{Name: "Return", Role: "button", Near: "Kettle"}},
		{Kind: page.Click, Target: Target{CSS: "#reason"}, Count: 2},
		{Kind: page.Fill, Target: Target{Name: "Postcode"}, Text: "02134"},
		{Kind: page.Type, Text: "leaks"},
		{Kind: page.Press, Key: "Enter"},
		{Kind: page.Select, Target: Target{Name: "Carrier"}, Text: "Post"},
		{Kind: page.Hover, Target: Target{Name: "Help"}},
		{Kind: page.Scroll, Direction: "down"},
		{Kind: page.ScrollTo, Target: Target{Name: "Send"}},
		{Kind: page.Drag, Target: Target{Name: "Kettle"}, To: Target{Name: "Box"}},
		{Kind: page.Upload, Target: Target{Name: "Receipt"}, Text: "receipt.txt"},
		{Kind: page.Back},
		{Kind: page.Navigate, URL: "https://shop.test/returns"},
		{Kind: page.SwitchTab, Tab: "Label"},
		{Kind: page.AnswerDialog, Accept: true, Text: "sure"},
		{Kind: page.Wait, Seconds: 1.5},
		{Text: "You get 24.90 back."},
	})
}

func TestTaskSurvivesJSON(t *testing.T) {
	want, got := everything(), new(Task)
	if err := json.Unmarshal(must.Get(json.Marshal(want)), got); err != nil {
		t.Fatal(err)
	}
	equal(t, got, want)
}

// savedForms are other spellings of cleanForm.
const cleanForm = `specVersion: "0.1"
id: "404"
goal: Ouvre 注文 😀
entryUrl: https://shop.test
inputs: {zip: "02134", agree: "no", day: "2027-01-02"}
assertions:
  - {type: network, urlPattern: "**/a", method: POST, status: 2xx}
  - {type: network, urlPattern: "**/b", method: POST, status: 200}
`

func savedForms() map[string]string {
	utf16 := func(order unicode.Endianness) string {
		return must.Get(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(cleanForm))
	}
	return map[string]string{
		"BOM": "\ufeff" + cleanForm, "CRLF": strings.ReplaceAll(cleanForm, "\n", "\r\n"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"markers":    "# note\n---\n" + cleanForm + "---\n# nothing\n",
		"unquoted":   strings.NewReplacer(`"0.1"`, "0.1", `"404"`, "404", `"02134"`, "02134", `"no"`, "no", `"2027-01-02"`, "2027-01-02").Replace(cleanForm),
		"any case":   strings.NewReplacer("POST", "post", "2xx", "2XX", "200", `"200"`).Replace(cleanForm),
		"folded":     strings.Replace(cleanForm, `{type: network, urlPattern: "**/a", method: POST, status: 2xx}`, "type: network\n    method: POST\n    status: 2xx\n    urlPattern: >\n      **/a", 1),
		"no version": strings.TrimPrefix(cleanForm, "specVersion: \"0.1\"\n"),
		"merge key": strings.NewReplacer(`- {type: network, urlPattern: "**/a"`, `- &first {type: network, urlPattern: "**/a"`,
			`{type: network, urlPattern: "**/b", method: POST,`, `{urlPattern: "**/b", <<: *first,`).Replace(cleanForm),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "t.yaml", text)
			equal(t, must.Get(Load([]string{"t.yaml"}, nil)), parseAll(t, cleanForm))
		})
	}
}

var mistakes = []struct{ text, want string }{
	{"", "t.yaml:1:1: the file holds no task"},
	{"- id: a", "separate several tasks with a line of ---"},
	{minimal + "max_steps: 3", `t.yaml:5:1: unknown key "max_steps"; did you mean "maxSteps"?`},
	{strings.Replace(minimal, "goal", "gaol", 1), `did you mean "goal"?`},
	{strings.Replace(minimal, "goal: Do it\n", "", 1), "needs goal or goalFrom"},
	{strings.Replace(minimal, "id: a", "id: A", 1), "t.yaml:1:5: id: must be at most 64 lower-case"},
	{strings.Replace(minimal, "https://", "", 1), "or a path that begins with /"},
	{strings.Replace(minimal, "https://", "https://me:pw@", 1), "use basicAuth"},
	{minimal + "specVersion: 0.10", `must be "0.1"`},
	{minimal + "maxSteps: 201", "t.yaml:5:11: maxSteps: must be a whole number from 1 to 200"},
	{minimal + "maxSteps: 2.5", "whole number"},
	{minimal + "maxCostUsd: .nan", "plain number of dollars"},
	{minimal + "maxCostUsd: 0", "plain number of dollars"},
	{minimal + "timeout: 5m", "plain number of seconds"},
	{minimal + "passPolicy: {k: 2, minPasses: 3}", "minPasses must not be more than k"},
	{minimal + "allowedDomains: [https://a.test/]", `did you mean "a.test"?`},
	{minimal + "device: iphone13", `did you mean "iPhone 13"?`},
	{minimal + "timezone: Mars/Olympus", "time zone"},
	{minimal + "locale: in English", "language tag"},
	{minimal + "files: [nowhere.pdf]", "there is no file"},
	{minimal + "blockRequests: [/api/pay]", `did you mean "**/api/pay**"?`},
	{minimal + "login: admin", `no login named "admin"`},
	{minimal + "lock: true", "a name that the runs share"},
	{minimal + "reset: [{script: x}]", "move it to setup"},
	{minimal + "reset: [{request: PSOT /a}]", `did you mean "POST"?`},
	{minimal + "setup: [{script: x, command: y}]", "takes only one"},
	{minimal + "solution: [{clik: Go}]", `did you mean "click"?`},
	{minimal + "solution: [{xyzzy: Go}]", "choose from click"},
	{minimal + "solution: [done, back]", "steps after it"},
	{minimal + "solution: [{upload: {target: A, file: a.pdf}}]", "not one of the task's files"},
	{minimal + "solution: [{fill: {target: A, text: Well, hello}}]", "holds a comma"},
	{minimal + "judge: '{{PASSWORD}}'", "declare it under secrets"},
	{minimal + "secrets: [PASSWORD]\njudge: '{{PASWORD}}'", "did you mean {{PASSWORD}}?"},
	{minimal + "secrets: [KEY]\nreset: [{command: 'echo {{KEY}}'}]", "reads it from the environment"},
	{minimal + "judge: '{{today+3x}}'", "write a date as"},
	{minimal + "judge: '{{today:yyyy}}'", `"yyyy" is not one of YYYY`},
	{upToChecks + "  []", "must not be an empty list"},
	{upToChecks + "  - {type: netwerk}", `t.yaml:5:12: assertions[0].type: unknown value "netwerk"; did you mean "network"?`},
	{upToChecks + "  - {tpye: url}", `did you mean "type"?`},
	{upToChecks + "  - {type: network, url: '**'}", `did you mean "urlPattern"?`},
	{upToChecks + "  - {type: network, urlPattern: /pay, count: 0}", "can match no URL"},
	{upToChecks + "  - {type: url, pattern: /thanks}", `did you mean "**/thanks**"?`},
	{minimal + "blockRequests: https://pay.test", "can match no URL"},
	{upToChecks + "  - type: answer\n    contains: Order #1001", `reads "#1001" as a comment`},
	{minimal + "params:\n- n: Item #3", `reads "#3" as a comment`},
	{upToChecks + "  - {type: dom, selector: a, text: b}", "only with state: text"},
	{upToChecks + "  - {type: dom, selector: a, state: text}", `missing key "text"`},
	{upToChecks + "  - {type: answer}", "needs contains, equals, matches or number"},
	{upToChecks + "  - {type: answer, matches: '(?=a)'}", "RE2"},
	{upToChecks + "  - type: dom\n    selector: #cart", "begins with # in quotes"},
	{upToChecks + "  - type: dom\n    selector: main #cart", `reads "#cart" as a comment`},
	{upToChecks + "  - type: url\n    pattern: **/cart", "put the value in quotes"},
	{upToChecks + "\t- type: url", "t.yaml:5:1: not valid YAML"},
	{upToChecks + "\t- type: url", "spaces, not tabs"},
	{"```yaml\n" + minimal, "Markdown fence"},
	{strings.Replace(minimal, "id: ", "id:\u00a0", 1), "t.yaml:1:1: not valid YAML: mapping values are not allowed in this context; the line has a no-break space"},
	{minimal + "solution: [{press: Entre}]", "must be a key or a chord"},
	{minimal + "goal: again", `t.yaml:5:1: duplicate key "goal", first given on line 2`},
	{minimal + "judge: “Be strict”", "curly quotes"},
	{minimal + "judge: Note: be strict", "holds a colon"},
	{minimal + "judge: {{NAME}}", "put a placeholder in quotes"},
	{minimal + "judge: !important", "as a tag"},
	{minimal + "judge: caf\xe9", "t.yaml:5:11: the file is not UTF-8"},
	{minimal + "\"\\e[2J\": 1", `unknown key "\x1b[2J"`},
	{minimal + "---\n" + minimal, `t.yaml:6:5: id: "a" is also the id at t.yaml:1:5`},
	{minimal + "params: [{n: 1}, {n: 1}]", "two rows of params are the same"},
	{minimal + "params: {n: 5..1}", "ends before it begins"},
	{minimal + "params: {n: 1..999999999999}", "limit of 10000 tasks"},
	{minimal + "params: {a: 1..100, b: 1..100, c: 1..100}", "limit of 10000 tasks"},
	{minimal + "params: {n: 1..1000}\njudge: " + strings.Repeat("x", 100_000), "limit of 64 MiB"},
	{minimal + "tags: " + strings.Repeat("[", 5000), "depth of 32"},
	{minimal + "tags: &self [*self]", "an alias holds itself"},
	{minimal + aliasesOfAliases(), "with its aliases expanded"},
}

func aliasesOfAliases() string {
	text := "tags:\n- &a0 [x]\n"
	for i := range 12 {
		text += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

func TestEachMistakeGivesOneMessage(t *testing.T) {
	for _, c := range mistakes {
		_, err := Parse("t.yaml", []byte(c.text), nil)
		oneProblem(t, err, c.want)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	tasks, err := Parse("t.yaml", []byte("id: B\ngoal: '{{X}}'\nmaxSteps: 0\nassertions:\n- {type: dom, state: gone}\n---\n"+minimal), nil)
	problems, _ := errors.AsType[Problems](err)
	equal(t, mapItems(problems, func(p Problem) Problem { return Problem{Line: p.Line} }),
		[]Problem{{Line: 1}, {Line: 1}, {Line: 2}, {Line: 3}, {Line: 5}, {Line: 5}})
	equal(t, len(tasks), 1)
}

func TestBracesThatAreText(t *testing.T) {
	for text, want := range map[string]string{
		"specVersion: '0.1'\n" + strings.Replace(minimal, "Do it", "Type {{name}}", 1):  "Type {{name}}",
		strings.Replace(minimal, "Do it", `Type \{{name}} \{{today}} {{ 1+1 }} {a}`, 1): "Type {{name}} {{today}} {{ 1+1 }} {a}",
	} {
		equal(t, must.Get(parse(t, text).Bind(Binding{})).Goal, want)
	}
}

func ids(tasks []*Task) (ids []string) {
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	return ids
}

func TestParams(t *testing.T) {
	tasks := parseAll(t, `
id: buy
goal: Buy {{n}} of {{item}}
entryUrl: /
maxSteps: "{{n}}"
params: {item: [Tea Pot, cup], n: 9..10}
assertions: [{type: http, url: /cart, body: {n: "{{n}}", label: "{{n}} items"}}]`)
	equal(t, ids(tasks), []string{"buy-tea-pot-9", "buy-tea-pot-10", "buy-cup-9", "buy-cup-10"})
	equal(t, []any{tasks[1].Goal, tasks[1].MaxSteps, tasks[1].Assertions[0].Content.Text}, []any{"Buy 10 of Tea Pot", 10, `{"label":"10 items","n":10}`})
	equal(t, ids(parseAll(t, strings.Replace(minimal, "id: a", "id: x-{{b}}-y", 1)+"params: [{a: 1, b: One}]")), []string{"x-one-y"})
}

func TestRowIDsAreStableAndDistinct(t *testing.T) {
	values := []string{"C++", "C#", "茶", "碗", "M", "m", "''", strings.Repeat("long", 30), strings.Repeat("long", 31), "plain"}
	forward := ids(parseAll(t, minimal+"params: {v: ["+strings.Join(values, ", ")+"]}"))
	slices.Reverse(values)
	backward := ids(parseAll(t, minimal+"params: {v: [added, "+strings.Join(values, ", ")+"]}"))[1:]
	slices.Reverse(backward)
	equal(t, len(forward), len(values))
	equal(t, backward, forward)
}

func TestInlineLogin(t *testing.T) {
	const login = "secrets: [PW, OTHER]\nlogin: {entryUrl: /in, steps: [{type: '{{PW}}'}]}\n"
	a, b := parse(t, minimal+login), parse(t, minimal+login+"maxSteps: 3")
	equal(t, a.Login.Secrets, []Secret{{Name: "PW"}})
	equal(t, a.Locks, b.Locks)
	equal(t, len(a.Locks), 1)
	equal(t, parse(t, minimal+login+"lock: false").Locks, nil)
}

func TestDigest(t *testing.T) {
	const hook = "reset: [{command: make reset}]\n"
	base := parse(t, minimal+hook).Digest
	moved := must.Get(Parse("elsewhere/u.yaml", []byte(minimal+hook+"tags: x\ndescription: y\nmaxSteps: 20\npassPolicy: {k: 9}"), nil))[0]
	equal(t, moved.Digest, base)
	for _, changed := range []string{minimal, minimal + hook + "maxSteps: 21", strings.Replace(minimal, "done", "other", 1) + hook} {
		if parse(t, changed).Digest == base {
			t.Errorf("the digest does not tell apart:\n%s", changed)
		}
	}
	const network = upToChecks + "- type: network\n  urlPattern: '**'\n"
	if parse(t, network).Digest == parse(t, network+"  count: 0").Digest {
		t.Error("count: 0 must change the digest")
	}
}

func TestTrials(t *testing.T) {
	for _, c := range [][5]int{{3, 2, 0, 3, 2}, {3, 2, 10, 10, 7}, {3, 2, 1, 1, 1}, {1, 1, 5, 5, 5}, {5, 3, 10, 10, 6}} {
		k, needed := (&Task{K: c[0], MinPasses: c[1]}).Trials(c[2])
		equal(t, [5]int{c[0], c[1], c[2], k, needed}, c)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must.Get(os.ReadFile(shopTask)))
	f.Add(must.Get(os.ReadFile(shopProject)))
	for _, c := range mistakes {
		if len(c.text) < 300 {
			f.Add([]byte(c.text))
		}
	}
	project := must.Get(LoadProject(shopProject))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = parseProject(shopProject, data) // it must not panic
		tasks, err := Parse(shopTask, data, project)
		if _, ok := errors.AsType[Problems](err); !ok && (err != nil || len(tasks) == 0) {
			t.Fatalf("%d tasks, and the error %v", len(tasks), err)
		}
		for _, task := range tasks {
			if _, err := task.Bind(Binding{BaseURL: "http://localhost:8080", Override: true}); err != nil || len(task.Assertions) == 0 {
				t.Fatalf("%+v: %v", task, err)
			}
		}
	})
}
