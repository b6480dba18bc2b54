package computer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/internal/agent"
	"errand/internal/agent/gemini"
	"errand/internal/agent/openai"
	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/browsertest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/geminifake"
	"errand/internal/testkit/fake/openaifake"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// The viewport is 1000 pixels square, so that Gemini's grid is in pixels too.
const recorder = `<!doctype html><body style="margin:0;height:5000px;user-select:none">
<input style="position:fixed;left:0;top:0;width:400px;height:40px">
<a href="#next" style="position:fixed;left:0;top:60px;width:400px;height:40px">Next</a>
<script>
var log = [];
for (const type of ['click', 'dblclick', 'auxclick', 'contextmenu', 'mousedown', 'mouseup', 'mousemove'])
  addEventListener(type, e => log.push(` + "`${e.shiftKey ? 'shift+' : ''}${type}/${e.button}x${e.detail}@${e.clientX},${e.clientY}`" + `));
for (const type of ['keydown', 'keyup']) addEventListener(type, e => log.push(type + ':' + e.key));
addEventListener('contextmenu', e => e.preventDefault());
function drain() {
  return ` + "`${log.splice(0).join(' ')} value=${document.querySelector('input').value}; scroll=${scrollY}; hash=${location.hash};`" + `;
}
</script>`

// move is a reply, and what the page must show for it.
type move[Reply any] struct {
	reply Reply
	want  string
}

// play carries out each of the agent's decisions in a real browser.
func play[Request, Reply any](t *testing.T, create func(agent.Config) (agent.Agent, error), model string,
	start func(testing.TB, func(Request) Reply) *fake.Server, moves []move[Reply],
) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, recorder) }))
	t.Cleanup(site.Close)
	viewport := page.Viewport{Width: 1000, Height: 1000}
	tab := browsertest.Open(t, browser.Options{EntryURL: site.URL, Viewport: viewport, Pixels: true})
	var replies []Reply
	for _, m := range moves {
		replies = append(replies, m.reply)
	}
	run := agenttest.NewTrial(t, create, start, agenttest.Setup{Model: model, Brief: agent.Brief{Viewport: viewport}}, replies...)
	for _, m := range moves {
		seen, err := tab.Observe(t.Context(), page.Sight{Pixels: true})
		if err != nil {
			t.Fatal(err)
		}
		run.Page = *seen
		for _, action := range run.Next().Actions {
			if outcome, err := tab.Act(t.Context(), action); err != nil || !outcome.OK() {
				t.Fatalf("%+v: %+v, %v", m.reply, outcome, err)
			}
		}
		var got string
		result, err := tab.Evaluate(t.Context(), "drain()")
		if err != nil || json.Unmarshal([]byte(result.JSON), &got) != nil || !strings.Contains(got, m.want) {
			t.Errorf("%+v: want %q in %+v, %v", m.reply, m.want, result, err)
		}
	}
}

func TestOpenAIInABrowser(t *testing.T) {
	type a = openaifake.Action
	do := func(actions ...a) openaifake.Reply { return openaifake.Reply{Actions: actions} }
	click := func(button string, x, y int) a { return a{"type": "click", "button": button, "x": x, "y": y} }
	press := func(keys ...string) a { return a{"type": "keypress", "keys": keys} }
	play(t, openai.New, "gpt-6-sol", openaifake.Start, []move[openaifake.Reply]{
		{do(a{"type": "screenshot"}, a{"type": "move", "x": 600, "y": 300}), "mousemove/0x0@600,300"},
		{do(a{"type": "click", "button": "left", "x": 500, "y": 500, "keys": []string{"SHIFT"}}), "shift+click/0x1@500,500"},
		{do(click("right", 510, 500)), "contextmenu"},
		{do(click("wheel", 520, 500)), "auxclick/1"},
		{do(a{"type": "double_click", "x": 530, "y": 500}), "dblclick/0x2@530,500"},
		{do(a{"type": "drag", "path": []a{{"x": 600, "y": 600}, {"x": 650, "y": 700}, {"x": 700, "y": 600}}}), "mouseup/0x1@700,600"},
		{do(click("left", 100, 20), a{"type": "type", "text": "old"}, press("CTRL", "A"), a{"type": "type", "text": "Socks!"}, press("BACKSPACE")), "value=Socks;"},
		{do(press("ARROWLEFT"), press("SPACE"), press("ENTER")), "keyup:Enter value=Sock s;"},
		{do(click("left", 100, 80)), "hash=#next;"},
		{do(click("back", 0, 0)), "hash=;"},
		{do(click("forward", 0, 0)), "hash=#next;"},
		{do(a{"type": "scroll", "x": 500, "y": 500, "scroll_x": 0, "scroll_y": 450}), "scroll=450;"},
	})
}

func TestGeminiInABrowser(t *testing.T) {
	type args = geminifake.Args
	do := func(name string, a args) geminifake.Reply {
		return geminifake.Reply{Calls: []geminifake.Call{{Name: name, Args: a}}}
	}
	at := func(name string, x, y int) geminifake.Reply { return do(name, args{"x": x, "y": y}) }
	play(t, gemini.New, "gemini-4-neon", geminifake.Start, []move[geminifake.Reply]{
		{at("move", 600, 300), "mousemove/0x0@600,300"},
		{do("key_down", args{"key": "Shift"}), "keydown:Shift"},
		{at("click", 500, 500), "shift+click/0x1@500,500"},
		{do("key_up", args{"key": "Shift"}), "keyup:Shift"},
		{at("right_click", 510, 500), "contextmenu"},
		{at("middle_click", 520, 500), "auxclick/1"},
		{at("double_click", 530, 500), "dblclick/0x2@530,500"},
		{at("triple_click", 540, 500), "click/0x3@540,500"},
		{at("mouse_down", 550, 500), "mousedown/0x1@550,500"},
		{at("mouse_up", 560, 500), "mouseup/0x1@560,500"},
		{do("drag_and_drop", args{"start_x": 600, "start_y": 600, "end_x": 700, "end_y": 650}), "mouseup/0x1@700,650"},
		{at("click", 100, 20), "click/0x1@100,20"},
		{do("type", args{"text": "old", "press_enter": true}), "keyup:Enter value=old;"},
		{do("type_text_at", args{"x": 100, "y": 20, "text": "Socks!"}), "value=Socks!;"},
		{do("press_key", args{"key": "Backspace"}), "value=Socks;"},
		{do("hotkey", args{"keys": []string{"Control", "a"}}), "keydown:Control keydown:a"},
		{do("key_combination", args{"keys": "Delete"}), "value=;"},
		{at("click_at", 100, 80), "hash=#next;"},
		{do("go_back", nil), "hash=;"},
		{do("go_forward", nil), "hash=#next;"},
		{do("scroll", args{"x": 500, "y": 500, "direction": "down"}), "scroll=300;"},
		{do("scroll_at", args{"x": 500, "y": 500, "direction": "down"}), "scroll=1100;"},
		{do("scroll_document", args{"direction": "up"}), "scroll=2"},
	})
}
