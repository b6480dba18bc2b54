package task

import (
	"path/filepath"
	"testing"
	"time"

	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/must"
)

func TestProject(t *testing.T) {
	p := must.Get(LoadProject(shopProject))
	dir := must.Get(filepath.Abs(filepath.Dir(shopProject)))
	equal(t, []any{p.Dir, p.Out, p.Runs, p.Budget, p.Timeout, p.Browser}, []any{dir, filepath.Join(dir, "results"), 3, money.FromDollars(12.5), 5 * time.Minute, "edge"})
	equal(t, p.Prices["openai/local"], Price{Input: money.FromDollars(0.042), CacheRead: money.FromDollars(0.01), CacheWrite: money.FromDollars(0.042)})
	equal(t, p.WebServer, &WebServer{Command: "npm start", URL: "http://localhost:3000", Dir: dir, Timeout: time.Minute, Reuse: true})
	equal(t, p.Agents, map[string]Agent{
		"careful": {Use: "claude", Effort: "high", Cache: new(false), Prompt: "Read every label.", Viewport: &page.Viewport{Width: 1024, Height: 768}},
		"mine":    {Command: []string{"python", "agent.py"}, Protocol: "decider", Dir: dir, Env: map[string]string{"LEVEL": "02"}, Vision: new(true)},
		"tools":   {MCP: []string{"npx", "browser-server"}, Dir: dir, ModelID: "claude-opus-4-8"},
	})
}

func TestProjectIsOptional(t *testing.T) {
	t.Chdir(t.TempDir())
	equal(t, must.Get(LoadProject("")).File, "")
	write(t, "errand.yaml", "# nothing yet\n")
	equal(t, must.Get(LoadProject("")).File, "errand.yaml")
	if _, err := LoadProject("other.yaml"); err == nil {
		t.Error("a named file must exist")
	}
}

func TestProjectMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"baseURL: https://a.test":                            `errand.yaml:1:1: unknown key "baseURL"; did you mean "baseUrl"?`,
		"jobs: 1\n---\njobs: 2":                              "one document",
		"budget: 0":                                          "plain number of dollars",
		"caCert: missing.pem":                                "there is no file",
		"prices: {m: {input: 1}}":                            `prices.m: missing key "output"`,
		"defaults: {id: a}":                                  `unknown key "id"`,
		"defaults: {login: admin}":                           "no login named",
		"agents: {a: {model: m}}":                            "needs use, command or mcp",
		"agents: {a: {use: 'chat:m', tool: x}}":              "tool does not apply to chat",
		"agents: {a: {use: solution, model: m}}":             "model does not apply to solution",
		"agents: {a: {command: [x], effort: low}}":           "effort does not apply to a plain command",
		"agents: {a: {command: 'x > log'}}":                  "no shell reads this",
		"agents: {a: {mcp: [x]}}":                            `missing key "model"`,
		"logins: {a: {entryUrl: /, steps: [type: '{{P}}']}}": "unknown placeholder {{P}}",
	} {
		_, err := parseProject("errand.yaml", []byte(text))
		oneProblem(t, err, want)
	}
}

func TestDefaultsBelongToTheProjectFile(t *testing.T) {
	p := must.Get(parseProject(shopProject, []byte(`
logins: {a: {entryUrl: /in, steps: [back]}}
defaults:
  files: [receipt.txt]
  login: a
  setup: [script: "seed({{n}})"]`)))
	got := must.Get(Parse("elsewhere/t.yaml", []byte(minimal+"params: {n: [7]}\nlogin: false"), p))[0]
	equal(t, got.Files["receipt.txt"], filepath.Join(p.Dir, "receipt.txt"))
	equal(t, got.Setup, []Hook{{Script: "seed(7)"}})
	equal(t, got.Login, nil)

	_, err := Parse("t.yaml", []byte(minimal), p)
	oneProblem(t, err, shopProject+":6:19: defaults.setup[0].script: unknown placeholder {{n}}")
}
