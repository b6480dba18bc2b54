package judge

import (
	"fmt"
	"slices"

	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/page"
)

const mostScreenshots = 6

type shot struct{ path, caption string }

// keyShots picks the first picture, the last, and others evenly between them. Files
// are named by their content, so a page that did not change is counted once.
func keyShots(run *artifact.Run) []shot {
	var shots []shot
	for _, s := range run.Steps {
		shots = append(shots, shot{s.Screenshot, fmt.Sprintf("Screenshot before step %d:", s.Index+1)})
	}
	shots = slices.DeleteFunc(shots, func(s shot) bool { return s.path == "" })
	shots = slices.CompactFunc(shots, func(a, b shot) bool { return a.path == b.path })
	if final := run.FinalScreenshot; final != "" {
		if n := len(shots); n > 0 && shots[n-1].path == final {
			shots = shots[:n-1]
		}
		shots = append(shots, shot{final, "Screenshot of the final page:"})
	}
	if len(shots) <= mostScreenshots {
		return shots
	}
	picked := make([]shot, mostScreenshots)
	for i := range picked {
		picked[i] = shots[i*(len(shots)-1)/(mostScreenshots-1)]
	}
	return picked
}

func (c Case) screenshots() ([]llm.Part, error) {
	var parts []llm.Part
	for _, s := range keyShots(c.Run) {
		picture, err := c.picture(s.path)
		if err != nil {
			return nil, fmt.Errorf("screenshot %s: %w", s.path, err)
		}
		parts = append(parts, llm.Part{Text: s.caption, Image: picture})
	}
	return parts, nil
}

// picture loads a screenshot at a size that every vendor takes.
func (c Case) picture(path string) (*page.Image, error) {
	data, err := c.Read(path)
	if err != nil {
		return nil, err
	}
	img, err := llm.ReadImage(data)
	if err != nil {
		return nil, err
	}
	return llm.ImageLimit{Side: 1568}.Fit(img)
}
