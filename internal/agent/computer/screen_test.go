package computer_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/agent/computer"
	"errand/internal/llm"
	"errand/internal/page"
)

func TestScreensFitAndMapBack(t *testing.T) {
	limit := llm.ImageLimit{Side: 1568, Patch: 28, Patches: 1568}
	if s := computer.NewScreen(page.Viewport{Width: 1280, Height: 800}, limit); s.Width != 1280 || s.Height != 800 {
		t.Errorf("a viewport within the limit became %dx%d", s.Width, s.Height)
	}
	rapid.Check(t, func(t *rapid.T) {
		v := page.Viewport{Width: rapid.IntRange(200, 8000).Draw(t, "width"), Height: rapid.IntRange(200, 8000).Draw(t, "height")}
		s := computer.NewScreen(v, limit)
		if max(s.Width, s.Height) > 1568 || math.Ceil(float64(s.Width)/28)*math.Ceil(float64(s.Height)/28) > 1568 {
			t.Fatalf("%dx%d is too large", s.Width, s.Height)
		}
		p := s.ToPage(float64(s.Width-1), float64(s.Height-1))
		if x, y := s.FromPage(p); x != s.Width-1 || y != s.Height-1 || p.X >= float64(v.Width) || p.X < float64(v.Width)-8 {
			t.Fatalf("the last pixel is at %v, and comes back as (%d, %d)", p, x, y)
		}
	})
}
