package llm

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	_ "image/png" // screenshots are JPEG or PNG

	"golang.org/x/image/draw"

	"errand/internal/page"
)

// ReadImage returns an encoded picture with its type and size.
func ReadImage(data []byte) (*page.Image, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return &page.Image{Data: data, MediaType: "image/" + format, Width: size.Width, Height: size.Height}, nil
}

// DataURL encodes a picture as OpenAI's APIs take it.
func DataURL(img *page.Image) string {
	return "data:" + img.MediaType + ";base64," + base64.StdEncoding.EncodeToString(img.Data)
}

// ImageLimit is the largest image that a model takes as it is. A provider shrinks a larger
// one without saying so, and the model's coordinates then miss. Zero fields do not limit.
type ImageLimit struct {
	Side int // the longer side, in pixels
	// Patches is how many squares of Patch pixels may cover the image.
	Patch, Patches int
}

func (l ImageLimit) holds(width, height int) bool {
	if l.Side > 0 && max(width, height) > l.Side {
		return false
	}
	return l.Patch == 0 || ((width+l.Patch-1)/l.Patch)*((height+l.Patch-1)/l.Patch) <= l.Patches
}

// Size returns the largest size of the same shape that is within the limit, and no
// larger than the given one.
func (l ImageLimit) Size(width, height int) (int, int) {
	w, h, long := width, height, max(width, height)
	for side := long - 1; side > 0 && !l.holds(w, h); side-- {
		w, h = max(1, (width*side+long/2)/long), max(1, (height*side+long/2)/long)
	}
	return w, h
}

// Fit returns the image itself if it is within the limit, and otherwise a smaller JPEG.
func (l ImageLimit) Fit(img *page.Image) (*page.Image, error) {
	width, height := l.Size(img.Width, img.Height)
	return Resize(img, width, height)
}

// Resize returns the image itself if it has this size, and otherwise a JPEG that has.
func Resize(img *page.Image, width, height int) (*page.Image, error) {
	if img.Width == width && img.Height == height {
		return img, nil
	}
	from, _, err := image.Decode(bytes.NewReader(img.Data))
	if err != nil {
		return nil, fmt.Errorf("scaling a screenshot: %w", err)
	}
	to := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.CatmullRom.Scale(to, to.Bounds(), from, from.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	if err := jpeg.Encode(&out, to, &jpeg.Options{Quality: 90}); err != nil {
		return nil, fmt.Errorf("scaling a screenshot: %w", err)
	}
	return &page.Image{Data: out.Bytes(), MediaType: "image/jpeg", Width: width, Height: height}, nil
}
