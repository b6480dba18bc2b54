package anyfake

import (
	"encoding/json"
	"strings"

	"errand/internal/page"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anthropicfake"
	"errand/internal/testkit/fake/geminifake"
	"errand/internal/testkit/fake/openaifake"
)

const notch = 100 // pixels

func newRequest(c fake.Conversation) Request {
	latest := c.Latest()
	request := Request{Model: c.Model, Turn: c.Turn(), Prompt: c.Prompt(), Latest: latest.Text, Images: latest.Images, Schema: c.Schema}
	for _, tool := range c.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	return request
}

func (b Brain) anthropic(r anthropicfake.Request) anthropicfake.Reply {
	for _, tool := range r.Tools {
		if tool.Name == r.Forced { // the older way to ask for a structured reply
			r.Schema = tool.Parameters
		}
	}
	reply := b(newRequest(r.Conversation))
	out := anthropicfake.Reply{Text: reply.Text, Calls: reply.Calls, Refusal: reply.Refusal, Reasoning: reply.Reasoning}
	for _, a := range reply.Actions {
		action := map[page.Kind]anthropicfake.Action{
			page.Click:  anthropicfake.Click(a.x, a.y),
			page.Type:   anthropicfake.Type(a.text),
			page.Press:  anthropicfake.Key(a.text),
			page.Scroll: anthropicfake.Scroll(a.x, a.y, "down", a.down),
		}[a.kind]
		if _, aimed := action.Input["coordinate"]; aimed && r.Browser {
			delete(action.Input, "coordinate")
			action.Input["target"] = anthropicfake.At(a.x, a.y)
		}
		out.Actions = append(out.Actions, action)
	}
	return out
}

func (b Brain) openAI(r openaifake.Request) openaifake.Reply {
	reply := b(newRequest(r.Conversation))
	out := openaifake.Reply{Text: reply.Text, Calls: reply.Calls, Refusal: reply.Refusal, Reasoning: reply.Reasoning, SafetyCheck: reply.Confirm}
	for _, a := range reply.Actions {
		out.Actions = append(out.Actions, map[page.Kind]openaifake.Action{
			page.Click:  {"type": "click", "button": "left", "x": a.x, "y": a.y},
			page.Type:   {"type": "type", "text": a.text},
			page.Press:  {"type": "keypress", "keys": strings.Split(strings.ToUpper(a.text), "+")},
			page.Scroll: {"type": "scroll", "x": a.x, "y": a.y, "scroll_x": 0, "scroll_y": a.down * notch},
		}[a.kind])
	}
	return out
}

func (b Brain) gemini(r geminifake.Request) geminifake.Reply {
	request := newRequest(r.Conversation)
	reply := b(request)
	if reply.Refusal != "" {
		return geminifake.Reply{Finish: "SAFETY"}
	}
	out := geminifake.Reply{Text: reply.Text, Thinking: reply.Reasoning}
	for _, call := range reply.Calls {
		var args geminifake.Args
		if json.Unmarshal([]byte(call.Arguments), &args) != nil {
			return geminifake.Reply{Finish: "MALFORMED_FUNCTION_CALL"}
		}
		out.Calls = append(out.Calls, geminifake.Call{Name: call.Name, Args: args})
	}
	for _, a := range reply.Actions {
		screen := request.Images[len(request.Images)-1]
		x, y := onGrid(a.x, screen.Width), onGrid(a.y, screen.Height)
		call := map[page.Kind]geminifake.Call{
			page.Click:  {Name: "click", Args: geminifake.Args{"x": x, "y": y}},
			page.Type:   {Name: "type", Args: geminifake.Args{"text": a.text}},
			page.Press:  {Name: "hotkey", Args: geminifake.Args{"keys": strings.Split(a.text, "+")}},
			page.Scroll: {Name: "scroll", Args: geminifake.Args{"x": x, "y": y, "direction": "down", "magnitude_in_pixels": a.down * notch}},
		}[a.kind]
		call.Confirm = reply.Confirm
		out.Calls = append(out.Calls, call)
	}
	return out
}

// onGrid rounds up, because a client rounds down on the way back.
func onGrid(pixel, size int) int { return (pixel*1000 + size - 1) / size }
