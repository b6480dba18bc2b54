package task

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"errand/internal/money"
)

// projectFiles are the names under which the project file is looked for.
var projectFiles = []string{"errand.yaml", "errand.yml"}

// LoadProject reads a project file. With no path it looks in the working
// folder, and returns an empty Project if there is none. If the file is invalid
// the error is Problems.
func LoadProject(path string) (*Project, error) {
	if path == "" {
		i := slices.IndexFunc(projectFiles, func(name string) bool {
			_, err := os.Lstat(name)
			return !errors.Is(err, fs.ErrNotExist)
		})
		if i < 0 {
			return &Project{}, nil
		}
		path = projectFiles[i]
	}
	data, err := ReadText(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, Problems{fileProblem(path, err)}
	}
	return parseProject(path, data)
}

func parseProject(name string, data []byte) (*Project, error) {
	r := &reader{project: &Project{}}
	var p Project
	docs, _ := r.documents(name, data)
	if len(docs) > 0 {
		p = projectShape.read(r, docs[0])
	}
	if len(docs) > 1 {
		r.fail(docs[1], "a project file holds one document; remove the --- before this one")
	}
	if err := r.problems.err(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(name))
	p.File, p.Dir, p.Hooks = name, dir, r.project.Hooks
	return &p, err
}

const defaultServerTimeout = time.Minute

var (
	environment = mapOf(variableName, anyText)
	entryName   = matching(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`, "a name of letters, digits, dots, hyphens and underscores")

	// Text lists its selectors as --models does.
	models = either("a list of selectors", someOf(trimmed), as(text, func(s string) []string {
		return strings.FieldsFunc(s, func(c rune) bool { return c == ',' || c == ' ' })
	}))

	browserChoice = convert(text, func(_ *reader, n *node, s string) string {
		if strings.ContainsAny(s, `/\`) {
			return n.resolve(s)
		}
		return s
	})

	// The message leaves the value out, because it may hold a password.
	proxy = trimmed.check(func(s string) string {
		u, err := url.Parse(s)
		return unless(err == nil && u.Host != "" && slices.Contains([]string{"http", "https", "socks5"}, u.Scheme),
			"must be an http, https or socks5 URL, such as http://proxy.example.com:3128")
	})

	perMillion = dollars(0, 100_000)
	price      = object([]field[Price]{
		key("input", perMillion, func(p *Price, v money.USD) { p.Input, p.CacheRead, p.CacheWrite = v, v, v }, "Dollars for a million input tokens.").required(),
		key("output", perMillion, func(p *Price, v money.USD) { p.Output = v }, "Dollars for a million output tokens.").required(),
		key("cacheRead", perMillion, func(p *Price, v money.USD) { p.CacheRead = v }, "For a million tokens read from the cache. The default is the input price."),
		key("cacheWrite", perMillion, func(p *Price, v money.USD) { p.CacheWrite = v }, "For a million tokens written to the cache. The default is the input price."),
	})

	webServer = object([]field[WebServer]{
		key("command", text, func(w *WebServer, v string) { w.Command = v }, "A shell command that starts the site.").required(),
		key("url", absoluteURL, func(w *WebServer, v string) { w.URL = v }, "Polled until it answers.").required(),
		key("cwd", existingDir, func(w *WebServer, v string) { w.Dir = v }, "Where the command runs. The default is this file's folder."),
		key("env", environment, func(w *WebServer, v map[string]string) { w.Env = v }, "Added to the command's environment."),
		key("timeout", seconds, func(w *WebServer, v time.Duration) { w.Timeout = v }, "The most seconds to wait for it. The default is 60."),
		key("reuseExistingServer", boolean, func(w *WebServer, v bool) { w.Reuse = v }, "Use a server that already answers at url, instead of refusing it."),
	}, where(func(_ *reader, n *node, w *WebServer) {
		w.Dir, w.Timeout = cmp.Or(w.Dir, n.source.dir), cmp.Or(w.Timeout, defaultServerTimeout)
	}))

	logins = shape[map[string]*Login]{"a mapping of names to logins", []kind{mapping}, readLogins, mapOf(entryName, projectLogin).schema}

	// The defaults are checked here and kept as nodes. Each task reads them again
	// as its own, with its parameters and secrets.
	defaults = convert(object(sharedKeys), func(r *reader, n *node, d draft) *node {
		r.project.Hooks = slices.Concat(d.Reset, d.Setup)
		return n
	})

	projectShape = object([]field[Project]{
		key("baseUrl", absoluteURL, func(p *Project, v string) { p.BaseURL = v }, "What entry URLs that are paths are resolved against."),
		key("models", models, func(p *Project, v []string) { p.Models = v }, "The agents to run, as in --models."),
		key("out", localPath, func(p *Project, v string) { p.Out = v }, "The run folder."),
		key("runs", integer(1, MaxTrials), func(p *Project, v int) { p.Runs = v }, "Runs for each cell, as in -k."),
		key("jobs", integer(1, 1000), func(p *Project, v int) { p.Jobs = v }, "How many runs go at once."),
		key("budget", dollars(0.000001, money.Max.Dollars()), func(p *Project, v money.USD) { p.Budget = v }, "The most dollars for a whole matrix."),
		key("maxCostUsd", runCap, func(p *Project, v money.USD) { p.MaxCost = v }, "The most dollars for one run."),
		key("timeout", seconds, func(p *Project, v time.Duration) { p.Timeout = v }, "The most seconds for one run."),
		key("browser", browserChoice, func(p *Project, v string) { p.Browser = v }, "chrome, edge or a path."),
		key("judgeModel", trimmed, func(p *Project, v string) { p.JudgeModel = v }, "The model that judges tasks with a rubric."),
		key("proxy", proxy, func(p *Project, v string) { p.Proxy = v }, "The URL of a proxy."),
		key("caCert", existingFile, func(p *Project, v string) { p.CACert = v }, "A PEM file with a private certificate authority to trust."),
		key("prices", mapOf(trimmed, price), func(p *Project, v map[string]Price) { p.Prices = v }, "Prices by model id. They replace errand's own."),
		key("agents", mapOf(entryName, agentShape), func(p *Project, v map[string]Agent) { p.Agents = v }, "Agents that --models can name."),
		key("webServer", webServer, func(p *Project, v WebServer) { p.WebServer = &v }, "Starts the site before a matrix, and stops it after."),
		key("logins", logins, func(p *Project, v map[string]*Login) { p.Logins = v }, "Logins that tasks can name."),
		key("defaults", defaults, func(p *Project, v *node) { p.defaults = v }, "Task keys for every task that does not set them."),
	})
)

// readLogins makes the logins known at once, since the defaults may name one.
func readLogins(r *reader, n *node) map[string]*Login {
	r.project.Logins = map[string]*Login{}
	for _, p := range pairsOf(entryName, projectLogin).read(r, n) {
		l := cmp.Or(p.value, &Login{})
		l.Name, r.project.Logins[p.name] = p.name, l
	}
	return r.project.Logins
}
