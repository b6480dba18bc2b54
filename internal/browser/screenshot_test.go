package browser_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"sync"
	"testing"
	"time"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/secret"
)

func decodeJPEG(t testing.TB, data []byte) image.Image {
	t.Helper()
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// patch returns the box around the pixels of one colour, as 0xRRGGBB.
func patch(picture image.Image, rgb int) (box image.Rectangle) {
	near := func(got uint32, shift int) bool { d := int(got>>8) - rgb>>shift&0xff; return d > -24 && d < 24 }
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); near(r, 16) && near(g, 8) && near(b, 0) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func middle(box image.Rectangle) page.Target {
	return page.At(float64(box.Min.X+box.Max.X)/2, float64(box.Min.Y+box.Max.Y)/2)
}

func (v visit) picture() image.Image {
	v.t.Helper()
	obs, err := v.Observe(v.t.Context(), page.Sight{Pixels: true})
	if err != nil {
		v.t.Fatal(err)
	}
	return decodeJPEG(v.t, obs.Screenshot.Data)
}

func TestCoordinatesOfAPictureLand(t *testing.T) {
	t.Parallel()
	const target = `<body style="height:3000px"><div onclick="this.id = 'hit'" style="position:absolute;left:300px;top:900px;width:30px;height:30px;background:red"></div>`
	const meta = `<meta name=viewport content="width=device-width">`
	for name, c := range map[string]struct {
		viewport page.Viewport
		html     string
	}{
		"scale 2":            {page.Viewport{Width: 640, Height: 600, Scale: 2}, target},
		"phone":              {page.Viewport{Width: 390, Height: 664, Scale: 3, Mobile: true}, meta + target},
		"phone, a wide page": {page.Viewport{Width: 390, Height: 664, Scale: 2, Mobile: true}, target},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := startVisit(t, browser.Options{Viewport: c.viewport, Pixels: true}, routes{"/": c.html})
			v.do(page.Action{Kind: page.Scroll, DY: 340})
			picture := v.picture()
			if size := picture.Bounds().Size(); size != image.Pt(c.viewport.Width, c.viewport.Height) {
				t.Errorf("the picture is %v", size)
			}
			aimed := middle(patch(picture, 0xff0000))
			if at := *v.do(page.Action{Kind: page.Click, Target: aimed}).Point; int(at.X+.1) != int(aimed.Point.X) {
				t.Errorf("aimed at %v, and acted at %v", aimed.Point, at)
			}
			v.expect(`[!!window.hit, scrollY > 0, devicePixelRatio > 1]`, `[true,true,true]`)
		})
	}
}

func TestZoomEnlargesARegion(t *testing.T) {
	t.Parallel()
	v := visitPage(t, `<div style="position:absolute;left:200px;top:100px;width:80px;height:50px;background:red"></div>`)
	out := v.do(page.Action{Kind: page.Screenshot, Region: &page.Rect{X: 160, Y: 100, Width: 320, Height: 200}})
	box := patch(decodeJPEG(t, out.Image.Data), 0xff0000)
	if want := image.Rect(160, 0, 480, 200); out.Image.Width != 1280 || !box.In(want.Inset(-8)) || !want.Inset(8).In(box) {
		t.Errorf("the box is at %v in a picture %d wide", box, out.Image.Width)
	}
	v.fails(page.Action{Kind: page.Screenshot, Region: &page.Rect{X: 2000, Width: 10, Height: 10}}, page.Invalid)
}

func TestPixelAgentsSeeAndPickFromASelect(t *testing.T) {
	t.Parallel()
	const highlight = 0x1967d2
	pages := routes{"/": `<dialog id=modal><select id=size><option>Small<option disabled>Medium<optgroup label=Big><option>Large<option>Extra large</select></dialog>
		<script>modal.showModal(); size.blur(); let seen = []; for (const type of ["input", "change", "click"]) addEventListener(type, e => seen.push(type + " " + e.target.id))</script>`}
	small := page.Viewport{Width: 400, Height: 400}
	v := startVisit(t, browser.Options{Pixels: true, Viewport: small}, pages)
	closed, _ := v.Screenshot(t.Context())
	if plain, _ := startVisit(t, browser.Options{Viewport: small}, pages).Screenshot(t.Context()); !bytes.Equal(closed.Data, plain.Data) {
		t.Error("the closed control looks different")
	}
	v.do(clickOn("#size"))
	first := patch(v.picture(), highlight)
	if first.Dy() < 15 {
		t.Fatalf("no list is in the picture: %v", first)
	}
	row := func(n int) page.Action {
		return page.Action{Kind: page.Click, Target: middle(first.Add(image.Pt(0, 22*n)))}
	}
	v.do(row(1))
	v.expect(`size.value`, `"Small"`)
	v.do(row(3))
	v.expect(`[size.value, document.activeElement.id, ...seen]`, `["Large","size","click size","input size","change size"]`)
	if !patch(v.picture(), highlight).Empty() {
		t.Error("the list is still open")
	}
	v.do(clickOn("#size"))
	v.do(typing("extra l\n"))
	v.expect(`size.value`, `"Extra large"`)
	v.do(pressing("alt+Down Home Escape"))
	v.expect(`[size.value, modal.open]`, `["Extra large",true]`)
}

// film collects a recording.
type film struct {
	mu     sync.Mutex
	frames [][]byte
	times  []time.Time
}

func (f *film) add(frame []byte, at time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.frames, f.times = append(f.frames, frame), append(f.times, at)
}

func (f *film) endsWith(t testing.TB, rgb int) func() bool {
	return func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return len(f.frames) > 0 && !patch(decodeJPEG(t, f.frames[len(f.frames)-1]), rgb).Empty()
	}
}

func TestRecordingFollowsTheActiveTab(t *testing.T) {
	t.Parallel()
	var recording film
	v := startVisit(t, browser.Options{OnFrame: recording.add, Viewport: page.Viewport{Width: 320, Height: 200}}, routes{
		"/":      `<body style=background:red><a href=/popup target=_blank>Open</a>`,
		"/popup": `<body style=background:blue><button id=paint onclick="document.body.style.background = 'lime'">Paint</button>`,
	})
	eventually(t, "the first tab is recorded", recording.endsWith(t, 0xff0000))
	v.do(clickOn("a"))
	eventually(t, "the popup is recorded", recording.endsWith(t, 0x0000ff))
	v.do(clickOn("#paint"))
	eventually(t, "its last state is recorded", recording.endsWith(t, 0x00ff00))
	v.do(page.Action{Kind: page.CloseTab})
	eventually(t, "the first tab is recorded again", recording.endsWith(t, 0xff0000))
}

func TestRecordingWithSecretsHoldsOnlyMaskedPictures(t *testing.T) {
	t.Parallel()
	var recording film
	secrets := secret.New([]secret.Value{{Name: "PIN", Value: "hunter-42"}})
	v := startVisit(t, browser.Options{OnFrame: recording.add, Secrets: secrets, Viewport: page.Viewport{Width: 600, Height: 200}},
		routes{"/": `<body style=background:blue><p style="font:bold 80px sans-serif;color:red">hunter-42`})
	v.picture()
	eventually(t, "the screenshot is recorded", recording.endsWith(t, 0x0000ff))
	v.Close()
	if len(recording.frames) != 1 || recording.endsWith(t, 0xff0000)() {
		t.Errorf("%d frames, or the secret shows in the last", len(recording.frames))
	}
}
