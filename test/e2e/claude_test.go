package e2e

import (
	"fmt"
	"image"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/testkit/fake/anthropicfake"
)

// withClaude runs one task on a site, with a brain behind the fake, and expects a pass
// at the cost that the fake billed.
func withClaude(t *testing.T, selector string, site routes, assertions string, brain anthropicfake.Brain) *artifact.Run {
	p := project(t)
	server := anthropicfake.Start(t, brain)
	p.Setenv(server.Env())
	p.Write("task.yaml", "id: task\ngoal: Do it.\nmaxCostUsd: 0.75\nentryUrl: "+serve(t, site).URL+"\nassertions:\n"+assertions)
	p.Run(0, "run", "task.yaml", "--models", selector, "--no-video")
	run := p.Folder(out).Runs[0]
	wantRun(t, run, artifact.Completed, artifact.Pass)
	if run.Usage.Spent() != server.Bill() || len(server.Rejections()) > 0 {
		t.Errorf("counted %+v for a bill of %d; rejected: %q", run.Usage, server.Bill(), server.Rejections())
	}
	return run
}

// multiSelect shows a click on one of its rows, 50 pixels each, only after a request
// and a re-render. A second click takes the row out again.
func multiSelect(rows int, latency time.Duration) routes {
	return routes{
		"/toggle": func(http.ResponseWriter, *http.Request) { time.Sleep(latency) },
		"/": fmt.Sprintf(`<body style="margin:0"><div id=list role=listbox aria-multiselectable=true></div><script>
const chosen = Array(%d).fill(false);
const render = () => list.innerHTML = chosen.map((on, i) =>
  '<div role=option aria-selected=' + on + ' onclick="toggle(' + i + ')" style="height:50px;background:' + (on ? '#0a0' : '#fff') + '">Model ' + i + '</div>').join('');
const toggle = i => fetch('/toggle', {method: 'POST'}).then(() => requestAnimationFrame(() => { chosen[i] = !chosen[i]; render() }));
render()</script>`, rows),
	}
}

// selectAll has no memory: it clicks the first row that the screenshot does not show
// as chosen. Shown a stale picture, it would undo its own click.
func selectAll(rows int) anthropicfake.Brain {
	return func(r anthropicfake.Request) anthropicfake.Reply {
		for row := range rows {
			if y := 50*row + 25; !green(r.Screenshot(), 600, y) {
				return anthropicfake.Reply{
					Text:    fmt.Sprintf("Model %d is not selected yet, so I will click its row.", row),
					Actions: []anthropicfake.Action{anthropicfake.Click(600, y)},
				}
			}
		}
		return anthropicfake.Reply{Text: "All models are selected."}
	}
}

func green(screenshot image.Image, x, y int) bool {
	r, g, _, _ := screenshot.At(x, y).RGBA()
	return g > 2*r
}

func allSelected(rows int) string {
	return fmt.Sprintf(`  - {type: dom, selector: "[aria-selected=false]", state: absent}
  - {type: network, urlPattern: "**/toggle", count: %d}`, rows)
}

func TestClaudeSeesTheLateEffectOfItsClick(t *testing.T) {
	t.Parallel()
	for _, selector := range []string{"claude-opus-4-8", "claude-sonnet-4-6"} {
		t.Run(selector, func(t *testing.T) {
			if run := withClaude(t, selector, multiSelect(2, 400*time.Millisecond), allSelected(2), selectAll(2)); len(run.Steps) != 3 {
				t.Errorf("two clicks and an answer took %d steps", len(run.Steps))
			}
		})
	}
}

func TestCachingCutsFourteenPixelStepsToAThird(t *testing.T) {
	run := withClaude(t, "claude-opus-4-8", multiSelect(13, 0), allSelected(13), selectAll(13))
	u := run.Usage
	t.Logf("%d steps cost %v, and %v uncached: %.1f%%", len(run.Steps), u.Cost, u.Uncached, 100*u.Cost.Dollars()/u.Uncached.Dollars())
	if len(run.Steps) != 14 || 3*u.Cost > u.Uncached {
		t.Error("want 14 steps at a third or less")
	}
}

func TestClaudeBrowserWorksByReferenceAndAcrossTabs(t *testing.T) {
	site := routes{
		"/": `<form action=/order><label>Name <input name=name></label><label>Size <select name=size><option>S<option>M</select></label>
<label><input type=checkbox name=wrap> Gift wrap</label><label><input type=checkbox name=news checked> Newsletter</label>
<div style="height:3000px"></div><button>Order</button></form>`,
		"/order": `<title>Thanks</title><p>Your order is number 4711.</p><input aria-label=Coupon>`,
	}
	type input = anthropicfake.Input
	do := func(name string, in input) anthropicfake.Action { return anthropicfake.Action{Name: name, Input: in} }
	run := withClaude(t, "claude-browser", site, `  - {type: url, pattern: "**/order?name=Ada&size=M&wrap=on&news=on"}
  - {type: answer, contains: "4711"}`, func(r anthropicfake.Request) anthropicfake.Reply {
		ref := func(name string) input {
			found := regexp.MustCompile(`\[(e\d+)\][^\n]*` + name).FindStringSubmatch(r.Prompt())
			if found == nil {
				t.Errorf("no %s in %s", name, r.Prompt())
				return nil
			}
			return anthropicfake.Ref(found[1])
		}
		set := func(name string, value any) anthropicfake.Action {
			return do("form_input", input{"target": ref(name), "value": value})
		}
		switch r.Turn() {
		case 0:
			return anthropicfake.Do(do("read_page", nil), do("find", input{"query": "order button"}))
		case 1:
			return anthropicfake.Do(set("Name", "Ada"), set("Size", "M"), set("Gift wrap", true), set("Newsletter", true), do("left_click", input{"target": ref("Order")}))
		case 2:
			return anthropicfake.Do(set("Name", "a reference from the page before"))
		case 3:
			if !r.Latest().IsError {
				t.Errorf("a stale reference worked: %s", r.Latest().Text)
			}
			return anthropicfake.Do(do("new_tab", nil), do("list_tabs", nil), do("get_page_text", input{"tab_id": "t1"}),
				do("close_tab", input{"tab_id": "t2"}), do("zoom", input{"region": []int{0, 0, 200, 100}}))
		}
		return anthropicfake.Reply{Text: regexp.MustCompile(`Your order.*|$`).FindString(r.Latest().Text)}
	})
	if last := run.Steps[3].Actions; last[len(last)-1].Outcome != artifact.ActionOK || !strings.HasPrefix(run.Answer, "Your order") {
		t.Errorf("%+v", last)
	}
}
