package e2e

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/fake/anyfake"
)

// Every spelling of the password holds the marker.
const (
	marker   = "Zq7xKw"
	password = `p&"ss ` + marker + `/é`
)

func TestSecretThatThePageEchoesReachesNoPromptOrFile(t *testing.T) {
	p := project(t)
	site := serve(t, routes{
		"/": `<form action="/echo"><input name="pw" aria-label="Password" style="position:fixed;left:0;top:0;width:300px;height:200px"></form>`,
		"/echo": func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "cookie-value-4711"})
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			quoted, _ := json.Marshal(r.FormValue("pw"))
			fmt.Fprintf(w, `<title>%[1]s</title><p>You typed %[1]s</p><script>const pw = %[2]s; console.error(pw); alert(pw);
			  fetch('/log?access_token=abcdefgh12345678abcdefgh', {method: 'POST', body: 'body-text-4711'});
			  Object.assign(document.createElement('a'), {download: pw + '.txt', href: URL.createObjectURL(new Blob([pw]))}).click()</script>`,
				html.EscapeString(r.FormValue("pw")), quoted)
		},
	})
	p.Write("echo.yaml", `
id: echo
goal: Enter {{PW}}.
entryUrl: /
secrets: [PW]
assertions:
  - {type: dom, selector: p, state: text, text: "You typed {{PW}}"}
  - {type: network, urlPattern: "**/log?access_token=abcdefgh*", body: body-text}
solution: [{fill: {target: Password, text: "{{PW}}"}}, {press: Enter}]`)
	p.Setenv(map[string]string{"PW": password})
	servers := providers(t, p, anyfake.Script(anyfake.Do(anyfake.Click(100, 100), anyfake.Type("{{PW}}"), anyfake.Press("Enter")), anyfake.Say("Done.")))

	run := p.Run(0, "run", "echo.yaml", "--models", "solution,claude,gemini-3.5-flash", "--base-url", site.URL, "--replay", "--junit", "junit.xml")
	errandtest.WantNowhere(t, p.Dir, marker, "cookie-value-4711", "body-text-4711", "abcdefgh12345678")
	for _, server := range servers {
		wantUnsent(t, server, marker)
	}
	if strings.Contains(run.Output(), marker) {
		t.Error("the secret was printed")
	}
}

func TestLoginIsDoneOnceAndAWrongOneIsNotRepeated(t *testing.T) {
	p := project(t)
	attempts := new(atomic.Int32)
	site := serve(t, routes{
		"GET /login": `<form method="post"><input type="password" name="pw" aria-label="Password"><button>Sign in</button></form>`,
		"POST /login": func(w http.ResponseWriter, r *http.Request) {
			if attempts.Add(1); r.FormValue("pw") == password {
				http.SetCookie(w, &http.Cookie{Name: "session", Value: "cookie-value-4711", HttpOnly: true})
			}
			http.Redirect(w, r, "/", http.StatusSeeOther)
		},
		"/": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("session"); err != nil {
				http.Redirect(w, r, "/login", http.StatusSeeOther)
				return
			}
			fmt.Fprint(w, "<!doctype html>"+bellPage)
		},
	})
	p.Write("errand.yaml", "baseUrl: "+site.URL+`
logins:
  member:
    entryUrl: /login
    secrets: [PW]
    steps: [{fill: {target: Password, text: "{{PW}}"}}, {click: Sign in}]
    assertions: [{type: dom, selector: "input[type=password]", state: absent}]`)
	p.Write("tasks/a.yaml", bellTask("a", "login: member"))
	p.Write("tasks/b.yaml", bellTask("b", "login: member\nlock: false"))

	p.Setenv(map[string]string{"PW": password})
	p.Run(0, "run", "tasks", "--models", "solution", "-k", "2")
	errandtest.WantNowhere(t, p.Dir, marker, "cookie-value-4711")
	p.Setenv(map[string]string{"PW": "not the password"})
	p.Run(3, "run", "tasks", "--models", "solution", "-k", "2").Says("the login failed")
	wantRun(t, p.Folder(out).Runs[0], artifact.Errored, artifact.Unmeasured)
	if attempts.Load() != 2 {
		t.Errorf("the site saw %d logins in two matrices", attempts.Load())
	}
}
