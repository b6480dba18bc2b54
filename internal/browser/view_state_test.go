package browser_test

import (
	"testing"

	"errand/internal/browser"
	"errand/internal/page"
)

func TestStateFollowsProgress(t *testing.T) {
	t.Parallel()
	const html = `<div id=app></div><script>
		let ticks = 10;
		const draw = () => app.innerHTML = '<p>It is 10:15:' + ticks++ + ', updated ' + ticks + ' seconds ago</p>' +
			'<button id=dead>Dead</button><button id=redraw onclick="draw()">Redraw</button>' +
			'<button id=add onclick="this.after(\'Added\')">Add</button><input id=box type=checkbox aria-label=Gift>' +
			'<div id=seat style="cursor:pointer" onclick="this.classList.toggle(\'mine\')">4A</div>' +
			'<canvas id=pad onclick="this.getContext(\'2d\').fillRect(5, 5, 9, 9)"></canvas><a id=go href=/next>Next</a><div style="height:3000px"></div>';
		draw()</script>`
	steps := []struct {
		action page.Action
		change string
	}{
		{clickOn("#dead"), ""},
		{clickOn("#redraw"), ""},
		{clickOn("#add"), `appeared: "`},
		{clickOn("#box"), `checkbox "Gift" is now checked`},
		{clickOn("#seat"), "the look"},
		{clickOn("#pad"), "the look"},
		{pressing("Tab"), `the focus moved to [`},
		{scrolling("", "down"), "scrolled the page down"},
		{clickOn("#go"), "went to http"},
	}
	for _, sight := range []page.Sight{{Text: true}, {Pixels: true}} {
		v := startVisit(t, browser.Options{}, routes{"/": html})
		before := v.see(sight)
		for i, step := range steps {
			v.do(step.action)
			after := v.see(sight)
			shows(t, after.Change, step.change)
			if still := step.change == ""; still != (after.State == before.State) || still != (after.Change == "") {
				t.Errorf("%+v, step %d: state %s to %s, change %q", sight, i, before.State, after.State, after.Change)
			}
			if after.FocusOnly != (step.action.Key == "Tab") {
				t.Errorf("%+v, step %d: FocusOnly is %v", sight, i, after.FocusOnly)
			}
			before = after
		}
	}
}

func TestCalendarDaysCarryTheirDates(t *testing.T) {
	t.Parallel()
	const calendar = `<input readonly aria-label=Day id=day value="Jan 3, 2030"><button id=next>›</button><div id=captions></div><div id=grids style="display:flex"></div>
		<script>
		let shown = 0;
		function draw() {
			captions.innerHTML = grids.innerHTML = '';
			for (const month of [shown, shown + 1]) {
				const first = new Date(2031, month, 1);
				captions.append(first.toLocaleDateString(document.documentElement.lang, {month: 'long', year: 'numeric'}), ' ');
				const grid = grids.appendChild(document.createElement('div'));
				grid.style = 'display:grid;grid-template-columns:repeat(7,50px);margin:9px';
				for (let i = 0; i < 42; i++) {
					const date = new Date(2031, month, 1 - first.getDay() + i), cell = grid.appendChild(document.createElement('div'));
					cell.innerHTML = date.getDate() + '<div>$' + (90 + i) + '</div>';
					cell.dataset.is = date.toLocaleDateString('sv').replaceAll('-', '');
					cell.onclick = () => day.value = cell.dataset.is;
				}
			}
		}
		next.onclick = () => { shown++; draw() }; draw();
		</script>`
	for _, lang := range []string{"en", "de", "es", "ja"} {
		v := visitPage(t, `<html lang=`+lang+`>`+calendar)
		states := map[string]bool{}
		for range 3 {
			obs := v.observe()
			states[obs.State] = true
			dates := ""
			for _, e := range obs.View.Elements[2:] {
				dates += " " + e.Date
			}
			v.expect(`[...grids.querySelectorAll('[data-is]')].map((c) => c.dataset.is.replace(/(....)(..)/, ' $1-$2-')).join('')`, `"`+dates+`"`)
			v.do(clicking(obs.View.Elements[1]))
		}
		if len(states) != 3 {
			t.Errorf("three months gave %d states", len(states))
		}
		v.fails(filling(v.named(`"Day"`), "2031-05-20"), page.Disabled)
		v.do(clicking(v.named("date:2031-05-20")))
		v.expect(`day.value`, `"20310520"`)
	}
}

func TestPageNumbersAreNotDays(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<h2>Archive for March 2031</h2>`+numbered(32, `<a href=/p%[1]d>%[1]d</a> `))
	lacks(t, v.observe().Text, "date:")
}
