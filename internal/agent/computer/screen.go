package computer

import (
	"math"

	"errand/internal/llm"
	"errand/internal/page"
)

// Screen is a viewport as a model sees it.
type Screen struct {
	Width, Height int // of the screenshots that the model gets
	viewport      page.Viewport
}

// NewScreen returns the screen that shows a viewport within a limit.
func NewScreen(v page.Viewport, l llm.ImageLimit) Screen {
	width, height := l.Size(v.Width, v.Height)
	return Screen{width, height, v}
}

// Show returns a screenshot of the whole viewport at the screen's size.
func (s Screen) Show(img *page.Image) (*page.Image, error) { return llm.Resize(img, s.Width, s.Height) }

// ToPage maps the model's coordinates to the page's.
func (s Screen) ToPage(x, y float64) page.Point {
	return page.Point{
		X: x * float64(s.viewport.Width) / float64(s.Width),
		Y: y * float64(s.viewport.Height) / float64(s.Height),
	}
}

// FromPage maps the page's coordinates to the model's.
func (s Screen) FromPage(p page.Point) (x, y int) {
	return int(math.Round(p.X * float64(s.Width) / float64(s.viewport.Width))),
		int(math.Round(p.Y * float64(s.Height) / float64(s.viewport.Height)))
}
