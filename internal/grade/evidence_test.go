package grade

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/page"
	"errand/internal/secret"
	"errand/internal/task"
	"errand/internal/testkit/must"
)

// fixedSource is a final page that holds one text. Its scripts make a request.
type fixedSource struct {
	text      string
	requests  []page.Request
	downloads []page.Download
	broken    error
}

func (s *fixedSource) URL() string                { return "https://a.test/" }
func (s *fixedSource) Requests() []page.Request   { return s.requests }
func (s *fixedSource) Downloads() []page.Download { return s.downloads }

func (s *fixedSource) HTTPClient(context.Context) (*http.Client, error) { return &http.Client{}, nil }

func (s *fixedSource) Query(_ context.Context, q page.Query) (page.Matches, error) {
	return page.Matches{Count: 1, WithText: strings.Count(s.text, q.Text), Sample: s.text}, s.broken
}

func (s *fixedSource) Evaluate(context.Context, string) (page.Evaluation, error) {
	s.text, s.requests = "changed", append(s.requests, page.Request{Method: "GET", URL: "https://a.test/by-script", Status: 200})
	return page.Evaluation{JSON: "true"}, nil
}

// check returns the results as lines such as "true expected ...".
func check(t *testing.T, assertions string, source Source, answer string, secrets *secret.Set) (lines []string) {
	t.Helper()
	results := must.Get(Check(t.Context(), written(t, assertions), source, answer, secrets))
	for _, r := range results {
		lines = append(lines, fmt.Sprint(r.OK, " ", r.Detail))
	}
	return lines
}

func verdicts(t *testing.T, lines []string, want ...bool) {
	t.Helper()
	for i, ok := range want {
		if !strings.HasPrefix(lines[i], fmt.Sprint(ok)) {
			t.Errorf("assertion %d: %s", i+1, lines[i])
		}
	}
}

func TestScriptsMakeNoEvidence(t *testing.T) {
	verdicts(t, check(t, `{type: script, expression: x}, {type: network, urlPattern: "**/by-script"}, {type: dom, selector: p, state: text, text: before}`,
		&fixedSource{text: "before"}, "", nil), true, false, true)
}

func TestBrokenBrowserIsAnError(t *testing.T) {
	crashed := errors.New("crashed")
	if _, err := gather(t.Context(), written(t, "{type: dom, selector: p}"), &fixedSource{broken: crashed}, ""); !errors.Is(err, crashed) {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAreGradedThenMasked(t *testing.T) {
	const value = "correct-horse-battery"
	lines := check(t, `{type: dom, selector: p, state: text, text: "{{PW}}"}, {type: answer, equals: "{{PW}}"}, {type: dom, selector: p, state: text, text: other}`,
		&fixedSource{text: strings.Repeat("x", 190) + value}, "{{PW}}", secret.New([]secret.Value{{Name: "PW", Value: value}}))
	verdicts(t, lines, true, true, false)
	if all := strings.Join(lines, "\n"); strings.Contains(all, value[:7]) {
		t.Error(all)
	}
}

func TestDownloads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "1")
	must.OK(t, os.WriteFile(path, []byte("\xff\xfeo\x00k\x00"), 0o600))
	verdicts(t, check(t, `{type: download, name: "*.csv", contains: ok}, {type: download, contains: other}, {type: download, name: "*.pdf"}`,
		&fixedSource{downloads: []page.Download{{Name: "list.csv", Path: path, Size: 6}}}, "", nil), true, false, false)
}

func backend(t *testing.T) *httptest.Server {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect left the origin") }))
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"method":%q,"type":%q,"body":%q}`, r.Method, r.Header.Get("Content-Type"), body)
	})
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	mux.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Cleanup(other.Close)
	return server
}

func TestHTTP(t *testing.T) {
	at := "{type: http, url: " + backend(t).URL
	lines := check(t, at+`/echo, requestBody: {a: 1}, body: {method: POST, type: application/json, body: '{"a":1}'}},`+
		at+"/echo, body: {method: PUT}},"+at+"/moved},"+at+"/missing, status: 404},"+at+"/down, status: 5xx}", &fixedSource{}, "", nil)
	verdicts(t, lines, true, false, false, true, true)
	if !strings.HasSuffix(lines[1], `saw 200 where method is "GET"`) {
		t.Error(lines[1])
	}
	for _, path := range []string{"/down}", "/drop}"} {
		if _, err := gather(t.Context(), written(t, at+path), &fixedSource{}, ""); err == nil {
			t.Errorf("%s must be an error, not a result", path)
		}
	}
}

func TestSendFollowsRedirectsOnlyWithinTheOrigin(t *testing.T) {
	server := backend(t)
	for path, want := range map[string]int{"/moved": http.StatusOK, "/away": http.StatusFound} {
		if got, err := Send(t.Context(), server.Client(), task.Request{Method: "GET", URL: server.URL + path}); err != nil || got.Status != want {
			t.Errorf("%s: %d, %v", path, got.Status, err)
		}
	}
}

func TestNeeds(t *testing.T) {
	needs := Needs(written(t, `{type: url, pattern: "**"}, {type: network, method: POST, urlPattern: "**/users/{{PW}}"}`))
	if !needs("POST", "https://a.test/users/x") || needs("GET", "https://a.test/users/x") || needs("POST", "https://a.test/") {
		t.Error("Needs must follow the network assertions alone")
	}
}
