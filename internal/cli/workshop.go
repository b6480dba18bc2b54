package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpproxy"

	"errand/internal/agent"
	"errand/internal/agent/solution"
	"errand/internal/artifact"
	"errand/internal/browser"
	"errand/internal/cdp"
	"errand/internal/judge"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/roster"
	"errand/internal/runner"
	"errand/internal/task"
	"errand/internal/webserver"
)

// machineFlags choose the project file and the browser.
type machineFlags struct {
	config    string
	browser   string
	headed    bool
	noSandbox bool
}

func (m *machineFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&m.config, "config", "", "the project `FILE` (default errand.yaml, if there is one)")
	m.registerBrowser(flags)
}

func (m *machineFlags) registerBrowser(flags *pflag.FlagSet) {
	flags.StringVar(&m.browser, "browser", "", "the browser: a `PATH`, chrome or edge (default: the first one found)")
	flags.BoolVar(&m.headed, "headed", false, "show the browser")
	flags.BoolVar(&m.noSandbox, "no-sandbox", false, "turn the browser's sandbox off, where it cannot start")
}

// workshop wires up, for one command, what runs need on this machine.
type workshop struct {
	env       *Env
	flags     machineFlags
	project   *task.Project
	transport *http.Transport
	cleanUp   []func()
	solo      bool // no two runs will overlap
}

func (e *Env) workshop(flags machineFlags) (*workshop, error) {
	project, err := task.LoadProject(flags.config)
	if err != nil {
		return nil, err
	}
	w := &workshop{env: e, flags: flags, project: project}
	w.transport, err = newTransport(project)
	return w, err
}

// close stops all that the workshop started, the last first.
func (w *workshop) close() {
	for i := len(w.cleanUp) - 1; i >= 0; i-- {
		w.cleanUp[i]()
	}
	w.cleanUp = nil
}

func (w *workshop) own(closer io.Closer) {
	w.cleanUp = append(w.cleanUp, func() { _ = closer.Close() }) // The command's result stands.
}

func newTransport(project *task.Project) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = runner.DefaultJobs
	if project.Proxy != "" {
		proxy := (&httpproxy.Config{HTTPProxy: project.Proxy, HTTPSProxy: project.Proxy}).ProxyFunc()
		transport.Proxy = func(req *http.Request) (*url.URL, error) { return proxy(req.URL) }
	}
	if project.CACert == "" {
		return transport, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	pem, err := os.ReadFile(project.CACert)
	if err != nil {
		return nil, fmt.Errorf("caCert: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("caCert: %s holds no PEM certificate", project.CACert)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport, nil
}

func (w *workshop) meter(budget money.USD) *meter.Meter {
	prices := make(map[string]meter.Price, len(w.project.Prices))
	for model, p := range w.project.Prices {
		prices[model] = meter.Price{Input: p.Input, Output: p.Output, CacheRead: p.CacheRead, CacheWrite: p.CacheWrite}
	}
	return meter.New(meter.Config{Prices: prices, Budget: budget, Getenv: w.env.getenv, Transport: w.transport})
}

// agents makes the agents that the selectors name, and starts nothing. Their
// programs will not inherit the secrets of the tasks or of the project's logins.
func (w *workshop) agents(selectors []string, m *meter.Meter, tasks ...*task.Task) (map[string]agent.Agent, error) {
	known := roster.Roster{Configured: w.project.Agents, Ready: m.Ready, Environ: w.env.Environ, Secrets: w.secretNames(tasks)}
	agents := make(map[string]agent.Agent, len(selectors))
	var problems []error
	for _, selector := range selectors {
		a, err := known.New(selector)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if closer, ok := a.(io.Closer); ok {
			w.own(closer)
		}
		agents[selector] = a
	}
	return agents, errors.Join(problems...)
}

func (w *workshop) secretNames(tasks []*task.Task) (names []string) {
	var secrets []task.Secret
	for _, t := range tasks {
		secrets = append(secrets, t.Secrets...)
		if t.Login != nil {
			secrets = append(secrets, t.Login.Secrets...)
		}
	}
	for _, login := range w.project.Logins {
		secrets = append(secrets, login.Secrets...)
	}
	for _, s := range secrets {
		names = append(names, s.Name)
	}
	return names
}

func (w *workshop) prepare(ctx context.Context, selector string, a agent.Agent) error {
	if preparer, ok := a.(agent.Preparer); ok {
		if err := preparer.Prepare(ctx, func(line string) { w.env.say("%s", line) }); err != nil {
			return fmt.Errorf("agent %q: %w", selector, err)
		}
	}
	return nil
}

func (w *workshop) judgeName() string { return cmp.Or(w.project.JudgeModel, judge.DefaultModel) }

func (w *workshop) judgeModel() (meter.Model, error) {
	model, err := meter.ParseModel(w.judgeName())
	if err != nil {
		return model, fmt.Errorf("judgeModel: %w", err)
	}
	return model, nil
}

func (w *workshop) findBrowser() (string, error) {
	return cdp.Find(cmp.Or(w.flags.browser, w.project.Browser), w.flags.headed, w.env.getenv)
}

func (w *workshop) startBrowser(ctx context.Context) (*browser.Pool, error) {
	path, err := w.findBrowser()
	if err != nil {
		return nil, err
	}
	pool := browser.NewPool(browser.PoolOptions{
		Path: path, Headed: w.flags.headed, NoSandbox: w.flags.noSandbox, Proxy: w.project.Proxy, CACert: w.project.CACert,
		Solo: w.solo,
	})
	w.own(pool)
	return pool, pool.Start(ctx)
}

// startSite starts the project's web server, if it has one.
func (w *workshop) startSite(ctx context.Context) error {
	if w.project.WebServer == nil {
		return nil
	}
	w.env.say("Starting the site: %s", w.project.WebServer.Command)
	stop, err := webserver.Start(ctx, *w.project.WebServer, w.env.Environ, w.transport)
	if err == nil {
		w.cleanUp = append(w.cleanUp, stop)
	}
	return err
}

// runner starts the browser, and returns a runner that still needs its store.
func (w *workshop) runner(ctx context.Context, m *meter.Meter, judged bool) (*runner.Runner, error) {
	pool, err := w.startBrowser(ctx)
	if err != nil {
		return nil, err
	}
	rn := &runner.Runner{Browser: pool, Meter: m, Login: solution.New().(agent.Decider), Environ: w.env.Environ}
	if judged {
		rn.Judge = func(ctx context.Context, account *meter.Account, rubric string, run *artifact.Run, read func(string) ([]byte, error)) (*artifact.Judgement, error) {
			model, err := w.judgeModel()
			if err != nil {
				return nil, err
			}
			return judge.Judge(ctx, account, model, judge.Case{Rubric: rubric, Run: run, Read: read})
		}
	}
	return rn, nil
}

// scratch returns a folder that lasts as long as the workshop.
func (w *workshop) scratch() (string, error) {
	dir, err := os.MkdirTemp("", "errand-")
	if err == nil {
		w.cleanUp = append(w.cleanUp, func() { _ = os.RemoveAll(dir) }) // It is only temporary.
	}
	return dir, err
}
