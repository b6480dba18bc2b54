package claude

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"errand/internal/agent/computer"
	"errand/internal/agent/prompt"
	"errand/internal/page"
	"errand/internal/words"
)

// browserTool is the browser toolset, served from errand's snapshot and screenshots.
type browserTool struct {
	screen  computer.Screen
	uploads bool

	// view is the page as the model last read it.
	view *page.View
	// active is the tab that the next call will find active, or empty if an earlier
	// call of the batch may have changed that.
	active string
	// tabs were open before the call whose result comes next.
	tabs []page.Tab
}

func (t *browserTool) declare() (anthropic.BetaToolUnionParam, []anthropic.AnthropicBeta) {
	toolset := &anthropic.BetaBrowserToolset20260801Param{}
	if t.uploads {
		toolset.Configs.FileUpload.Enabled = anthropic.Bool(true)
	}
	return anthropic.BetaToolUnionParam{OfBrowserToolset20260801: toolset}, nil
}

func (t *browserTool) observe(o *page.Observation) {
	t.tabs, t.active = o.Tabs, ""
	if i := slices.IndexFunc(o.Tabs, func(tab page.Tab) bool { return tab.Active }); i >= 0 {
		t.active = o.Tabs[i].ID
	}
}

func (*browserTool) skipped() string { return "Not executed: an earlier action in this turn failed." }

func tabMember(member string) bool {
	return slices.Contains([]string{"new_tab", "list_tabs", "switch_tab", "close_tab"}, member)
}

func (t *browserTool) translate(c *call) ([]page.Action, error) {
	in := c.input
	a, err := t.action(c.member, in)
	if err != nil {
		return nil, err
	}
	actions := []page.Action{a}
	if keys := strings.Fields(a.Key); c.member == "key" && len(keys) > 1 {
		actions = nil
		for _, key := range slices.Repeat(keys, max(a.Count, 1)) {
			actions = append(actions, page.Action{Kind: page.Press, Key: key})
		}
	}
	if !tabMember(c.member) && in.TabID != "" && in.TabID != t.active {
		actions = slices.Insert(actions, 0, page.Action{Kind: page.SwitchTab, Tab: in.TabID})
		t.active = in.TabID
	}
	if slices.Contains([]page.Kind{page.Click, page.MouseUp, page.Press, page.NewTab, page.SwitchTab, page.CloseTab}, a.Kind) {
		t.active = ""
	}
	return actions, nil
}

func (t *browserTool) action(member string, in input) (a page.Action, err error) {
	a, isClick := click(member)
	switch {
	case isClick:
		a.Modifiers = in.Modifiers
	case member == "hover", member == "mouse_move":
		a.Kind = page.Hover
	case member == "left_mouse_down":
		a.Kind = page.MouseDown
	case member == "left_mouse_up":
		a.Kind = page.MouseUp
	case member == "scroll_to":
		a.Kind = page.ScrollTo
	case member == "scroll":
		a, err = in.scroll()
	case member == "form_input":
		a, err = t.formInput(in)
	case member == "file_upload":
		if len(in.Paths) != 1 {
			return a, errors.New("paths must hold the name of one of the task's files")
		}
		a = page.Action{Kind: page.Upload, Text: path.Base(in.Paths[0])}
	case member == "left_click_drag":
		a.Kind = page.Drag
		a.To, err = t.aim(in.Target)
		in.Target = in.From
	default:
		return t.untargeted(member, in)
	}
	if err == nil {
		a.Target, err = t.aim(in.Target)
	}
	return a, err
}

func (t *browserTool) untargeted(member string, in input) (page.Action, error) {
	switch member {
	case "navigate":
		return navigate(strings.TrimSpace(in.URL))
	case "read_page", "get_page_text", "find":
		return page.Action{Kind: page.Read}, nil
	case "new_tab":
		return page.Action{Kind: page.NewTab}, nil
	case "list_tabs":
		return page.Action{Kind: page.Locate}, nil // it does nothing, and every outcome lists the tabs
	case "switch_tab", "close_tab":
		if in.TabID == "" {
			return page.Action{}, errors.New("tab_id is required")
		}
		return page.Action{Kind: page.Kind(member), Tab: in.TabID}, nil
	}
	return in.common(member, t.screen, 30)
}

func (t *browserTool) aim(at *target) (page.Target, error) {
	switch {
	case at != nil && at.Ref != "":
		return page.Target{Ref: at.Ref}, nil
	case at != nil && at.X != nil && at.Y != nil:
		return point(t.screen, []float64{*at.X, *at.Y})
	}
	return page.Target{}, errors.New("a target with a ref, or with x and y, is required")
}

func navigate(address string) (page.Action, error) {
	switch kind := page.Kind(strings.ToLower(address)); {
	case address == "":
		return page.Action{}, errors.New("url is required")
	case kind == page.Back, kind == page.Forward, kind == page.Reload:
		return page.Action{Kind: kind}, nil
	}
	return page.Action{Kind: page.Navigate, URL: address}, nil
}

// formInput fills a field, a select or a checkbox, or chooses from a widget's list.
func (t *browserTool) formInput(in input) (page.Action, error) {
	if in.Target == nil || in.Target.Ref == "" || in.Value == nil {
		return page.Action{}, errors.New("a target with a ref, and a value, are required")
	}
	a := page.Action{Kind: page.Fill, Text: fmt.Sprint(in.Value)}
	if number, ok := in.Value.(float64); ok {
		a.Text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if e := t.view.Element(in.Target.Ref); e != nil && slices.Contains(e.Can, page.Select) && !slices.Contains(e.Can, page.Fill) {
		a.Kind = page.Select
	}
	return a, nil
}

func (t *browserTool) answer(c *call, o page.Outcome) []content {
	before := t.tabs
	t.tabs = o.Tabs
	if tabMember(c.member) {
		return []content{browserState(before, o.Tabs)}
	}
	answer := []content{text(prompt.Result(o))}
	if o.View != nil {
		t.view = o.View
		answer[0] = text(reading(c.member, c.input, o.View))
	}
	if !slices.Equal(before, o.Tabs) {
		answer = append(answer, browserState(before, o.Tabs))
	}
	return answer
}

func browserState(before, after []page.Tab) content {
	state := &anthropic.BetaBrowserStateBlockParam{Tabs: []anthropic.BetaBrowserStateTabEntryParam{}}
	for _, tab := range after {
		entry := anthropic.BetaBrowserStateTabEntryParam{TabID: tab.ID, Title: stateText(tab.Title), URL: stateText(tab.URL)}
		if tab.Active {
			entry.Active = anthropic.Bool(true)
		}
		state.Tabs = append(state.Tabs, entry)
		if !slices.ContainsFunc(before, func(old page.Tab) bool { return old.ID == tab.ID }) {
			opened := &anthropic.BetaBrowserStateChangeTabOpenedParam{TabID: tab.ID}
			state.StateChanges = append(state.StateChanges, anthropic.BetaBrowserStateChangeUnionParam{OfTabOpened: opened})
		}
	}
	return content{OfBrowserState: state}
}

// stateText keeps a page's title or address from getting the request refused.
func stateText(s string) string {
	return words.Clip(strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) || unicode.IsSpace(r)
	}), " "), 1000)
}
