package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"errand/internal/browser"
	"errand/internal/page"
)

// actionPage runs a script on a click. The script calls done() when its last effect shows.
func actionPage(markup, onclick string) string {
	return `<button id=go>Go</button><p id=out>waiting</p><script>
		const done = () => { out.textContent = "done" };
		const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
		go.onclick = async () => {` + onclick + `}</script>` + markup
}

func TestSettlingSeesLateEffects(t *testing.T) {
	t.Parallel()
	const options = `list.innerHTML = "<li role=option>One</li>"; done()`
	cases := map[string][2]string{
		"XHR":              {"", `const x = new XMLHttpRequest; x.open("GET", "/slow?ms=200"); x.onload = () => setTimeout(done, 100); x.send()`},
		"chain":            {"", `await sleep(150); await sleep(150); await fetch("/api", {method: "POST"}); await fetch("/api", {method: "POST"}); await sleep(150); done()`},
		"rearmed debounce": {"", `let left = 2; const check = () => left-- ? setTimeout(check, 280 + left * 40) : done(); check()`},
		"wrapped timers": {`<script>const native = setTimeout; setTimeout = (fn, ms) => native(function () { return fn.apply(this, arguments) }, ms);
			(function poll() { setTimeout(poll, 300) })()</script>`, `setTimeout(() => setTimeout(done, 300), 300)`},
		"after a loop":      {"", `let n = 0; const id = setInterval(() => { out.title = n; if (++n == 4) clearInterval(id), fetch("/slow?ms=200").then(done) }, 20)`},
		"one-shot interval": {"", `const id = setInterval(() => { clearInterval(id); done() }, 400)`},
		"script":            {"", `await import("/late.js"); done()`},
		"transition":        {"", `out.ontransitionend = done; out.style.transition = "opacity .4s"; out.style.opacity = .2`},
		"staged transition": {"", `out.ontransitionend = done; out.style.transition = "opacity .6s";
			const after = (n) => requestAnimationFrame(() => n ? after(n - 1) : out.style.opacity = .2); after(2)`},
		"shadow animation": {"<div id=host></div>", `const r = host.attachShadow({mode: "closed"}); r.innerHTML = "<p>x"; r.firstChild.animate({opacity: [0, 1]}, 400).onfinish = done`},
		"scripted motion":  {"", `let n = 0; const step = () => { out.style.marginLeft = n + "px"; n++ < 6 ? requestAnimationFrame(step) : done() }; step()`},
		"smooth scroll":    {"<div style=height:9000px></div>", `onscroll = () => scrollY == 4000 && done(); scrollTo({top: 4000, behavior: "smooth"})`},
		"scheduler":        {"", `const c = new MessageChannel; c.port1.onmessage = () => setTimeout(done, 300); c.port2.postMessage(0)`},
		"worker":           {`<script>const w = new Worker("/echo.js"); w.onmessage = done</script>`, `w.postMessage(0)`},
		"database": {"", `const open = indexedDB.open("shop"); open.onupgradeneeded = () => open.result.createObjectStore("cart");
			open.onsuccess = () => { const work = open.result.transaction("cart", "readwrite");
				for (let i = 0; i < 2000; i++) work.objectStore("cart").put(i, i); work.oncomplete = done }`},
		"posted task": {"", `scheduler.postTask(done, {delay: 200})`},
		"cryptography": {"", `const key = await crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]);
			await crypto.subtle.deriveBits({name: "PBKDF2", hash: "SHA-256", salt: new Uint8Array(8), iterations: 4e5}, key, 256); done()`},
		"file":              {"", `const reader = new FileReader; reader.onload = done; reader.readAsDataURL(new Blob([new Uint8Array(2e7)]))`},
		"cross-site frame":  {"", `onmessage = done; document.body.append(Object.assign(document.createElement("iframe"), {src: "$OTHER/framed"}))`},
		"late menu":         {"<ul id=list role=listbox></ul>", `go.setAttribute("aria-controls", "list"); go.ariaExpanded = true; setTimeout(() => {` + options + `}, 2000)`},
		"late unnamed menu": {"<ul id=list role=listbox>Loading</ul>", `go.ariaExpanded = true; setTimeout(() => {` + options + `}, 1500)`},
		"busy region":       {"", `out.ariaBusy = true; setTimeout(done, 1500)`},
		"replaced builtins": {`<script>const later = setTimeout; Promise.prototype.then = Array.prototype.push = Map.prototype.set = Set.prototype.add =
			Function.prototype.apply = Function.prototype.call = JSON.stringify = performance.now = window.requestAnimationFrame =
			window.setTimeout = window.Promise = Array.prototype[Symbol.iterator] = () => { throw Error("replaced") }</script>`, `later(done, 300)`},
	}
	for _, late := range [][2]int{{0, 150}, {300, 100}, {600, 100}, {0, 1500}} {
		cases[fmt.Sprintf("timer %d, request %d", late[0], late[1])] = [2]string{"",
			fmt.Sprintf(`setTimeout(() => fetch("/slow?ms=%d").then(r => r.text()).then(done), %d)`, late[1], late[0])}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := startVisit(t, browser.Options{}, routes{
				"/":        actionPage(c[0], c[1]),
				"/echo.js": `onmessage = () => setTimeout(() => postMessage(0), 100)`,
				"/framed":  `<script>setTimeout(() => parent.postMessage(0, "*"), 300)</script>`,
				"/late.js": func(w http.ResponseWriter, _ *http.Request) {
					time.Sleep(300 * time.Millisecond)
					w.Header().Set("Content-Type", "text/javascript")
				},
			})
			v.do(clickOn("#go"))
			v.expect(`out.textContent`, `"done"`)
			if errs := v.Console(); len(errs) > 0 {
				t.Errorf("the page had errors: %v", errs)
			}
		})
	}
}

func TestSettlingSeesSuggestionsAfterTyping(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<input id=q autofocus><ul id=list></ul><script>let timer; q.oninput = () => {
		clearTimeout(timer); timer = setTimeout(async () => { await fetch("/slow?ms=100"); list.innerHTML = "<li>" + q.value + " Road" }, 600) }</script>`)
	v.do(typing("Mill"))
	if text := v.observe().Text; !strings.Contains(text, "Mill Road") {
		t.Errorf("no suggestion in:\n%s", text)
	}
}

func TestEnterSeesLateContent(t *testing.T) {
	t.Parallel()
	for name, html := range map[string]string{
		"timer and request": `<p id=out>-</p><script>setTimeout(() => fetch("/slow?ms=200").then(() => out.textContent = "done"), 500)</script>`,
		"placeholder":       `<p id=out>Un moment…</p><script>setTimeout(() => out.textContent = "done", 1500)</script>`,
		"script redirect":   `<script>setTimeout(() => location = "/end", 200)</script>`,
		"refresh":           `<meta http-equiv=refresh content="1;url=/end">`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			startVisit(t, browser.Options{}, routes{"/": html, "/end": `<p id=out>done`}).expect(`out.textContent`, `"done"`)
		})
	}
}

// Whatever never ends would leave a step unsettled if it were awaited.
func TestSettlingIgnoresWhatNeverEnds(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{
		"clock":        `setInterval(() => out.textContent = Date.now(), 100)`,
		"rescheduling": `(function tick() { out.textContent = Date.now(); setTimeout(tick, 300) })()`,
		"frame loop":   `(function draw() { out.style.opacity = Math.random(); requestAnimationFrame(draw) })()`,
		"spinner":      `out.animate({rotate: ["0deg", "360deg"]}, {duration: 500, iterations: Infinity})`,
		"carousel":     `out.style.transition = "margin .5s"; let n = 0; setInterval(() => out.style.marginLeft = n++ % 2 * 99 + "px", 400)`,
		"poll":         `(async () => { for (;;) { out.textContent = await (await fetch("/slow?ms=100")).text(); await sleep(100) } })()`,
		"long poll":    `(async () => { for (let n = 0; ; n++) await fetch(n ? "/slow?ms=9000" : "/slow?ms=1100") })()`,
		"event stream": `new EventSource("/events").onmessage = () => { out.textContent = Date.now(); setTimeout(() => {}, 500) }`,
		"database poll": `const open = indexedDB.open("shop"); open.onupgradeneeded = () => open.result.createObjectStore("cart");
			open.onsuccess = function poll() { open.result.transaction("cart").objectStore("cart").count().onsuccess = () => setTimeout(poll, 300) }`,
		"endless reading": `for (;;) await new Blob(["text"]).text()`,
		"glow": `const ring = document.body.appendChild(document.createElement("div")); ring.style.pointerEvents = "none";
			(function glow() { ring.animate({opacity: [1, 0]}, 1500).onfinish = glow })()`,
		"scheduled clock": `const c = new MessageChannel; c.port1.onmessage = () => setTimeout(() => c.port2.postMessage(0), 300); c.port2.postMessage(0)`,
	}
	events := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for ; r.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			_, _ = io.WriteString(w, "data: tick\n\n")
			w.(http.Flusher).Flush()
		}
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := `<button id=other onclick="setTimeout(() => this.textContent = 'clicked', 300)">Other</button>`
			v := startVisit(t, browser.Options{}, routes{"/": other + actionPage("", script), "/events": events})
			v.do(clickOn("#go"))
			v.do(clickOn("#other"))
			v.expect(`other.textContent`, `"clicked"`)
		})
	}
}

func TestSettlingGivesUpAndSaysWhy(t *testing.T) {
	t.Parallel()
	v := visitPage(t, actionPage("<p id=other>Other", `fetch("/never")`))
	v.SetSettleLimit(500 * time.Millisecond)
	if out := v.try(clickOn("#go")); !out.OK() || !strings.Contains(out.Unsettled, "/never") {
		t.Errorf("got %+v, want a success that names the request", out)
	}
	v.SetSettleLimit(5 * time.Second)
	v.do(clickOn("#other"))
}

func TestHookLeavesThePageAsItWas(t *testing.T) {
	t.Parallel()
	v := startVisit(t, browser.Options{}, routes{
		"/": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Security-Policy", "default-src 'self'; require-trusted-types-for 'script'")
			_, _ = io.WriteString(w, `<!doctype html><button id=go>Go</button><p id=out></p><script src=/app.js></script>`)
		},
		"/app.js": `go.onclick = () => setTimeout((a, b) => { out.textContent = a + b; fetch("http://[") }, 200, "do", "ne")`,
	})
	v.do(clickOn("#go"))
	v.expect(`out.textContent`, `"done"`)
	v.expect(`[setTimeout.name, fetch.length, /native code/.test(fetch), Object.keys(window).some(k => /errand/i.test(k))]`, `["setTimeout",1,true,false]`)
	v.expect(`class Mine extends IntersectionObserver {}; [new Mine(() => {}) instanceof Mine, new IntersectionObserver(() => {}).constructor === IntersectionObserver]`, `[true,true]`)
	eventually(t, "the unhandled rejection is reported", func() bool { return len(v.Console()) == 1 && v.Console()[0].Uncaught })
}

func TestPageWithScriptsForbiddenSettles(t *testing.T) {
	t.Parallel()
	v := startVisit(t, browser.Options{}, routes{"/": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox")
		_, _ = io.WriteString(w, `<!doctype html><a href=/next>Next</a><iframe sandbox srcdoc=inner></iframe>`)
	}})
	v.do(clickOn("a"))
	if v.URL() != v.site.URL+"/next" {
		t.Errorf("at %s", v.URL())
	}
}

func TestWaitEndsWithTheNextChange(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<p id=out></p><script>setInterval(() => out.textContent = Date.now(), 1200)</script>`)
	before := v.eval(`out.textContent`)
	v.do(page.Action{Kind: page.Wait})
	if v.eval(`out.textContent`) == before {
		t.Error("the wait ended before the change")
	}
}

func (v visit) finish() bool {
	v.t.Helper()
	waited, err := v.Finish(v.t.Context())
	if err != nil {
		v.t.Fatal(err)
	}
	return waited
}

func TestFinishWaitsForWhatSettlingLeftOut(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"late redirect": `setTimeout(() => location = "/thanks", 2000)`,
		"slow request":  `await (await fetch("/slow?ms=1500")).text(); await sleep(1200); done()`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := startVisit(t, browser.Options{}, routes{
				"/": actionPage("", script), "/thanks": `<p id=out>-<script>setTimeout(() => out.textContent = "done", 300)</script>`,
			})
			v.SetSettleLimit(300 * time.Millisecond)
			v.try(clickOn("#go"))
			v.try(page.Action{Kind: page.Wait, Seconds: 0.01})
			v.finish()
			v.expect(`out.textContent`, `"done"`)
		})
	}
}

func TestFinishIgnoresLoopsAndEarlierActions(t *testing.T) {
	t.Parallel()
	v := visitPage(t, actionPage(`<p id=other onclick="setInterval(() => fetch('/never'), 1000); setTimeout(done, 60000)">Other</p>`,
		`setTimeout(done, 5000); (function tick() { setTimeout(tick, 300) })()`))
	v.do(clickOn("#go"))
	v.do(clickOn("#other"))
	if v.finish() {
		t.Error("it waited")
	}
}
