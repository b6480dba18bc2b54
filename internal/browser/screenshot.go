package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"

	cdppage "github.com/chromedp/cdproto/page"
	"golang.org/x/image/draw"

	"errand/internal/cdp"
	"errand/internal/page"
)

const (
	jpegQuality = 80
	// maxMagnification bounds how much a region is enlarged.
	maxMagnification = 4
)

// Screenshot pictures the active tab as a JPEG the size of the viewport, with
// secrets painted over.
func (s *Session) Screenshot(ctx context.Context) (*page.Image, error) {
	return steadily(ctx, s, func(t *tab) (*page.Image, error) { return s.capture(ctx, t, nil) })
}

// capture pictures the viewport, or a region of it enlarged to fit the viewport.
func (s *Session) capture(ctx context.Context, t *tab, region *page.Rect) (*page.Image, error) {
	area, size := s.screenRect(), image.Pt(s.opts.Viewport.Width, s.opts.Viewport.Height)
	if region != nil {
		shown := pixels(*region, 1).Intersect(image.Rectangle{Max: size})
		if shown.Empty() || region.Width <= 0 || region.Height <= 0 {
			return nil, refuse(page.Invalid, "the region is empty, or outside the screen of %dx%d", size.X, size.Y)
		}
		area = page.Rect{X: float64(shown.Min.X), Y: float64(shown.Min.Y), Width: float64(shown.Dx()), Height: float64(shown.Dy())}
		by := min(float64(size.X)/area.Width, float64(size.Y)/area.Height, maxMagnification)
		size = image.Pt(int(math.Round(area.Width*by)), int(math.Round(area.Height*by)))
	}
	s.camera.Lock()
	defer s.camera.Unlock()
	if t.openDialog() != nil {
		return t.lastPicture(size)
	}
	// A secret that moves while the picture is taken is covered in both places.
	before, err := s.secretsOnScreen(ctx, t)
	if err != nil {
		return nil, err
	}
	data, err := t.shoot(ctx, region != nil)
	if err != nil {
		return nil, err
	}
	after, err := s.secretsOnScreen(ctx, t)
	if err != nil {
		return nil, err
	}
	picture, err := s.develop(data, area, size, append(before, after...))
	if err == nil && region == nil {
		t.picture = picture
		s.recordStill(picture.Data)
	}
	return picture, err
}

// shoot asks the browser for the screen in device pixels. It asks for no clip and
// no scale, since the browser would resize the page to provide them.
func (t *tab) shoot(ctx context.Context, fine bool) ([]byte, error) {
	top, pending := t.top(), t.takeShot()
	switch {
	case fine:
		pending = t.startShot(100)
	case pending == nil:
		pending = t.startShot(jpegQuality)
	}
	// The browser never answers if the document changes under it, so ask again then.
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t.s.locked(func() {
		if t.replaced = cancel; t.tree[0].doc != top.doc {
			cancel(errGone)
		}
	})
	err := t.await(watched, t.conn, pending)
	if _, refused := errors.AsType[*cdp.Error](err); refused {
		return nil, fmt.Errorf("%w (%w)", errGone, err)
	}
	var got cdppage.CaptureScreenshotResult
	if err == nil {
		err = pending.Decode(&got)
	}
	return got.Data, err
}

// shotsRescale reports whether the browser rescales the tab while it takes a
// screenshot. Input, or a second screenshot, would then go astray.
func (s *Session) shotsRescale() bool {
	return s.opts.Viewport.Mobile || cmp.Or(s.opts.Viewport.Scale, 1) != 1
}

func (t *tab) startShot(quality int64) *cdp.Pending {
	return cdp.Send(t.conn, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{
		Format: cdppage.CaptureScreenshotFormatJpeg, Quality: &quality, OptimizeForSpeed: new(true),
	})
}

func (s *Session) secretsOnScreen(ctx context.Context, t *tab) ([]page.Rect, error) {
	if s.opts.Secrets.Empty() {
		return nil, nil
	}
	boxes, err := s.secretBoxes(ctx, t)
	if err != nil {
		return nil, err
	}
	zoom, err := t.zoom(ctx)
	for i, box := range boxes {
		boxes[i] = scaleRect(box, float64(zoom))
	}
	return boxes, err
}

// develop covers the secrets, cuts out the area and brings it to size. The usual
// picture needs none of that, and is not decoded.
func (s *Session) develop(data []byte, area page.Rect, size image.Point, secrets []page.Rect) (*page.Image, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("reading a screenshot: %w", err)
	}
	if len(secrets) == 0 && area == s.screenRect() && size == image.Pt(config.Width, config.Height) {
		return &page.Image{Data: data, MediaType: "image/jpeg", Width: size.X, Height: size.Y}, nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("reading a screenshot: %w", err)
	}
	density := float64(config.Width) / float64(s.opts.Viewport.Width)
	screen := image.NewRGBA(decoded.Bounds())
	draw.Draw(screen, screen.Rect, decoded, image.Point{}, draw.Src)
	for _, box := range secrets {
		draw.Draw(screen, pixels(box, density).Inset(-1), image.NewUniform(color.Gray{Y: 64}), image.Point{}, draw.Src)
	}
	from := pixels(area, density).Intersect(screen.Rect)
	if from == screen.Rect && from.Size() == size {
		return encode(screen)
	}
	scaler := draw.ApproxBiLinear
	if from.Dx() != 2*size.X { // Halving is the one case that the quick scaler gets right.
		scaler = draw.CatmullRom
	}
	sized := image.NewRGBA(image.Rectangle{Max: size})
	scaler.Scale(sized, sized.Rect, screen, from, draw.Src, nil)
	return encode(sized)
}

// lastPicture stands in for a page that a dialog keeps from drawing. The caller
// holds the camera.
func (t *tab) lastPicture(size image.Point) (*page.Image, error) {
	if t.picture != nil {
		return t.picture, nil
	}
	blank := image.NewGray(image.Rectangle{Max: size})
	draw.Draw(blank, blank.Rect, image.White, image.Point{}, draw.Src)
	return encode(blank)
}

func encode(picture image.Image) (*page.Image, error) {
	var data bytes.Buffer
	err := jpeg.Encode(&data, picture, &jpeg.Options{Quality: jpegQuality})
	size := picture.Bounds().Size()
	return &page.Image{Data: data.Bytes(), MediaType: "image/jpeg", Width: size.X, Height: size.Y}, err
}

// pixels returns the whole pixels that a box touches, at so many per unit.
func pixels(box page.Rect, density float64) image.Rectangle {
	box = scaleRect(box, density)
	return image.Rect(int(math.Floor(box.X)), int(math.Floor(box.Y)), int(math.Ceil(box.X+box.Width)), int(math.Ceil(box.Y+box.Height)))
}
