//go:build bench && linux

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTextStep(t *testing.T) {
	var (
		bare    = floor("Floor: controls only", listControls)
		full    = floor("Floor: text and occlusion", listTextAndCovers)
		alone   = errandText("errand, one run", textAgent)
		shared  = errandText("errand, in a matrix", textAgent+inMatrix)
		mcp     = playwrightMCP()
		peers   = []contender{playwright(), agentBrowser(), mcp}
		all     = append([]contender{bare, full, tracingFloor("Floor: with a matrix's picture"), alone, shared, errandSolution("errand, solution")}, peers...)
		pages   = chosen("form", "grid", "docs", "python", "postgres", "gitea")
		results = race(t, all, pages, *rounds, 6)
	)
	tabulate("Click, then text snapshot (ms)", all, pages, results.stepMs)
	for _, errand := range []contender{alone, shared} {
		table(errand.name, pages...)
		rowOf("Faster than the fastest peer (2x on grid and docs)", pages, func(page string) any {
			var ratios []ratio
			for _, peer := range peers {
				ratios = append(ratios, over(results.stepMs(peer, page), results.stepMs(errand, page)))
			}
			least := slices.Min(ratios)
			return goalOn(page, least, least >= 2, "grid", "docs")
		})
		rowOf("Faster than Playwright MCP (8x on form and grid)", pages, func(page string) any {
			r := over(results.stepMs(mcp, page), results.stepMs(errand, page))
			return goalOn(page, r, r >= 8, "form", "grid")
		})
		rowOf("Over the floor of controls only (1.5x on form, grid and docs)", pages, func(page string) any {
			r := over(results.stepMs(errand, page), results.stepMs(bare, page))
			return goalOn(page, r, r <= 1.5, "form", "grid", "docs")
		})
	}

	tabulate("Snapshot (characters)", append([]contender{alone}, peers...), pages, func(c contender, page string) sample {
		return sample{slices.Max(results.of(c, page, func(s step) float64 {
			snapshot, _, _ := strings.Cut(s.Saw, "\n\nHints:")
			return float64(utf8.RuneCountInString(snapshot))
		}))}
	})
}

// goalOn words a figure whose goal is set for only some pages.
func goalOn(page string, figure any, met bool, pages ...string) any {
	if !slices.Contains(pages, page) {
		return figure
	}
	return goal(figure, met)
}

func TestPixelStep(t *testing.T) {
	var (
		quickest = floor("Floor, with CDPScreenshotNewSurface", shootAndListControls, "--enable-features=CDPScreenshotNewSurface")
		errands  = []contender{errandPixels("errand, one run", pixelAgent), errandPixels("errand, in a matrix", pixelAgent+inMatrix)}
		all      = append([]contender{quickest, floor("Floor, without it", shootAndListControls)}, errands...)
		pages    = chosen("form", "grid", "docs")
		results  = race(t, all, pages, *rounds, 13) // A request grows with each step.
	)
	tabulate("Click, then screenshot (ms)", all, pages, results.stepMs)
	for _, errand := range errands {
		rowOf(errand.name+", over the first floor (1.25x)", pages, func(page string) any {
			r := over(results.stepMs(errand, page), results.stepMs(quickest, page))
			return goal(r, r <= 1.25)
		})
	}
}

// TestLateEffects clicks once for each effect: a timer, then a request.
func TestLateEffects(t *testing.T) {
	effects := [][2]int{{0, 150}, {300, 100}, {600, 100}, {0, 1500}}
	var columns []string
	for _, e := range effects {
		columns = append(columns, fmt.Sprintf("%d + %d ms", e[0], e[1]))
	}
	table("Late effect: timer + request", columns...)
	form := newSite(t).url("form")
	for _, c := range []contender{errandText("errand, text", textAgent), errandPixels("errand, pixels", pixelAgent), playwright(), agentBrowser(), playwrightMCP(), browserUse()} {
		rowOf(c.name, effects, func(e [2]int) any {
			s := c.turn(t, fmt.Sprintf("%s?timer=%d&request=%d", form, e[0], e[1]), 1).steps[0]
			if countIn(s.Saw) != 1 {
				return "stale after " + number(s.Ms)
			}
			return "seen after " + number(s.Ms)
		})
	}
}

func TestRecording(t *testing.T) {
	var (
		on, off = errandText("Recording", textAgent), errandText("--no-video", textAgent, "--no-video")
		pages   = []string{"animated"}
		results = race(t, []contender{on, off}, pages, 3**rounds, 20)
	)
	tabulate("Run of 21 steps (ms)", []contender{on, off}, pages, results.runMs)
	r := over(results.runMs(on, "animated"), results.runMs(off, "animated"))
	row("Added by recording (under 10%)", goal(fmt.Sprintf("%+.1f%%", float64(r-1)*100), r < 1.1))
}
