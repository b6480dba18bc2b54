package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"errand/internal/diagnose"
)

// The rules of diagnose are tested on made-up traces. This test holds them to
// what a real browser records.
func TestFindingsFromRealPages(t *testing.T) {
	const click = "[{click: Go}]"
	elsewhere := otherHost(serve(t, nil).URL)
	cases := []struct{ id, page, solution, kind, message string }{
		{"covered", `<button>Go</button><div style="position:fixed;inset:0 0 50% 0;background:#eee">We use cookies</div>`, click, diagnose.Covered, "“Go” was covered by"},
		{"dead", `<button>Go</button>`, click, diagnose.NoEffect, "A click on “Go” changed nothing"},
		{"focus", `<button onclick="f.focus()">Go</button><input id=f aria-label=Name>`, click, diagnose.NoEffect, "A click on “Go” changed nothing"},
		{"server", `<button onclick="fetch('/broken', {method: 'POST'})">Go</button>`, click, diagnose.RequestFailed, "POST /broken returned 500"},
		{"script", `<button onclick="missing()">Go</button>`, click, diagnose.ScriptError, "missing is not defined"},
		{"invalid", `<p role=alert id=a></p><button onclick="a.textContent = 'Enter a postcode'">Go</button>`, click, diagnose.Validation, "“Enter a postcode”"},
		{"lost", `<label>Name <input oninput="this.value = ''"></label>`, "[{fill: {target: Name, text: Ada}}]", diagnose.ValueLost, "“Name” did not keep"},
		{"away", `<a href="` + elsewhere + `">Go</a>`, click, diagnose.BlockedHost, "localhost"},
		{"clean", `<img src=/gone.png><ul id=l><li>b<li>a</ul><button onclick="l.append(l.firstChild); l.className = 'done'">Go</button>`, click, "", ""},
	}
	p := project(t)
	pages := routes{"/broken": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }}
	for _, c := range cases {
		pages["/"+c.id] = c.page
		p.Write("tasks/"+c.id+".yaml", fmt.Sprintf("id: %s\ngoal: Go.\nentryUrl: /%[1]s\nassertions: [{type: dom, selector: .done}]\nsolution: %s\n", c.id, c.solution))
	}
	p.Run(1, "run", "tasks", "--models", "solution", "--base-url", serve(t, pages).URL).Says("Top finding (site)")

	folder := p.Folder(out)
	for _, c := range cases {
		findings := runOf(t, folder, c.id, "solution").Findings
		switch {
		case c.kind == "" && len(findings) == 0:
		case len(findings) == 0 || findings[0].Kind != c.kind || !strings.Contains(findings[0].Message, c.message) || findings[0].Box == nil:
			t.Errorf("%s: want a marked %s finding with %q first, got %+v", c.id, c.kind, c.message, findings)
		}
	}
}
