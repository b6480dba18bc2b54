package browser_test

import (
	"testing"

	"errand/internal/browser"
)

func TestEachSessionPastesWhatItCopied(t *testing.T) {
	t.Parallel()
	pool, site := ownPool(t, browser.PoolOptions{}), newSite(t, routes{"/": `<input id=from><input id=to onpaste="pasted = event.isTrusted">
		<button id=text onclick="navigator.clipboard.writeText(from.value)">Text</button>
		<button id=item onclick="navigator.clipboard.write([new ClipboardItem({'text/plain': from.value})])">Item</button>
		<button id=event onclick="document.oncopy = (e) => { e.clipboardData.setData('text/plain', from.value); e.preventDefault() };
			document.execCommand('copy'); document.oncopy = null">Event</button>
		<button id=keys onclick="from.select(); from.focus()">Keys</button>`})
	pastes := func(v visit, want string) {
		t.Helper()
		v.eval(`to.value = ""`)
		v.do(clickOn("#to"))
		v.do(pressing("ctrl+v"))
		v.expect(`[to.value, pasted]`, `["`+want+`",true]`)
	}
	one, other := enterIn(t, pool, site, browser.Options{}), enterIn(t, pool, site, browser.Options{})
	for _, way := range []string{"text", "item", "event", "keys"} {
		for name, v := range map[string]visit{"one ": one, "other ": other} {
			v.eval(`from.value = "` + name + way + `"`)
			if v.do(clickOn("#" + way)); way == "keys" {
				v.do(pressing("ctrl+c"))
			}
		}
		pastes(one, "one "+way)
		pastes(other, "other "+way)
	}
	pastes(enterIn(t, pool, site, browser.Options{}), "")
}
