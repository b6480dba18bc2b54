package gemini

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // the browser's screenshots
	"image/png"

	"google.golang.org/genai"

	"errand/internal/llm"
	"errand/internal/page"
)

// Taking a picture out changes the prompt's prefix and loses the cache. So the album
// fills to its limits, and then drops to the few turns that Google's own agent keeps.
const (
	mostPictures = 24
	mostBytes    = 12 << 20 // 16 MB in base64, of the 20 MB that a request may have
	keptTurns    = 3
)

// album is the turns of the history whose function responses still hold pictures.
type album [][]*genai.FunctionResponse

// add puts the screenshot in each response of a new turn, as Gemini requires.
func (a *album) add(turn []*genai.FunctionResponse, screenshot *page.Image) error {
	full, err := asPNG(screenshot)
	if err != nil {
		return err
	}
	repeat := full
	if len(turn)*len(full) > mostBytes { // a long batch on a page of photographs
		small, err := llm.ImageLimit{Side: 256}.Fit(screenshot)
		if err != nil {
			return err
		}
		if repeat, err = asPNG(small); err != nil {
			return err
		}
	}
	for i, response := range turn {
		data := repeat
		if i == len(turn)-1 {
			data = full
		}
		response.Parts = []*genai.FunctionResponsePart{genai.NewFunctionResponsePartFromBytes(data, "image/png")}
	}
	*a = append(*a, turn)
	if a.overfull() {
		for len(*a) > keptTurns || len(*a) > 1 && a.overfull() {
			for _, response := range (*a)[0] {
				response.Parts = nil
			}
			*a = (*a)[1:]
		}
	}
	return nil
}

func (a *album) overfull() bool {
	var pictures, size int
	for _, turn := range *a {
		for _, response := range turn {
			pictures++
			size += len(response.Parts[0].InlineData.Data)
		}
	}
	return pictures > mostPictures || size > mostBytes
}

// asPNG converts a screenshot, because Gemini refuses a function response of the
// computer-use tool that holds no PNG.
func asPNG(screenshot *page.Image) ([]byte, error) {
	if screenshot.MediaType == "image/png" {
		return screenshot.Data, nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(screenshot.Data))
	if err != nil {
		return nil, fmt.Errorf("converting a screenshot: %w", err)
	}
	// The encoder is several times faster on RGBA than on a JPEG's colour model.
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Bounds(), decoded, decoded.Bounds().Min, draw.Src)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, rgba)
	return out.Bytes(), err
}
