package report

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

const (
	desktop   = 1280
	phone     = 360
	brokenRun = "#run?id=checkout__pixel-model__run0"
	pictured  = `$(".screen img:not([hidden])")?.naturalWidth > 0`
)

func shopReport(t *testing.T, limit int) string {
	t.Helper()
	path, _ := writeReport(t, illustrate(t, shopFolder(), 320), HTMLOptions{}, limit)
	return path
}

func TestTheFirstScreenNamesTheCause(t *testing.T) {
	t.Parallel()
	for _, width := range []int64{desktop, phone} {
		v := view(t, shopReport(t, singleFileLimit), "", width)
		v.shows(".finding", "POST /api/orders returned 500 after a click on “Place order”", "9 of 9 failed runs of checkout", "TypeError")
		v.until(`$(".finding h3").getBoundingClientRect().bottom < innerHeight && $(".finding .target") && ` + pictured)
		v.shows(".lead", "The data cannot name a winner")
		v.shows(".matrix", "Regressed", "Replayed", "Undecided", "$0.31 per run", "$0.93 cell total", "unpriced cell total", "passed last time")
		v.until(`$$(".chart").length === 4 && !text(".charts").includes("local")`)
		for fragment, ready := range map[string]string{"#findings": "cases", "#compare": "comparison", "#compare?task=search": "side-by-side", brokenRun: "log", "#overview": "matrix"} {
			v.run(fmt.Sprintf(`$("main").replaceChildren(); location.hash = %q`, fragment))
			v.until(fmt.Sprintf(`($$("details").forEach((fold) => { fold.open = true }), $(".%s"))`, ready))
			if v.run(`return document.documentElement.scrollWidth > innerWidth`) == true {
				t.Errorf("%s is wider than a screen of %d", fragment, width)
			}
		}
		v.mu.Lock()
		if v.files != 1 {
			t.Errorf("a single file made %d requests", v.files)
		}
		v.mu.Unlock()
	}
}

func TestFiltersNarrowTheMatrixAndKeepTheirPlace(t *testing.T) {
	t.Parallel()
	v := view(t, shopReport(t, singleFileLimit), "#overview?tag=cart", desktop)
	rows := func(want string) {
		v.until(fmt.Sprintf(`$$(".matrix .task-id").map((e) => e.innerText).join() === %q`, want))
	}
	rows("checkout,add-to-cart")
	v.choose("Verdict", "pass")
	rows("add-to-cart")
	v.choose("Agent", "chat:openai/local")
	v.shows("main", "No cell matches")
	v.choose("Verdict", "")
	v.choose("Find a task", "CHECK")
	rows("checkout")
	v.run(`$(".matrix a.chip").click()`)
	v.shows(".log", "Place order")
	v.run(`history.back()`)
	rows("checkout")
	v.until(`$$(".matrix thead th").length === 2`)
}

func TestThePlayerFollowsKeysLinksAndTime(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]int{"one file": singleFileLimit, "split": 0} {
		t.Run(name, func(t *testing.T) {
			v := view(t, shopReport(t, limit), brokenRun, desktop)
			v.shows(".current", "Click “Place order”", "returned 500", "so I will send it", "button Place order 85%", "4,100 from cache", "$0.0047", "1 console error")
			// The pictures are a quarter of the viewport's size, and the marks must not be.
			v.until(pictured + `&& [[".target", 320], [".pointer", 400]].every(([mark, x]) => Math.abs($(mark).offsetLeft / $(".screen").offsetWidth * 1280 - x) < 3)`)
			v.press("ArrowLeft")
			v.shows(".current", "Fill “Postcode”")
			v.until(`location.hash.endsWith("&step=2")`)
			v.press("End")
			v.shows(".current", "expected a URL matching")

			v.run(`location.hash = "` + brokenRun + `&step=1"`)
			v.shows(".current", "Click “Checkout”")
			still := v.run(`return $(".screen img").src`)
			v.choose("Position in the run", "0.9")
			if v.run(`return $(".screen img").src`) == still {
				t.Error("scrubbing past the click does not show the recording")
			}
			v.choose("Speed", "4")
			v.press(" ")
			v.shows(".clock", "Result")
			v.until(`$("[aria-label=Play]")`)
		})
	}
}

func TestComparisonLeadsToTracesSideBySide(t *testing.T) {
	t.Parallel()
	v := view(t, shopReport(t, 0), "#compare?a=chat:text-model&b=pixel-model", desktop)
	v.shows(".contests", "No winner", "14× cheaper", "may be chance")
	v.shows(".comparison", "$0.0125 vs $0.18", "replayed vs 2/3")
	v.choose("Second agent", "chat:openai/local")
	v.shows(".comparison", "3/3 vs 0/3", "chat:openai/local, step 3: click “Red mug”")
	v.run(`$(".comparison tr:last-child a").click()`)
	v.shows(".side-by-side > :first-child .current", "Blue mug")
	v.shows(".side-by-side > :last-child .current", "Red mug")
}

func TestTheExportButtonSavesTheRuns(t *testing.T) {
	t.Parallel()
	v := view(t, shopReport(t, 0), "", desktop)
	got := v.run(`return new Promise((resolve) => {
		URL.createObjectURL = (blob) => (resolve(blob.text()), "#");
		HTMLAnchorElement.prototype.click = () => {};
		$$(".exports button").at(-1).click();
	})`)
	if got != format(t, CSV, shopFolder()) {
		t.Errorf("the page saves another CSV than the command:\n%s", got)
	}
}

func TestASplitReportTravelsWithItsFolder(t *testing.T) {
	t.Parallel()
	f, path := illustrate(t, shopFolder(), 320), filepath.Join(t.TempDir(), "a #1 100%.html")
	must.OK(t, writeHTML(f, path, HTMLOptions{}, 0))
	must.OK(t, os.RemoveAll(f.Dir))
	view(t, path, brokenRun, desktop).until(pictured)
	must.OK(t, os.RemoveAll(artifact.ReportMediaDir(path)))
	view(t, path, brokenRun, desktop).shows("main", "keep it with the folder")
}

func TestMarkupShowsAsTextInThePage(t *testing.T) {
	t.Parallel()
	f := markupFolder()
	path, _ := writeReport(t, f, HTMLOptions{}, singleFileLimit)
	v, run := view(t, path, "", desktop), "#run?id="+url.QueryEscape(f.Runs[0].RunID)
	for _, fragment := range []string{"#findings", "#compare", "#compare?task=markup", run + "&step=2", run + "&step=3", "#overview"} {
		v.run(fmt.Sprintf(`$("main").replaceChildren(); location.hash = %q`, fragment))
		v.shows("main", `</script><img src=x onerror=`)
		v.run(`for (const fold of $$("details")) { fold.open = true; fold.dispatchEvent(new Event("toggle")); }`)
		if v.run(`return $$("[onerror], img[src=x], a:not([href^='#'])").length > 0 || document.title === "ran"`) == true {
			t.Errorf("%s has live markup", fragment)
		}
	}
}

func TestThinFoldersHaveEmptyStates(t *testing.T) {
	t.Parallel()
	open := func(f *artifact.Folder, fragment string) *viewer {
		path, _ := writeReport(t, f, HTMLOptions{}, singleFileLimit)
		return view(t, path, fragment, desktop)
	}
	open(runtest.Folder(), "").shows("main", "no tasks")

	v := open(runtest.Folder([]*artifact.Run{runtest.New("buy", "a").Pass()}), "")
	v.shows("main", "Nothing to fix")
	v.run(`location.hash = "#run?id=buy__a__run0"`)
	v.shows("main", "There is no picture", "the URL matches")
	v.run(`location.hash = "#compare"`)
	v.shows("main", "needs two agents")

	lost := shopFolder()
	lost.Runs, lost.Problems = nil, []string{"a.json is missing"}
	v = open(lost, "")
	v.shows("main", "1 file could not be read", "nothing to diagnose", "$0.93 cell total")
	v.run(`location.hash = "` + brokenRun + `"`)
	v.shows("main", "no trace of that run")
}

func TestATaskproofFolderPlays(t *testing.T) {
	t.Parallel()
	const id = "buy__claude__run0__1"
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, artifact.ManifestFile), []byte(`{"manifestVersion": "0.1", "generatedAtMs": 1, "totalCostUsd": 0.5, "cells": [{
		"taskId": "buy", "goal": "Buy a mug.", "model": "claude", "passK": {"k": 1, "passes": 0, "required": 1, "passed": false},
		"costUsd": 0.5, "statuses": ["completed"], "runIds": ["`+id+`"], "stepCount": 2}]}`))
	writeFile(t, filepath.Join(dir, id+".json"), []byte(`{"artifactSchemaVersion": "0.1", "runId": "`+id+`", "taskId": "buy", "adapter": "claude",
		"model": "claude", "status": "completed", "startedAtMs": 1000, "finishedAtMs": 9000, "finalUrl": "https://shop.test/cart", "usage": {"costUsd": 0.5},
		"network": [], "assertions": [{"type": "url", "ok": false, "detail": "still in the cart"}], "steps": [
		{"index": 0, "text": "I see a mug.", "durationMs": 4000, "usage": {"costUsd": 0.2},
		 "actions": [{"type": "left_click", "raw": {"coordinate": [5, 6]}, "outcome": "ok", "screenshotPath": "/old/place/`+id+`/0.png"}]},
		{"index": 1, "text": "Done.", "durationMs": 3000, "usage": {"costUsd": 0.3}, "actions": []}]}`))
	writeFile(t, filepath.Join(dir, id, "0.png"), screenshot(t, 0, 320))
	f := must.Get(artifact.Load(dir))
	path, _ := writeReport(t, f, HTMLOptions{}, singleFileLimit)
	v := view(t, path, "", desktop)
	v.shows("main", "taskproof wrote this folder", "$0.50 per run", "still in the cart")
	v.run(`location.hash = "#run?id=` + id + `&step=1"`)
	v.shows(".current", "Left click", "I see a mug.", "$0.20")
	v.until(pictured)
}
