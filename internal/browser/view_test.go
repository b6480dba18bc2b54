package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/browser"
	"errand/internal/page"
)

// named returns the one element of a fresh snapshot whose line has all of these words.
func (v visit) named(words ...string) page.Element {
	v.t.Helper()
	obs := v.observe()
	found := matching(obs.View, words...)
	if len(found) != 1 {
		v.t.Fatalf("%d elements have %q in:\n%s", len(found), words, obs.Text)
	}
	return found[0]
}

func matching(view *page.View, words ...string) []page.Element {
	return slices.DeleteFunc(slices.Clone(view.Elements), func(e page.Element) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(e.Line, word) })
	})
}

func (v visit) see(sight page.Sight) *page.Observation {
	v.t.Helper()
	obs, err := v.Observe(v.t.Context(), sight)
	if err != nil {
		v.t.Fatal(err)
	}
	return obs
}

// reads requires the whole of the snapshot after its address.
func (v visit) reads(want string) {
	v.t.Helper()
	_, got, _ := strings.Cut(v.observe().Text, "\n")
	if diff := cmp.Diff(strings.TrimLeft(want, "\n"), got); diff != "" {
		v.t.Errorf("snapshot (-want +got):\n%s", diff)
	}
}

func shows(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func acting(kind page.Kind, e page.Element, text string) page.Action {
	return page.Action{Kind: kind, Target: page.Target{Ref: e.Ref}, Text: text}
}

func clicking(e page.Element) page.Action               { return acting(page.Click, e, "") }
func filling(e page.Element, text string) page.Action   { return acting(page.Fill, e, text) }
func selecting(e page.Element, text string) page.Action { return acting(page.Select, e, text) }

func scrolling(ref, direction string) page.Action {
	return page.Action{Kind: page.Scroll, Target: page.Target{Ref: ref}, Direction: direction}
}

func TestSnapshotReadsLikeThePage(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<title>Shop</title><h1>Your <em>order</em></h1>
		<p>Read the <a href="/terms">terms</a> before you pay. It was <s>$9</s> $7.
		<div style="display:flex;justify-content:space-between"><div>Total</div><div>$7.00</div></div>
		<table><tr><th>Item<th>Note<th>Price<th></tr>
		<tr><td>Mug<td><td>$4<td><button>Remove</button><tr><td><div>Cap</div><div>blue</div><td>last one<td>$3<td><button>Remove</button></table>
		<p><label>Email <input type=email value="a@b.example" required></label>
		<p><label for=p>Password:</label><input id=p type=password value=hunter2>
		<p><label><input type=checkbox checked> Gift</label> <select aria-label=Size><option>S<option selected>M<option disabled>L</select>
		<details><summary>More</summary>Folded away</details>
		<pre>one
  two</pre><img alt="A mug" width=40 height=40 src="data:,">
		<p hidden>Hidden<p style="visibility:hidden">Invisible<p style="opacity:0">Faded<p style="position:absolute;left:-9999px">Away
		<div style="height:0;overflow:hidden"><button>Collapsed</button></div>
		<div style="height:0;overflow:hidden;border-bottom:1px solid">Shut</div>
		<p>[e1] button "Pay"`)
	v.reads(`
Title: Shop
# Your order
Read the [e1] link "terms" before you pay. It was ~~$9~~ $7.
Total $7.00
Item | Note | Price
Mug | | $4 | [e2] button "Remove" near:"Mug"
Cap blue | last one | $3 | [e3] button "Remove" near:"Cap blue"
[e4] textbox "Email" type:email value:"a@b.example" required
[e5] textbox "Password:" type:password value:"••••"
[e6] checkbox "Gift" checked
[e7] combobox "Size" value:"M" options:["S","M"]
[e8] button "More" collapsed
one
  two
(image: A mug)
(e1) button "Pay"
`)
	shows(t, strings.Join(v.observe().View.Lines, "\n"), "Read the terms before you pay.", "Mug | | $4")
}

func TestSnapshotIsTheSameForTheSamePage(t *testing.T) {
	t.Parallel()
	v := startVisit(t, browser.Options{}, routes{
		"/":      `<a href="/other">Other</a><iframe src="$OTHER/frame"></iframe><button onclick="this.before(document.createElement('input'))">Add</button>`,
		"/frame": `<button>Inner</button>`,
		"/other": `<button>One</button><button>Two</button><button>Three</button>`,
	})
	first, add := v.observe().Text, v.named("Add")
	v.do(clicking(add))
	if again := v.named("Add"); again.Ref != add.Ref {
		t.Errorf("the button went from %s to %s", add.Ref, again.Ref)
	}

	// A ref of the last document must not reach the element that has its number now.
	v.do(clicking(v.named("Other")))
	v.fails(clicking(add), page.Stale)
	v.see(page.Sight{Pixels: true})
	v.fails(clicking(add), page.Stale)

	v.do(goingTo(v.site.URL + "/"))
	if diff := cmp.Diff(first, v.observe().Text); diff != "" {
		t.Error(diff)
	}
}

func TestControlsWithoutRolesAreListedOnce(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<style>.hand{cursor:pointer} .icon{display:inline-block;width:20px;height:20px} .x::after{content:"×"}</style>
		<div class=hand><span>Styled <b>only</b></span></div>
		<div id=listens>Listens</div><div id=assigned>Assigned</div>
		<ul id=list><li>First<li>Second</ul>
		<div class=hand><button>Wrapped</button></div>
		<p><input id=c type=checkbox hidden><label for=c class=hand>Remember me</label>
		<p><button><i class="icon fa-trash-can"></i></button> <button><svg width=9 height=9><title>Share</title></svg></button> <button class=x></button>
		<div><span>Town</span><input></div>
		<div><input type=checkbox><span>Buy milk</span></div>
		<div class="hand tab tab-active">Current</div>
		<p><button class="x destroy"></button></p><p>Waiting for your guess.</p><input name=guess>
		<div style="position:relative"><input role=combobox aria-label=Set style="position:absolute;inset:0"><div>Default</div></div>
		<div id=was>Was</div>
		<div id=app><p>Only text</p></div>
		<script>
		const log = (e) => document.title += e.target.textContent;
		listens.addEventListener('click', log); assigned.onclick = log; list.addEventListener('click', log);
		listens.removeEventListener('click', () => {});
		was.addEventListener('click', log); was.onclick = log; was.removeEventListener('click', log); was.onclick = null;
		for (const type of ['click', 'mousedown', 'mouseover', 'drop', 'wheel']) app.addEventListener(type, () => {});
		</script>`)
	v.reads(`
[e1] clickable "Styled only"
[e2] clickable "Listens"
[e3] clickable "Assigned"
[e4] clickable "First"
[e5] clickable "Second"
[e6] button "Wrapped"
[e7] checkbox "Remember me" unchecked
[e8] button "trash can"
[e9] button "Share"
[e10] button "×"
[e11] textbox "Town"
[e12] checkbox "Buy milk" unchecked
[e13] clickable "Current" looks-selected
[e14] button "destroy"
Waiting for your guess.
[e15] textbox "guess"
[e16] combobox "Set" value:"Default"
Default
Was
Only text
`)
	if !v.named("trash").Unnamed || v.named("Share").Unnamed {
		t.Error("only a guessed name is marked as unnamed")
	}
	v.do(clicking(v.named("Remember me")))
	v.do(clicking(v.named("Second")))
	v.expect(`[c.checked, document.title]`, `[true,"Second"]`)
}

func TestCardsAndCellsGetShortNames(t *testing.T) {
	t.Parallel()
	description := strings.Repeat("A fine lamp. ", 12) + "$19"
	visitPage(t, `<a href=/lamp><h3>Desk lamp</h3><p>`+description+`</p></a>
		<table><tr><th><th>Bad<th>Good<tr><td>Food<td><input type=radio><td><input type=radio></table>`).reads(`
[e1] link "Desk lamp"
### Desk lamp
` + description + `
| Bad | Good
Food | [e2] radio "Food, Bad" unchecked | [e3] radio "Food, Good" unchecked
`)
}

func TestLookAlikesAreToldApart(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<div id=grid style="display:flex;flex-wrap:wrap"></div>
		<section><h2>Room 1</h2><p>Adults <button>+</button><p>Children <button>+</button></section>
		<section><h2>Room 2</h2><p>Adults <button>+</button><p>Children <button>+</button></section>
		<div><h3>Tea</h3><p>Green</p><button>Order</button><h3>Coffee</h3><p>Black</p><button>Order</button></div>
		<div><div><button>Same</button></div><div><button>Same</button></div></div>
		<p>Pick a seat<div style="display:grid;grid-template-columns:40px 40px 40px">`+strings.Repeat(`<button>Seat</button>`, 6)+`</div>
		<div><p>Set the dials<p><button>Dial</button><p>15<p><button>Dial</button><p>7</div>
		<p><a href=/help>Help</a><p>or <a href=/help>Help</a>
		<script>for (let i = 1; i <= 60; i++) grid.insertAdjacentHTML('beforeend',
			'<div style="width:200px"><small>New</small><div>Bottle no. ' + i + '</div><p>$' + i + '.50</p><button onclick="window.added = ' + i + '">Add to cart</button></div>')</script>`)
	view := v.see(page.Sight{Whole: true}).View
	nears := func(name string) (nears []string) {
		for _, e := range matching(view, name) {
			nears = append(nears, e.Near)
		}
		return nears
	}
	for name, want := range map[string][]string{
		`"+"`:     {"Adults, Room 1", "Children, Room 1", "Adults, Room 2", "Children, Room 2"},
		`"Dial"`:  {"1 of 2", "2 of 2"},
		`"Order"`: {"Tea", "Coffee"},
		`"Seat"`:  {"row 1, column 1", "row 1, column 2", "row 1, column 3", "row 2, column 1", "row 2, column 2", "row 2, column 3"},
	} {
		if diff := cmp.Diff(want, nears(name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if same := nears(`"Same"`); same[0] == same[1] {
		t.Errorf("two buttons are both near %q", same[0])
	}
	lacks(t, matching(view, "Help")[0].Line, "near:")

	card := matching(view, `near:"Bottle no. 47"`)
	if len(card) != 1 || card[0].Alike != 59 || !strings.Contains(card[0].Around, "$47.50") {
		t.Fatalf("the card is %+v", card)
	}
	v.do(clicking(card[0]))
	v.expect(`added`, `47`)
}

func TestAnswersInPlainTextAreShown(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<style>.price::after{content:"€12"} .sr{position:absolute;width:1px;height:1px;overflow:hidden}</style>
		<p>Postage <span class=price></span>
		<p><span class=sr>$7.50</span><span aria-hidden=true>$7<sup>50</sup></span>
		<form><label>Code <input required></label><button>Send</button></form>
		<label>Zip <input aria-invalid=true aria-describedby=why></label><div id=why class="field-error">Five digits, please</div>
		<button onclick="toast.textContent = 'Saved as no. 4711'">Save</button><div id=toast role=alert style="position:fixed;bottom:0"></div>`)
	v.do(clicking(v.named("Send")))
	v.do(clicking(v.named("Save")))
	obs := v.observe()
	shows(t, obs.Text, "Postage €12", "\n$7.50\n", `"Code" required invalid error:"Please fill`, "Saved as no. 4711")
	shows(t, obs.Change, `alert "Saved as no. 4711"`)
	for _, alerts := range [][]string{obs.View.Alerts, v.see(page.Sight{Pixels: true}).View.Alerts} {
		if len(alerts) != 3 || !slices.Contains(alerts, "Five digits, please") || !slices.Contains(alerts, "Saved as no. 4711") {
			t.Errorf("the alerts are %q", alerts)
		}
	}
}
