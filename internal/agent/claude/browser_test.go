package claude_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"errand/internal/agent"
	"errand/internal/agent/claude"
	"errand/internal/page"
	"errand/internal/testkit/agenttest"
	af "errand/internal/testkit/fake/anthropicfake"
)

func shop() *page.View {
	v := &page.View{Lines: []string{"Mugs are $7."}, Elements: []page.Element{
		{Role: "searchbox", Name: "Search", Can: []page.Kind{page.Fill}},
		{Role: "combobox", Name: "Size", Can: []page.Kind{page.Select}},
		{Role: "checkbox", Name: "Gift wrap", States: []string{"checked"}},
		{Role: "button", Name: "Add to cart", Near: "Blue Mug"},
		{Role: "button", Name: "Add to cart", Near: "Water Bottle", Offscreen: true},
		{Role: "link", Name: "购物车"},
	}}
	for i := range v.Elements {
		e := &v.Elements[i]
		e.Ref = fmt.Sprint("e", i+1)
		e.Line, e.Box = "["+e.Ref+"] "+e.Name, page.Rect{Y: float64(i * 20), Width: 10, Height: 10}
	}
	return v
}

func inShop(t *testing.T, replies ...af.Reply) *trial {
	tr := agenttest.NewTrial(t, claude.NewBrowser, af.Start, setup{Model: "claude-opus-4-8", Brief: agent.Brief{Files: []string{"cv.pdf"}}}, replies...)
	tr.Page.Tabs = tabs("t1", "t1")
	return tr
}

func tabs(active string, ids ...string) (open []page.Tab) {
	for _, id := range ids {
		open = append(open, page.Tab{ID: id, Title: "Shop\x00\n" + strings.Repeat("!", 5000), Active: id == active})
	}
	return open
}

func ref(r string) page.Target { return page.Target{Ref: r} }

func TestEveryBrowserAction(t *testing.T) {
	set := func(r string, value any) af.Action {
		return do("form_input", af.Input{"target": af.Ref(r), "value": value})
	}
	tr := inShop(t, af.Do(do("read_page", nil)), af.Do(
		do("navigate", af.Input{"url": "shop.test:8080/a", "tab_id": "t1"}), do("navigate", af.Input{"url": "http://shop.test"}), do("navigate", af.Input{"url": "back"}),
		do("double_click", af.Input{"target": af.At(0, 2), "modifiers": "shift"}), af.ClickRef("e4"),
		do("hover", af.Input{"target": af.Ref("e4"), "tab_id": "t2"}), do("scroll_to", af.Input{"target": af.Ref("e5"), "tab_id": "t2"}),
		do("left_mouse_down", af.Input{"target": af.At(1, 2)}), do("left_click_drag", af.Input{"from": af.At(1, 2), "target": af.At(3, 4)}),
		do("scroll", af.Input{"target": af.At(1, 2), "scroll_direction": "up"}), af.Key("ctrl+a Delete"),
		set("e1", 1234567), set("e2", "M"), set("e3", true),
		do("file_upload", af.Input{"target": af.Ref("e1"), "paths": []string{"/home/cv.pdf"}}),
		do("find", af.Input{"query": "mug"}), do("new_tab", nil), do("close_tab", af.Input{"tab_id": "t2"}),
	))
	tr.Next()
	wantActions(t, tr.Next(page.Outcome{View: shop()}).Actions, []page.Action{
		{Kind: page.Navigate, URL: "shop.test:8080/a"}, {Kind: page.Navigate, URL: "http://shop.test"}, {Kind: page.Back},
		{Kind: page.Click, Count: 2, Target: page.At(0, 2), Modifiers: "shift"}, {Kind: page.Click, Target: ref("e4")},
		{Kind: page.SwitchTab, Tab: "t2"}, {Kind: page.Hover, Target: ref("e4")}, {Kind: page.ScrollTo, Target: ref("e5")},
		{Kind: page.MouseDown, Target: page.At(1, 2)}, {Kind: page.Drag, Target: page.At(1, 2), To: page.At(3, 4)},
		{Kind: page.Scroll, Target: page.At(1, 2), DY: -300}, {Kind: page.Press, Key: "ctrl+a"}, {Kind: page.Press, Key: "Delete"},
		{Kind: page.Fill, Target: ref("e1"), Text: "1234567"}, {Kind: page.Select, Target: ref("e2"), Text: "M"},
		{Kind: page.Fill, Target: ref("e3"), Text: "true"},
		{Kind: page.Upload, Target: ref("e1"), Text: "cv.pdf"},
		{Kind: page.Read}, {Kind: page.NewTab}, {Kind: page.CloseTab, Tab: "t2"},
	}...)
}

func TestReadingThePage(t *testing.T) {
	const onScreen = "[e1] Search\n[e2] Size\n[e3] Gift wrap\n[e4] Add to cart\n[e6] 购物车\n(1 more outside the viewport: use find, or the filter \"all\".)"
	for _, c := range []struct {
		call af.Action
		want string
	}{
		{do("read_page", nil), onScreen + "\n\nText:\nMugs are $7."},
		{do("read_page", af.Input{"filter": "interactive"}), onScreen},
		{do("read_page", af.Input{"ref": "e5"}), "[e5] Add to cart"},
		{do("get_page_text", nil), "Mugs are $7."},
		{do("find", af.Input{"query": "the add button for water bottles"}), "[e5] Add to cart\n[e4] Add to cart"},
		{do("find", af.Input{"query": "dropdown"}), "[e2] Size"},
		{do("find", af.Input{"query": "购物车链接"}), "[e6] 购物车"},
		{do("find", af.Input{"query": "unicorn"}), "Nothing was found."},
	} {
		tr := inShop(t, af.Do(c.call), done)
		tr.Next()
		tr.Next(page.Outcome{View: shop(), Tabs: tr.Page.Tabs})
		if got := tr.Last.Latest(); got.Text != c.want+"\nCurrent URL: http://shop.test/" || got.Images != nil {
			t.Errorf("%v gave %q and %d images", c.call, got.Text, len(got.Images))
		}
	}
}

// The fake checks the rules of browser_state, also against a title that breaks them.
func TestTabsAreReportedAsEachCallLeftThem(t *testing.T) {
	tr := inShop(t, af.Do(af.ClickRef("e6"), af.Key("a"), do("new_tab", nil), do("switch_tab", af.Input{"tab_id": "t1"})), done)
	tr.Next()
	two := page.Outcome{Tabs: tabs("t2", "t1", "t2")}
	tr.Page.Tabs = tabs("t1", "t1", "t2", "t3")
	tr.Next(two, two, page.Outcome{Tabs: tabs("t3", "t1", "t2", "t3")}, page.Outcome{Tabs: tr.Page.Tabs})
	opened := lastBody(tr).Get(`messages.2.content.#.content.#(type=="browser_state").state_changes.0.tab_id`).Raw
	if results := tr.Last.Since(); opened != `["t2","t3"]` || results[1].Text != "OK" || results[4].Role != "user" || len(results[4].Images) != 1 {
		t.Errorf("the opened tabs are %s, in %d messages", opened, len(results))
	}
}

func TestOldPageTextsGoBeforeTheWindowIsFull(t *testing.T) {
	t.Parallel()
	// Each turn adds 250,000 tokens, and the context window holds 1,000,000.
	const reads = 20
	tr := inShop(t, af.Do(slices.Repeat([]af.Action{do("get_page_text", nil)}, reads)...))
	long := page.Outcome{View: &page.View{Lines: []string{strings.Repeat("word ", 20_000)}}, Tabs: tr.Page.Tabs}
	tr.Next()
	for range 4 {
		tr.Next(slices.Repeat([]page.Outcome{long}, reads)...)
	}
	if size := len(tr.Last.Prompt()); size > 200_000 || !strings.Contains(tr.Last.Latest().Text, "word word") {
		t.Errorf("the last prompt has %d bytes", size)
	}
}
