package claude

import (
	"fmt"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"errand/internal/agent/computer"
	"errand/internal/agent/prompt"
	"errand/internal/page"
)

// computerTool is the computer toolset or one of the dated tools before it.
type computerTool struct {
	version string
	screen  computer.Screen
	// pointer is where the last call left the mouse. A scroll with no coordinate goes there.
	pointer page.Target
}

func (t *computerTool) declare() (anthropic.BetaToolUnionParam, []anthropic.AnthropicBeta) {
	var declared anthropic.BetaToolUnionParam
	width, height := int64(t.screen.Width), int64(t.screen.Height)
	switch t.version {
	case computer20251124:
		declared.OfComputerUseTool20251124 = &anthropic.BetaToolComputerUse20251124Param{
			DisplayWidthPx: width, DisplayHeightPx: height, EnableZoom: anthropic.Bool(true),
		}
		return declared, []anthropic.AnthropicBeta{anthropic.AnthropicBetaComputerUse2025_11_24}
	case computer20250124:
		declared.OfComputerUseTool20250124 = &anthropic.BetaToolComputerUse20250124Param{DisplayWidthPx: width, DisplayHeightPx: height}
		return declared, []anthropic.AnthropicBeta{anthropic.AnthropicBetaComputerUse2025_01_24}
	}
	declared.OfComputerToolset20260801 = &anthropic.BetaComputerToolset20260801Param{}
	return declared, nil
}

func (*computerTool) observe(*page.Observation) {}

func (*computerTool) skipped() string {
	return "Not executed: an earlier computer action in this turn failed."
}

func (t *computerTool) translate(c *call) ([]page.Action, error) {
	a, err := t.action(c.member, c.input)
	if err == nil && a.To.Point != nil {
		t.pointer = a.To
	} else if err == nil && a.Target.Point != nil {
		t.pointer = a.Target
	}
	return []page.Action{a}, err
}

func (t *computerTool) action(member string, in input) (a page.Action, err error) {
	a, isClick := click(member)
	switch {
	case isClick:
	case member == "left_mouse_down":
		a.Kind = page.MouseDown
	case member == "left_mouse_up":
		a.Kind = page.MouseUp
	case member == "scroll":
		a, err = in.scroll()
		a.Target = t.pointer
	case member == "mouse_move":
		a.Kind = page.Hover
		a.Target, err = point(t.screen, in.Coordinate)
		return a, err
	case member == "left_click_drag":
		a = page.Action{Kind: page.Drag, Modifiers: in.Text}
		if a.Target, err = point(t.screen, in.StartCoordinate); err == nil {
			a.To, err = point(t.screen, in.Coordinate)
		}
		return a, err
	case member == "cursor_position":
		return page.Action{Kind: page.Locate}, nil
	default:
		return in.common(member, t.screen, 300)
	}
	// What is left acts at the pointer unless it has a coordinate, and its text is the keys to hold.
	a.Modifiers = in.Text
	if err == nil && in.Coordinate != nil {
		a.Target, err = point(t.screen, in.Coordinate)
	}
	return a, err
}

func (t *computerTool) answer(c *call, o page.Outcome) []content {
	if c.member == "cursor_position" && o.Point != nil {
		x, y := t.screen.FromPage(*o.Point)
		return []content{text(fmt.Sprintf("X=%d, Y=%d", x, y))}
	}
	return []content{text(prompt.Result(o))}
}
