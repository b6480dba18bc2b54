package browser_test

import (
	"bytes"
	"testing"

	"errand/internal/browser"
	"errand/internal/page"
)

// Each effect comes during the two frames in which the glimpse is taken, or just after.
func TestGlimpseShowsWhatALaterLookDoes(t *testing.T) {
	t.Parallel()
	const (
		markup = `<input id=field aria-label=Field><input id=box type=checkbox aria-label=Box>
			<style>* { caret-color: transparent } #go:not(:hover) ~ #tip { display: none }</style><b id=tip>Tip</b><canvas id=art height=20></canvas>`
		// An observer is called between the frames, and is no timer.
		between = `const between = (effect) => new IntersectionObserver(effect).observe(out);`
	)
	sight := page.Sight{Text: true, Pixels: true}
	for pool, solo := range map[string]bool{"shared": false, "solo": true} {
		t.Run(pool, func(t *testing.T) {
			t.Parallel()
			pool := ownPool(t, browser.PoolOptions{Solo: solo})
			for name, script := range map[string]string{
				"at once":          `done()`,
				"next frame":       `requestAnimationFrame(done)`,
				"second frame":     `requestAnimationFrame(() => requestAnimationFrame(done))`,
				"after a request":  `await fetch("/slow?ms=100"); done()`,
				"transition":       `document.body.style.cssText = "transition: background .3s steps(1); background: lime"`,
				"mutation":         `between(done)`,
				"value":            `between(() => (field.value = "typed"))`,
				"tick":             `between(() => (box.checked = true))`,
				"focus":            `between(() => field.focus())`,
				"drawing":          `between(() => art.getContext("2d").fillRect(0, 0, 50, 20))`,
				"style sheet":      `between(() => document.styleSheets[0].insertRule("body { height: 900px }"))`,
				"pointer is left":  `go.style.marginLeft = "100px"`,
				"frame comes":      `document.body.prepend(Object.assign(document.createElement("iframe"), {srcdoc: "<button>Inner</button>"}))`,
				"another document": `location = "/next"`,
			} {
				site := newSite(t, routes{"/": actionPage(markup, between+script), "/next": "<p>Next"})
				v := enterIn(t, pool, site, browser.Options{Pixels: true, Viewport: page.Viewport{Width: 400, Height: 200}})
				before := v.see(sight)
				if _, err := v.ActToObserve(t.Context(), clickOn("#go"), sight); err != nil {
					t.Fatal(err)
				}
				first, later := v.see(sight), v.see(sight)
				if first.Text != later.Text || !bytes.Equal(first.Screenshot.Data, later.Screenshot.Data) {
					t.Errorf("%s: the first look is stale:\n%s\nand then:\n%s", name, first.Text, later.Text)
				}
				if first.Text == before.Text && bytes.Equal(first.Screenshot.Data, before.Screenshot.Data) {
					t.Errorf("%s: the click did nothing", name)
				}
				v.Close()
			}
		})
	}
}

func TestGlimpseIsNotThePagesTime(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<p>Still`)
	pause := page.Action{Kind: page.Wait, Seconds: 0.01}
	if with, without := v.do(pause).Observing, v.try(pause).Observing; with == 0 || without != 0 {
		t.Errorf("observing took %v with a glimpse, and %v without", with, without)
	}
}
