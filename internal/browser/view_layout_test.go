package browser_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/snapshot"
)

// readThrough scrolls one way until nothing changes, and returns each snapshot.
func (v visit) readThrough(ref, direction string) []string {
	v.t.Helper()
	var texts []string
	for state := ""; len(texts) < 200; v.do(scrolling(ref, direction)) {
		obs := v.observe()
		if len(obs.Text) > snapshot.Limit {
			v.t.Fatalf("the snapshot has %d characters", len(obs.Text))
		}
		if obs.State == state {
			return texts
		}
		state, texts = obs.State, append(texts, obs.Text)
	}
	v.t.Fatal("scrolling never ends")
	return nil
}

var numberedItem = regexp.MustCompile(`item(\d+)\b`)

// hasEveryItem requires item0 to item(n-1) among the texts.
func hasEveryItem(t testing.TB, texts []string, n int) {
	t.Helper()
	seen := map[string]bool{}
	for _, item := range numberedItem.FindAllString(strings.Join(texts, "\n"), -1) {
		seen[item] = true
	}
	for i := range n {
		if item := fmt.Sprint("item", i); !seen[item] {
			t.Fatalf("%s is in none of %d snapshots, which have %d of %d items", item, len(texts), len(seen), n)
		}
	}
}

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestEverythingIsReachedByScrolling(t *testing.T) {
	t.Parallel()
	const n = 2000
	dense := `<style>button{font-size:7px;padding:0}</style>` + numbered(n, `<button>item%d</button>`)
	for name, html := range map[string]string{
		"more in one viewport than fits": dense,
		"a long page":                    numbered(n/4, `<p><a href=/x>item%d</a>`) + `<div style="columns:6">` + numbered(n, `<div>item%d</div>`) + `</div>`,
		"a pane that is the page":        `<body style="margin:0;overflow:hidden"><main style="height:100vh;overflow:auto"><div style="width:600px">` + dense,
		"one long text":                  `<p>` + numbered(n, `item%d and some words `),
		"a long value":                   `<textarea aria-label=Log readonly>` + numbered(n, `item%d `) + `</textarea>`,
		"content that is put off":        strings.ReplaceAll(numbered(n, `item%d <br>`), `00 <br>`, `00 </section><section style="content-visibility:auto;contain-intrinsic-size:auto 300px;columns:5">`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := visitPage(t, html)
			hasEveryItem(t, v.readThrough("", "down"), n)
		})
	}
	t.Run("upwards too", func(t *testing.T) {
		t.Parallel()
		v := visitPage(t, `<div style="width:700px">`+dense+`</div><p style="margin-top:900px">End<script>scrollTo(0, 1e6)</script>`)
		hasEveryItem(t, v.readThrough("", "up"), n)
	})
}

func TestLongPageSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	v := visitPage(t, numbered(300, `<section><h2>Chapter %[1]d</h2><p>Some words about this chapter. <a href="#c%[1]d">Open item%[1]d</a></section>`)+
		`<footer><div><button style="position:fixed;right:200px;top:200px">Chat</button></div><p role=alert>Stock is low</footer>`)
	obs := v.observe()
	shows(t, obs.Text, "## Chapter 0\n", `button "Chat"`, "Stock is low", "px down. Scroll to see", `Headings further down: "Chapter`)
	lacks(t, obs.Text, "item299")

	for _, whole := range []*page.View{v.see(page.Sight{Whole: true}).View, v.do(page.Action{Kind: page.Read}).View} {
		if len(whole.Elements) != 301 || len(whole.Lines) != 601 {
			t.Fatalf("the whole page has %d elements and %d lines", len(whole.Elements), len(whole.Lines))
		}
		last := matching(whole, "item299")[0]
		if out := v.do(clicking(last)); out.Element.Name != "Open item299" || !strings.HasSuffix(v.URL(), "#c299") {
			t.Errorf("clicked %+v, and came to %s", out.Element, v.URL())
		}
	}
}

func TestSmallPageIsShownWhole(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<p>Top<div style="height:20000px"></div><div style="height:60px;overflow:auto" aria-label=Terms>`+
		numbered(30, `<p>item%d`)+`<button onclick="window.agreed = true">Agree</button></div>`)
	obs := v.observe()
	hasEveryItem(t, []string{obs.Text}, 30)
	shows(t, obs.Text, `pane "Terms" scroll:"`, "All that it has loaded is shown.")
	if obs.View.Scroll.Down < 19000 || !v.named("Agree").Offscreen {
		t.Errorf("the room is %+v", obs.View.Scroll)
	}
	v.do(clicking(v.named("Agree")))
	v.expect(`agreed`, `true`)
	shows(t, v.do(scrolling(v.named("pane").Ref, "right")).Message, "does not scroll any further right")
	v.fails(scrolling("", "sideways"), page.Invalid)
}

func TestTextAreaScrolls(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<textarea id=terms aria-label=Terms readonly>`+numbered(60, "clause %d ")+`</textarea><button>Agree</button>`)
	shows(t, v.observe().Text, "clause 59\n[e2] button")
	v.readThrough(v.named("Terms", "px down").Ref, "down")
	v.expect(`terms.scrollHeight - terms.scrollTop - terms.clientHeight < 2`, `true`)
}

func TestVirtualListReachesADistantRow(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<div id=list style="height:300px;overflow:auto"><div id=rows style="height:3600px;position:relative"></div></div>
		<script>
		rows.innerHTML = '<div style="position:absolute;height:30px"><span></span> <button>Open</button></div>'.repeat(11);
		const draw = () => [...rows.children].forEach((row, i) => {
			const n = Math.min(Math.floor(list.scrollTop / 30), 109) + i;
			row.style.top = n * 30 + 'px';
			row.firstChild.textContent = 'item' + n;
			row.lastChild.onclick = () => window.opened = n;
		});
		list.onscroll = draw; draw();
		</script>`)
	// The rows are reused, so this button is another row's after a scroll.
	recycled := v.named(`near:"item3"`)
	pane := v.named("pane").Ref
	v.try(scrolling(pane, "down")) // No observation follows, as within one step.
	v.fails(clicking(recycled), page.Stale)
	v.do(scrolling(pane, "up"))

	hasEveryItem(t, v.readThrough(pane, "down"), 120)
	v.do(clicking(v.named(`near:"item117"`)))
	v.expect(`opened`, `117`)
}

func TestLayersComeFirstAndCoversAreNamed(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<button onclick="window.bought = true">Buy</button><div style="height:2000px"></div><button>Far</button>
		<div id=wall style="position:fixed;inset:0;background:#0008"><div style="background:#fff;margin:200px">
		<h2>Cookies</h2><button onclick="wall.remove(); box.showModal()">Accept</button></div></div>
		<dialog id=box aria-label=Offer><button onclick="menu.hidden = false">More</button><button onclick="box.close()">No thanks</button>
		<div id=menu role=menu hidden style="position:fixed;top:0"><div role=menuitem>Later</div></div></dialog>`)
	shows(t, v.observe().Text, `
--- open popup "Cookies" ---
## Cookies
[e3] button "Accept"
--- page ---
[e1] button "Buy" covered
[e2] button "Far" covered
---
Covered controls lie under popup "Cookies".
`)
	shows(t, v.fails(clicking(v.named("Buy")), page.Covered).Message, `[e1] button "Buy" is covered by popup "Cookies"`)

	v.do(clicking(v.named("Accept")))
	shows(t, v.observe().Change, `opened dialog "Offer"`, `closed popup "Cookies"`)
	shows(t, v.fails(clicking(v.named("Buy")), page.Covered).Message, `dialog "Offer"`)
	v.do(clicking(v.named("More")))
	if first := v.observe().View.Elements[0]; first.Name != "Later" || first.Layer != "menu" {
		t.Errorf("first comes %+v", first)
	}
	v.expect(`window.bought`, `undefined`)
	v.do(clicking(v.named("No thanks")))
	v.do(clicking(v.named("Buy")))
	v.expect(`bought`, `true`)
}

func TestClicksGetClearOfBars(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<body style="margin:0"><header style="position:fixed;top:0;width:100%;height:120px;background:#fff">Masthead</header>
		<button>Stuck</button><div style="height:1000px"></div><button id=b onclick="window.done = true">Under</button><div style="height:3000px"></div>
		<div style="position:fixed;bottom:0;width:100%;height:500px;background:#eee">We use cookies</div>`)
	shows(t, v.fails(clicking(v.named("Stuck")), page.Covered).Message, `header "Masthead"`)
	v.eval(`b.scrollIntoView()`)
	under := v.named("Under")
	if under.CoveredBy != "" {
		t.Errorf("a control that a scroll frees is covered by %s", under.CoveredBy)
	}
	v.do(clicking(under))
	v.expect(`done`, `true`)
}

func TestDialogFitsTheLimit(t *testing.T) {
	t.Parallel()
	v := startVisit(t, browser.Options{AnswerDialogs: true}, routes{"/": `<title>` + strings.Repeat("long ", 5000) + `</title>
		<button onclick="location.hash = 'x'.repeat(20000); prompt('\\&quot;'.repeat(20000), 'y'.repeat(20000))">Ask</button>`})
	v.do(clicking(v.named("Ask")))
	obs := v.observe()
	shows(t, obs.Text, "Open prompt dialog: ")
	if len(obs.Text) > snapshot.Limit || obs.Change != "a prompt dialog opened" {
		t.Errorf("%d characters, and the change is %q", len(obs.Text), obs.Change)
	}
}
