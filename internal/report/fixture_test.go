package report

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

// shopFolder has one of everything: a broken checkout, a flaky cell, an outage,
// a replay, a gate call, a judge, an unpriced model and history.
func shopFolder() *artifact.Folder {
	const pixels, text, local = "pixel-model", "chat:text-model", "chat:openai/local"
	unpriced := func(r *artifact.Run) { r.Usage = artifact.Usage{InputTokens: 5200, OutputTokens: 310, Unpriced: true} }
	role := func(role artifact.Role) func(*artifact.Run) { return func(r *artifact.Run) { r.Role = role } }
	tagged := func(r *artifact.Run) { r.Tags = []string{"cart"} }
	judged := func(r *artifact.Run) {
		r.Judge = &artifact.Judgement{Pass: true, Reasoning: "The answer names the price.", Usage: artifact.Usage{Cost: money.FromDollars(0.02)}}
		r.Usage.Add(r.Judge.Usage)
	}
	asked := func(s *artifact.Step) {
		s.Text, s.Snapshot = "The order form is filled in, so I will send it.", `[e7] button "Place order"`
		s.Usage = artifact.Usage{InputTokens: 210, CacheReadTokens: 4100, OutputTokens: 64, Cost: money.FromDollars(0.0047)}
		s.Questions = []artifact.Question{{ID: "target", Instructions: "Which control moves the task on?", Choice: "e7", Options: []artifact.Option{
			{ID: "e2", Label: "link Cart", Probability: 0.15}, {ID: "e7", Label: "button Place order", Probability: 0.85},
		}}}
	}
	checkout := func(agent string) *runtest.Builder {
		return runtest.New("checkout", agent).With(tagged).Clicks("Checkout").To("/checkout").Fill("Postcode", "94016").
			Clicks("Place order").Step(asked).Dead().Post("/api/orders", 500).Throw("TypeError: reply.order is undefined")
	}
	add := runtest.Button("Add to cart")
	hidden := add
	hidden.CoveredBy = "the consent banner"
	grid := func(agent string) *runtest.Builder {
		return runtest.New("add-to-cart", agent).With(tagged).Clicks("Accept").Click(add)
	}
	search := func(agent string) *runtest.Builder {
		return runtest.New("search", agent).Fill("Search", "mug").Clicks("Go", "Blue mug")
	}

	f := runtest.Folder(
		runtest.Times(3, checkout(pixels).Cost(0.31).Fail()),
		runtest.Times(3, checkout(text).Cost(0.04).Fail()),
		runtest.Times(1, checkout(text).Cost(0.04).With(role(artifact.Extra)).Fail()),
		runtest.Times(3, checkout(local).With(unpriced).Stop(artifact.MaxSteps)),
		runtest.Times(2, grid(pixels).Cost(0.12).Pass()),
		runtest.Times(1, runtest.New("add-to-cart", pixels).Click(hidden).Refused(page.Covered, "covered").Cost(0.06).Stop(artifact.Stuck)),
		runtest.Times(1, grid(text).With(role(artifact.Replay)).Pass()),
		runtest.Times(1, grid(local).With(unpriced).Pass()),
		runtest.Times(2, runtest.New("add-to-cart", local).Break("the provider answered 503 five times")),
		runtest.Times(3, search(pixels).Cost(0.18).With(judged).With(func(r *artifact.Run) { r.Usage.Uncertain = money.FromDollars(0.1) }).Pass()),
		runtest.Times(3, search(text).Cost(0.0125).Pass()),
		runtest.Times(3, runtest.New("search", local).Fill("Search", "mug").Clicks("Go", "Red mug").With(unpriced).Fail()),
	)
	f.Manifest.Cells[1].Gate = &artifact.Gate{Call: artifact.Regressed, BaselinePasses: 10, BaselineRuns: 10, Runs: 4}
	f.Manifest.Stopped = "the budget of $2.00 ran out"
	f.History = []artifact.Manifest{runtest.Folder(runtest.Times(3, checkout(pixels).Cost(0.28).Pass()), runtest.Times(3, checkout(text).Cost(0.05).Pass())).Manifest}
	f.History[0].GeneratedAtMs -= 3 * 24 * 3600 * 1000
	return f
}

// markup is text that means something to a browser, a terminal, a spreadsheet,
// Markdown, XML or a CI runner.
const markup = "=1+1 </script><img src=x onerror=\"document.title='ran'\"><!-- ]]> \x1b[2J\x00\u202e\r\n::error::x ##[error]y | [a](https://b.test) @someone `"

// markupFolder has markup wherever a user, a page or a model supplies the text.
func markupFolder() *artifact.Folder {
	run := func(agent string) *runtest.Builder {
		return runtest.New("markup", agent).Fill(markup, markup).Clicks(markup).Alert(markup).Throw(markup).Post("/"+markup, 500).
			Step(func(s *artifact.Step) {
				s.Text, s.Snapshot, s.Change, s.SeenURL, s.Notes = markup, markup, markup, "javascript:"+markup, []page.Note{{Message: markup}}
				s.Questions = []artifact.Question{{ID: markup, Instructions: markup, Options: []artifact.Option{{ID: markup, Probability: 1}}}}
			}).
			With(func(r *artifact.Run) { r.Goal, r.Tags, r.Answer, r.Error = markup, []string{markup}, markup, markup })
	}
	failed := run(markup).Fail()
	failed.Assertions[0].Detail = markup
	f := runtest.Folder([]*artifact.Run{failed, run("other").Break(markup)})
	f.Manifest.Stopped, f.Problems = markup, []string{markup}
	return f
}

// largeFolder has a run of ten steps for each task and agent. One in seven fails.
func largeFolder(tasks, agents int) *artifact.Folder {
	var runs []*artifact.Run
	for i := range tasks * agents {
		b := runtest.New(fmt.Sprint("task-", i/agents), fmt.Sprint("chat:model-", i%agents)).Cost(0.0123 * float64(1+i%agents))
		for step := range 10 {
			b.Clicks(fmt.Sprint("Button ", step)).Post("/api/step", 200).Step(func(s *artifact.Step) {
				var snapshot bytes.Buffer
				for line := range 100 {
					fmt.Fprintf(&snapshot, "[e%d] link \"Product %d\"\n", line, (i*131+step*17+line)*7919%100_000)
				}
				s.Snapshot = snapshot.String()
			})
		}
		if i%7 == 0 {
			runs = append(runs, b.Post("/api/orders", 500).Fail())
		} else {
			runs = append(runs, b.Pass())
		}
	}
	return runtest.Folder(runs)
}

// screenshot returns a JPEG of blocks, which is about as hard to compress as a page.
func screenshot(tb testing.TB, seed, width int) []byte {
	tb.Helper()
	img, random := image.NewGray(image.Rect(0, 0, width, width*5/8)), rand.New(rand.NewPCG(uint64(seed), 0))
	for i := 0; i < len(img.Pix); i += 20 {
		copy(img.Pix[i:], bytes.Repeat([]byte{byte(200 + random.IntN(56))}, 20))
	}
	var out bytes.Buffer
	must.OK(tb, jpeg.Encode(&out, img, &jpeg.Options{Quality: 80}))
	return out.Bytes()
}

func writeFile(tb testing.TB, path string, data []byte) {
	tb.Helper()
	must.OK(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(tb, os.WriteFile(path, data, 0o644))
}

// illustrate puts the folder on disk, with a picture for each step and a frame
// after each action. Steps with the same number show the same page.
func illustrate(tb testing.TB, f *artifact.Folder, width int) *artifact.Folder {
	tb.Helper()
	f.Dir = tb.TempDir()
	pictures := map[int][]byte{}
	picture := func(r *artifact.Run, seed int) string {
		if pictures[seed] == nil {
			pictures[seed] = screenshot(tb, seed, width)
		}
		path := fmt.Sprintf("%s/%d.jpg", r.RunID, seed)
		writeFile(tb, filepath.Join(f.Dir, path), pictures[seed])
		return path
	}
	for _, r := range f.Runs {
		r.Steps = append([]artifact.Step(nil), r.Steps...)
		for i, s := range r.Steps {
			r.Steps[i].Screenshot = picture(r, i)
			r.Recording = append(r.Recording, artifact.Frame{AtMs: s.Actions[0].AtMs + 20, Path: picture(r, 100+i)})
		}
		r.FinalScreenshot = picture(r, len(r.Steps))
	}
	return f
}
