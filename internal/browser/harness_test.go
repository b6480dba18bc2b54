package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/testkit/browsertest"
)

func TestMain(m *testing.M) {
	code := browsertest.Run(m)
	if err := goleak.Find(); code == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// routes maps paths to HTML, or to handlers.
type routes map[string]any

// testSite serves routes under two hosts, and remembers what it was asked for.
// Every site also has /slow?ms=N, which answers "late", and /never.
type testSite struct {
	URL   string // on 127.0.0.1
	Other string // on localhost, which is another site to the browser

	mu   sync.Mutex
	seen []*http.Request
}

func newSite(t testing.TB, pages routes) *testSite {
	site, over := &testSite{}, make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		site.seen = append(site.seen, r)
		site.mu.Unlock()
		switch route := pages[r.URL.Path].(type) {
		case string:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			if strings.HasSuffix(r.URL.Path, ".js") {
				w.Header().Set("Content-Type", "text/javascript")
			} else {
				route = "<!doctype html>" + route
			}
			_, _ = io.WriteString(w, strings.NewReplacer("$SELF", site.URL, "$OTHER", site.Other).Replace(route))
		case func(http.ResponseWriter, *http.Request):
			route(w, r)
		default:
			serveBuiltIn(w, r, over)
		}
	}))
	site.URL = "http://" + server.Listener.Addr().String()
	site.Other = strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
	server.Start()
	t.Cleanup(func() {
		close(over)
		server.CloseClientConnections()
		server.Close()
	})
	return site
}

func serveBuiltIn(w http.ResponseWriter, r *http.Request, over <-chan struct{}) {
	switch r.URL.Path {
	case "/slow":
		delay, _ := time.ParseDuration(r.FormValue("ms") + "ms")
		select {
		case <-time.After(delay):
			_, _ = io.WriteString(w, "late")
		case <-over:
		}
	case "/redirect":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	case "/never":
		select {
		case <-r.Context().Done():
		case <-over:
		}
	default:
		_, _ = io.WriteString(w, "ok")
	}
}

// got returns the requests whose URL begins so.
func (s *testSite) got(prefix string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.seen), func(r *http.Request) bool {
		return !strings.HasPrefix("http://"+r.Host+r.RequestURI, prefix)
	})
}

// visit is a session on a test site, whose methods fail the test on an error.
type visit struct {
	*browser.Session
	t    testing.TB
	site *testSite
}

func startVisit(t testing.TB, opts browser.Options, pages routes) visit {
	t.Helper()
	site := newSite(t, pages)
	opts.EntryURL = site.URL + "/"
	return enter(t, site, opts)
}

func enter(t testing.TB, site *testSite, opts browser.Options) visit {
	t.Helper()
	return visit{browsertest.Open(t, opts), t, site}
}

// openSession returns a session that has not entered its site.
func openSession(t testing.TB, opts browser.Options) *browser.Session {
	t.Helper()
	return openIn(t, browsertest.Pool(t), opts)
}

func openIn(t testing.TB, pool *browser.Pool, opts browser.Options) *browser.Session {
	t.Helper()
	s, err := pool.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func visitPage(t testing.TB, html string) visit {
	t.Helper()
	return startVisit(t, browser.Options{}, routes{"/": html})
}

func (v visit) try(a page.Action) page.Outcome {
	v.t.Helper()
	out, err := v.Act(v.t.Context(), a)
	if err != nil {
		v.t.Fatalf("%s: %v", a.Kind, err)
	}
	return out
}

// do requires the action to succeed and to settle. It readies the next observe.
func (v visit) do(a page.Action) page.Outcome {
	v.t.Helper()
	out, err := v.ActToObserve(v.t.Context(), a, page.Sight{Text: true})
	if err != nil || !out.OK() || out.Unsettled != "" {
		v.t.Fatalf("%s: error %v, cause %q, message %q, unsettled %q", a.Kind, err, out.Cause, out.Message, out.Unsettled)
	}
	return out
}

func (v visit) fails(a page.Action, want page.Cause) page.Outcome {
	v.t.Helper()
	out := v.try(a)
	if out.Cause != want {
		v.t.Fatalf("%s: cause %q (%s), want %q", a.Kind, out.Cause, out.Message, want)
	}
	return out
}

func clickOn(css string) page.Action {
	return page.Action{Kind: page.Click, Target: page.Target{CSS: css}}
}

func pressing(key string) page.Action { return page.Action{Kind: page.Press, Key: key} }
func typing(text string) page.Action  { return page.Action{Kind: page.Type, Text: text} }
func goingTo(url string) page.Action  { return page.Action{Kind: page.Navigate, URL: url} }

func (v visit) eval(expr string) string {
	v.t.Helper()
	got, err := v.Evaluate(v.t.Context(), expr)
	if err != nil || got.Thrown != "" {
		v.t.Fatalf("%s: %v %s", expr, err, got.Thrown)
	}
	return got.JSON
}

func (v visit) expect(expr, want string) {
	v.t.Helper()
	if got := v.eval(expr); got != want {
		v.t.Errorf("%s = %s, want %s", expr, got, want)
	}
}

func (v visit) observe() *page.Observation {
	v.t.Helper()
	obs, err := v.Observe(v.t.Context(), page.Sight{Text: true})
	if err != nil {
		v.t.Fatal(err)
	}
	return obs
}

// noted requires a note of this kind, with this text in it.
func noted(t testing.TB, obs *page.Observation, kind page.NoteKind, text string) {
	t.Helper()
	if !slices.ContainsFunc(obs.Notes, func(n page.Note) bool { return n.Kind == kind && strings.Contains(n.Message, text) }) {
		t.Errorf("no %s note with %q in %v", kind, text, obs.Notes)
	}
}

// eventually waits for something that no action is bound to wait for.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
