package browser_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"errand/internal/browser"
	"errand/internal/page"
)

// benchmarkPage has a button whose click changes one label and starts nothing,
// above so many product cards of 15 nodes each.
func benchmarkPage(cards int) string {
	var html strings.Builder
	html.WriteString(`<button id=go onclick="out.textContent++">Go</button><p id=out>0</p><main style="display:flex;flex-wrap:wrap">`)
	for i := range cards {
		fmt.Fprintf(&html, `<article style="width:240px"><h3><a href="/p/%d">Product %[1]d</a></h3><p>About <b>it</b></p>
			<p>$%[1]d.00</p><button>Add to cart</button></article>`, i)
	}
	return html.String() + "</main>"
}

func benchmarkStep(b *testing.B, opts browser.Options, html string, action page.Action, sight page.Sight) {
	v := startVisit(b, opts, routes{"/": html})
	for b.Loop() {
		if _, err := v.ActToObserve(b.Context(), action, sight); err != nil {
			b.Fatal(err)
		}
		v.see(sight)
	}
}

func BenchmarkTextStep(b *testing.B) {
	for _, cards := range []int{3, 200, 2500} {
		b.Run(fmt.Sprint(cards, " cards"), func(b *testing.B) {
			benchmarkStep(b, browser.Options{}, benchmarkPage(cards), clickOn("#go"), page.Sight{Text: true})
		})
	}
}

func BenchmarkPixelStep(b *testing.B) {
	for _, cards := range []int{3, 200, 2500} {
		b.Run(fmt.Sprint(cards, " cards"), func(b *testing.B) {
			benchmarkStep(b, browser.Options{Pixels: true}, benchmarkPage(cards), clickAt(20, 18), page.Sight{Pixels: true})
		})
	}
}

// BenchmarkRecording is a text step on a page that never stops moving.
func BenchmarkRecording(b *testing.B) {
	html := benchmarkPage(200) + `<script>out.animate({translate: ["0", "900px"]}, {duration: 2000, iterations: Infinity})</script>`
	b.Run("off", func(b *testing.B) { benchmarkStep(b, browser.Options{}, html, clickOn("#go"), page.Sight{Text: true}) })
	b.Run("on", func(b *testing.B) {
		benchmarkStep(b, browser.Options{OnFrame: func([]byte, time.Time) {}}, html, clickOn("#go"), page.Sight{Text: true})
	})
}
