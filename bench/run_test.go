//go:build bench && linux

package bench

import (
	"fmt"
	"testing"

	"errand/internal/testkit/brain"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/fake/decisionsfake"
)

// TestWholeRun times a run from the opening of its page to its end. The start of
// the process and of the browser are left out, for both.
func TestWholeRun(t *testing.T) {
	var (
		errand, peer = errandText("errand", textAgent), browserUse()
		all          = []contender{errand, peer}
		pages        = chosen("form", "grid", "docs")
		results      = race(t, all, pages, max(1, *rounds/3), 9) // browser-use takes minutes
	)
	tabulate("Run of 10 steps (ms)", all, pages, results.runMs)
	rowOf("Faster than browser-use (5x)", pages, func(page string) any {
		r := over(results.runMs(peer, page), results.runMs(errand, page))
		return goal(r, r >= 5)
	})
	tabulate("One step of it (ms)", all, pages, results.stepMs)

	tokens := func(c contender, page string) sample {
		return sample{results.of(c, page, func(s step) float64 { return float64(s.tokens) }).median()}
	}
	tabulate("Input tokens for a step, without pictures", all, pages, tokens)
	rowOf("Fewer than browser-use (3x)", pages, func(page string) any {
		r := over(tokens(peer, page), tokens(errand, page))
		return goal(r, r >= 3)
	})
}

func TestPromptCache(t *testing.T) {
	const clicks = 13
	servers := anyfake.Start(t, clicker(clicks))
	usage := runOnce(t, servers.Env(), newSite(t).url("grid"), clicks, pixelAgent).Usage
	if usage.Cost != servers.Bill() {
		t.Errorf("errand counted %s of a bill of %s", usage.Cost, servers.Bill())
	}
	r := ratio(usage.Uncached) / ratio(usage.Cost)
	table("Claude pixel run of 14 steps", "Billed", "Uncached", "Cheaper (3x)")
	row("grid", usage.Cost, usage.Uncached, goal(r, r >= 3))
}

func TestDecisionsStep(t *testing.T) {
	const clicks = 3
	pages, site := chosen("form", "grid", "docs", "python", "postgres", "gitea"), newSite(t)
	table("Decisions agent", pages...)
	rowOf("Requests for each step (1)", pages, func(page string) any {
		click := brain.Click("Tally")
		server := decisionsfake.Start(t, brain.Script(click, click, click).Decide)
		steps := len(runOnce(t, server.Env(), site.url(page), clicks, "jev").Steps)
		requests := len(server.Requests())
		return goal(fmt.Sprintf("%d for %d", requests, steps), requests == steps)
	})
}
