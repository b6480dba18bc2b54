package browser_test

import (
	"bytes"
	"encoding/json"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/secret"
)

func TestSecretsAreInNoObservation(t *testing.T) {
	t.Parallel()
	secrets := secret.New([]secret.Value{
		{Name: "PASS", Value: "zq7 wvk&9xj", Hosts: []string{"127.0.0.1"}},
		{Name: "CARD", Value: "4000123456789017", Hosts: []string{"127.0.0.1"}},
		{Name: "CODE", Value: "QZXJ", Hosts: []string{"127.0.0.1"}},
	})
	v := startVisit(t, browser.Options{Secrets: secrets}, routes{
		"/": `<input id=pass type=password aria-label=Password><input id=card aria-label=Card oninput="value = value.replace(/\D/g, '').replace(/..../g, '$&-')">
			<p>` + numbered(4, `<input size=2 maxlength=1 aria-label="Box %d" oninput="nextSibling?.focus()">`) + `</p>
			<button id=echo>Echo</button><div id=out></div><iframe src="$OTHER/frame"></iframe>
			<script>echo.onclick = () => {
				const p = pass.value;
				out.innerHTML = '<p><span id=said>' + p.slice(0, 2) + '<b>' + p.slice(2) + '</b></span> and more<p role=alert>Wrong: ' + p + '</p>' +
					'<a href="/?p=' + encodeURIComponent(p) + '">Link</a><select aria-label=Pick><option>' + p + '</select>';
				for (const pad of [54, 55, 154, 155, 194, 595]) out.innerHTML += '<div><h3>' + '.'.repeat(pad) + p + '</h3><button>Same</button><button aria-label="' + '.'.repeat(pad) + p + '"></button></div>';
				document.title = p; location.hash = p;
			}</script>`,
		"/frame": `<input aria-label=Foreign><select aria-label=Guesses><option>AAAA<option>QZXJ</select>`,
	})
	var seen []any
	act := func(a page.Action) { seen = append(seen, v.do(a), v.see(page.Sight{Text: true, Whole: true})) }
	act(filling(v.named("Password"), "{{PASS}}"))
	act(filling(v.named("Box 0"), "{{CODE}}"))
	act(clicking(v.named("Card")))
	act(typing("{{CARD}}"))
	act(clicking(v.named("Echo")))
	act(page.Action{Kind: page.Read})
	seen = append(seen, v.fails(selecting(v.named("Pick"), "other"), page.Invalid), v.fails(filling(v.named("Foreign"), "{{PASS}}"), page.Forbidden))
	v.fails(selecting(v.named("Guesses"), "{{CODE}}"), page.Forbidden)
	v.expect(`[pass.value, card.value]`, `["zq7 wvk&9xj","4000-1234-5678-9017-"]`)

	all, err := json.Marshal(seen)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"zq", "wvk", "9xj", "4000-", "-9017", `"Q"`, `"Z"`} {
		if i := strings.Index(string(all), part); i >= 0 {
			t.Errorf("%q shows in %s", part, all[max(0, i-80):i+20])
		}
	}
	shows(t, v.observe().Text, "{{PASS}} and more", `"Card" value:"{{CARD}}"`)

	v.eval(`scrollTo(0, 0)`)
	shot := v.see(page.Sight{Pixels: true}).Screenshot
	picture, err := jpeg.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"card", "said"} {
		var box page.Rect
		if err := json.Unmarshal([]byte(v.eval(id+`.getBoundingClientRect().toJSON()`)), &box); err != nil {
			t.Fatal(err)
		}
		for x := int(box.X) + 2; x < int(box.X+box.Width)-2; x++ {
			if grey := color.GrayModel.Convert(picture.At(x, int(box.Center().Y))).(color.Gray); grey.Y < 30 || grey.Y > 100 {
				t.Fatalf("#%s is not painted over at x=%d", id, x)
			}
		}
	}

	v.do(filling(v.named("Card"), "1111"))
	v.named(`"Card" value:"1111-"`)
}
