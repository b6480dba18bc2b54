package browser_test

import (
	"strings"
	"testing"

	"errand/internal/page"
)

const seekCard = `<article><span>Sale</span><h3>Model %[1]d</h3><p>A fine thing to have in any home.</p><div><button>Add to cart</button></div></article>`

func (v visit) seek(words ...string) *page.Observation {
	v.t.Helper()
	return v.see(page.Sight{Text: true, Beyond: true, Words: words})
}

func TestFarControlsAreFoundByWords(t *testing.T) {
	t.Parallel()
	const shadow = `<div id=host></div><script>host.attachShadow({mode: "closed"}).innerHTML = "<button>Zebra</button>"</script>`
	for name, c := range map[string]struct{ html, line string }{
		"its text":            {`<a href=/z>Zebras</a>`, `link "Zebras"`},
		"texts run together":  {`<a href=/z><h3>Zebra</h3><p>Striped</p></a>`, `link "Zebra Striped"`},
		"its label":           {`<label>Zebra <input></label>`, `textbox "Zebra"`},
		"its picture":         {`<a href=/z><img alt=Zebra width=20 height=20></a>`, `link "Zebra"`},
		"its aria-label":      {`<button aria-label=Zebra>x</button>`, `button "Zebra"`},
		"its card":            {strings.Replace(seekCard, "Model %[1]d", "Zebra", 1), `button "Add to cart" near:"Zebra"`},
		"a shadow root":       {shadow, `button "Zebra"`},
		"content put off":     {`<div style="content-visibility:auto;contain-intrinsic-size:auto 90px"><a href=/z>Zebra</a></div>`, `link "Zebra"`},
		"among hidden equals": {numbered(30, `<a hidden href=/z>Zebra no%d</a>`) + `<a href=/z>Zebra</a>`, `link "Zebra"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := visitPage(t, numbered(300, seekCard)+c.html+numbered(20, seekCard))
			obs := v.seek("add", "zebra", "cart")
			lacks(t, obs.Text, "Zebra")
			found := matching(obs.View, c.line)
			if len(found) != 1 || len(obs.View.Elements) > 200 {
				t.Fatalf("%d of %d elements are %s", len(found), len(obs.View.Elements), c.line)
			}
			v.do(clicking(found[0]))
		})
	}
}

func TestFarControlsFollowThePage(t *testing.T) {
	t.Parallel()
	v := visitPage(t, numbered(300, seekCard)+`<div id=end><button id=far>Horse</button></div>`)
	for _, c := range []struct{ change, line string }{
		{``, ``},
		{`far.firstChild.data = "Zebra one"`, `"Zebra one"`},
		{`far.disabled = true`, `"Zebra one" disabled`},
		{`end.innerHTML = "<button id=far>Zebra two</button>"`, `"Zebra two"`},
		{`far.hidden = true`, ``},
		{`far.hidden = false; far.textContent = "Horse"`, ``},
		{`far.ariaLabel = "Zebra three"`, `"Zebra three"`},
	} {
		if _, err := v.Evaluate(t.Context(), c.change); err != nil {
			t.Fatal(err)
		}
		var lines string
		for _, e := range matching(v.seek("zebra").View, "Zebra") {
			lines += e.Line
		}
		if !strings.Contains(lines, c.line) || c.line == "" && lines != "" {
			t.Errorf("after %s, it found %q", c.change, lines)
		}
	}
}

func TestNamedViewLeavesOutOnlyWhatCannotMatch(t *testing.T) {
	t.Parallel()
	for far, want := range map[string]int{
		`<button>Horse</button>`:                                     1,
		`<button>Feed the <b>zebra</b></button>`:                     2,
		`<button aria-label="Feed the zebra">x</button>`:             2,
		`<a href=/z><img alt="Feed the zebra" width=20></a>`:         2,
		`<input type=submit value="Feed the zebra">`:                 2,
		`<iframe srcdoc="<button>Feed the zebra</button>"></iframe>`: 2,
		`<p id=host></p><script>host.attachShadow({mode: "closed"}).innerHTML = "<button>Feed the zebra</button>"</script>`: 2,
	} {
		v := visitPage(t, `<button>Feed the zebra</button>`+numbered(300, seekCard)+far)
		view := v.see(page.Sight{Text: true, Whole: true, Named: []string{"feed the zebra"}}).View
		if got, whole := len(matching(view, "Feed the zebra")), len(view.Elements) > 300; got != want || whole != (want > 1) {
			t.Errorf("with %s, %d of %d elements have the name", far, got, len(view.Elements))
		}
	}
}
