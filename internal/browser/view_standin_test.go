package browser_test

import (
	"testing"

	"errand/internal/page"
)

func TestUnseenTogglesAreListedOnceByTheirLabels(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<style>.clipped{position:absolute;clip:rect(0,0,0,0);pointer-events:none}</style>
		<p><input type=radio id=large class=clipped><label for=large>Large</label>
		<p><label><input type=checkbox style="opacity:0;position:absolute"><span style="cursor:pointer">Wrap</span></label>
		<p>Unrelated <input type=checkbox id=menu hidden><label for=menu title="Open the menu"><svg width=9 height=9></svg></label>
		<div><input type=checkbox style="opacity:0"><label style="cursor:pointer">Untied</label></div>
		<div role=switch aria-checked=false aria-label=Gift><label><input type=checkbox role=switch hidden>Gift</label></div>`)
	v.reads(`
[e1] radio "Large" unchecked
[e2] checkbox "Wrap" unchecked
Unrelated [e3] checkbox "Open the menu" unchecked
[e4] checkbox "Untied" unchecked
[e5] switch "Gift" unchecked
`)
	v.do(clicking(v.named("Large")))
	v.expect(`large.checked`, `true`)
}

func TestWidgetsStandInForUnseenFields(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<style>.unseen{position:absolute;width:1px;height:1px;padding:0;border:0;overflow:hidden}</style>
		<div><label for=country>Country</label><select id=country hidden><option>France</select>
			<span><span role=combobox aria-labelledby=shown><span id=shown role=textbox aria-readonly=true title=France>France</span></span></span></div>
		<div><label for=extras>Extras</label><select id=extras multiple class=unseen><option>Ham</select><span><span><input type=search></span></span></div>
		<div><label for=zone>Zone</label><div style="position:relative" onclick="zone.ariaExpanded = true">
			<div style="position:absolute;opacity:0;z-index:-1"><input id=zone role=combobox readonly></div><div>North</div></div></div>
		<div><label for=town>Town</label><select id=town hidden><option>Oslo</select><div><a style="cursor:pointer">Oslo</a></div></div>
		<div><input role=combobox readonly value=Red><label for=tint>Tint</label><div style="height:0;overflow:hidden"><select id=tint><option>Red</select></div></div>
		<div role=combobox style="padding:30px" onclick="window.opened = true"><input role=combobox aria-label=Roomy style="pointer-events:none"></div>
		<div style="position:relative;width:20px;height:20px"><input type=range id=volume aria-label=Volume style="position:absolute;clip:rect(0,0,0,0)"></div>
		<div style="opacity:0"><input aria-label=Faded></div>`)
	v.named(`combobox "Tint" value:"Red"`)
	v.named(`combobox "Town" value:"Oslo"`)
	v.do(clicking(v.named(`combobox "Roomy"`)))
	v.do(filling(v.named(`slider "Volume" value:"50"`), "30"))
	v.expect(`[opened, volume.value]`, `[true,"30"]`)
	v.named(`combobox "Country" value:"France"`)
	v.named(`searchbox "Extras"`)
	lacks(t, v.observe().Text, "Ham", "textbox")
	v.do(clicking(v.named(`combobox "Zone"`)))
	v.named(`"Zone"`, "expanded")
}

func TestSelectOpensAWidgetThatShowsItsValueAsAnOption(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<div role=combobox aria-label=Zone aria-expanded=false onclick="this.ariaExpanded = true; zones.hidden = false">
		<select aria-label=Zone hidden style="display:block;opacity:0;pointer-events:none"><option>North</select><div role=option>North</div>
		<div id=zones hidden><div role=option onclick="window.zone = 'South'">South</div></div></div>`)
	v.do(selecting(v.named(`combobox "Zone"`), "South"))
	v.expect(`zone`, `"South"`)
}

func TestComponentTakesTheClickForItsControl(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<div id=one onclick="window.clicked = true" style="width:99px">Mine</div><div id=many></div><script>
		one.attachShadow({mode: 'open'}).innerHTML = '<button role=tab style="pointer-events:none"><slot></slot><i role=presentation></i></button>';
		many.attachShadow({mode: 'open'}).innerHTML = '<button style="pointer-events:none">Off</button><button>On</button>';
		</script>`)
	v.do(clicking(v.named(`tab "Mine"`)))
	v.expect(`clicked`, `true`)
	v.fails(clicking(v.named("Off")), page.Disabled)
}

func TestRolesAreReadForWhatTheyShow(t *testing.T) {
	t.Parallel()
	visitPage(t, `<header><a href=/>Home</a><div role=dialog><input aria-label=Search></div></header>
		<div role=progressbar aria-label=Upload aria-valuenow=25 style="height:9px"></div>
		<input type=number aria-label=Count min=0 max=9007199254740991>`).reads(`
[e1] link "Home"
[e2] textbox "Search"
(Upload: 25 of 100)
[e3] spinbutton "Count" range:"0.."
`)
}

func TestSlidingCalendarIsDatedByItsLabels(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<p>Booked on 2029-05-04<p>2031 December<div id=months style="display:flex;width:350px;overflow:auto"></div><script>
		for (const [name, days] of [['November', 30], ['December', 31], ['January', 31]]) months.innerHTML +=
			'<div style="display:grid;grid-template-columns:repeat(7,50px)">' +
			Array.from({length: days}, (_, i) => '<button aria-label="' + name + ' ' + (i + 1) + '">' + (i + 1) + '</button>').join('') + '</div>';
		</script>`)
	v.named(`"November 9" date:2031-11-09`)
	v.named(`"December 9" date:2031-12-09`)
	v.named(`"January 9" date:2032-01-09`)
}
