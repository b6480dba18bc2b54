package report

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

// writeReport writes a folder's report into it, and returns its path and content.
func writeReport(t *testing.T, f *artifact.Folder, opts HTMLOptions, limit int) (string, []byte) {
	t.Helper()
	if f.Dir == "" {
		f.Dir = t.TempDir()
	}
	path := filepath.Join(f.Dir, artifact.ReportFile)
	must.OK(t, writeHTML(f, path, opts, limit))
	page := must.Get(os.ReadFile(path))
	return path, page
}

func embeddedPictures(t *testing.T, page []byte) (all [][]byte) {
	t.Helper()
	for _, m := range regexp.MustCompile(`data:image/\w+;base64,([^<]+)`).FindAllSubmatch(page, -1) {
		data := must.Get(base64.StdEncoding.DecodeString(string(m[1])))
		all = append(all, data)
	}
	return all
}

func widthOf(t *testing.T, data []byte) int {
	t.Helper()
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	must.OK(t, err)
	return config.Width
}

func TestPicturesGiveWayToTheSizeLimit(t *testing.T) {
	t.Parallel()
	const stills, frames = 4, 3 // distinct ones, of 18
	f := illustrate(t, runtest.Folder(runtest.Times(3, runtest.New("buy", "a").Clicks("A", "B", "C").Pass())), 1280)
	original := screenshot(t, 0, 1280)
	each := embeddedSize(picture{data: original})

	path, whole := writeReport(t, f, HTMLOptions{}, singleFileLimit)
	if got := embeddedPictures(t, whole); len(got) != stills+frames || !bytes.Equal(got[0], original) {
		t.Fatalf("with room to spare, want each of %d pictures once and unchanged, got %d", stills+frames, len(got))
	}

	limit := len(whole) - 3*each/2
	_, page := writeReport(t, f, HTMLOptions{}, limit)
	if got := embeddedPictures(t, page); len(page) > limit || len(got) != stills+1 || !bytes.Equal(got[0], original) {
		t.Errorf("frames go first: got %d pictures in %d bytes of %d", len(got), len(page), limit)
	}

	limit = len(whole) - (frames+2)*each
	_, page = writeReport(t, f, HTMLOptions{}, limit)
	if got := embeddedPictures(t, page); len(page) > limit || len(got) < stills || widthOf(t, got[0]) >= 1280 {
		t.Errorf("then screenshots shrink: got %d pictures in %d bytes of %d", len(got), len(page), limit)
	}

	_, page = writeReport(t, f, HTMLOptions{}, len(whole)-(frames+stills)*each)
	beside, _ := filepath.Glob(filepath.Join(artifact.ReportMediaDir(path), "*"))
	if len(embeddedPictures(t, page)) > 0 || len(beside) == 0 || slices.ContainsFunc(beside, func(name string) bool { return filepath.Ext(name) != ".js" }) {
		t.Errorf("then it splits, and links to the pictures where they are: got %q", beside)
	}

	writeReport(t, f, HTMLOptions{}, singleFileLimit)
	if _, err := os.Stat(artifact.ReportMediaDir(path)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder of an earlier report stays: %v", err)
	}
}

func TestImageOptions(t *testing.T) {
	t.Parallel()
	f := illustrate(t, runtest.Folder(runtest.Times(1, runtest.New("buy", "a").Clicks("A").Pass())), 640)
	_, page := writeReport(t, f, HTMLOptions{MaxImageWidth: 200}, singleFileLimit)
	if width := widthOf(t, embeddedPictures(t, page)[0]); width != 200 {
		t.Errorf("the width is %d", width)
	}
	_, page = writeReport(t, f, HTMLOptions{ImageQuality: 10}, singleFileLimit)
	if got := embeddedPictures(t, page)[0]; widthOf(t, got) != 640 || len(got) >= len(screenshot(t, 0, 640)) {
		t.Errorf("a low quality gives %d bytes", len(got))
	}
	if err := HTML(f, filepath.Join(f.Dir, "bad.html"), HTMLOptions{ImageQuality: 101}); err == nil {
		t.Error("a quality of 101 is taken")
	}
}

func TestNothingOutsideTheFolderIsUsed(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	outside := filepath.Join(root, "private.jpg")
	writeFile(t, outside, screenshot(t, 1, 64))
	writeFile(t, filepath.Join(root, "runs", "notes.jpg"), []byte("not a picture"))
	paths := []string{"../private.jpg", outside, "file://" + filepath.ToSlash(outside), "https://example.test/a.jpg", "gone.jpg"}
	if os.Symlink(outside, filepath.Join(root, "runs", "link.jpg")) == nil {
		paths = append(paths, "link.jpg")
	}
	b := runtest.New("buy", "a")
	for _, path := range paths {
		b.Clicks("A").Step(func(s *artifact.Step) { s.Screenshot = path })
	}
	f := runtest.Folder([]*artifact.Run{b.Pass()})
	f.Dir = filepath.Join(root, "runs")

	for _, out := range []string{f.Dir, filepath.Join(root, "elsewhere")} {
		path := filepath.Join(out, "report.html")
		must.OK(t, writeHTML(f, path, HTMLOptions{}, 0))
		files, _ := filepath.Glob(filepath.Join(artifact.ReportMediaDir(path), "*"))
		for _, file := range files {
			if data, err := os.ReadFile(file); err != nil || filepath.Ext(file) != ".js" || bytes.Contains(data, []byte(`"pictures"`)) {
				t.Errorf("%s holds or names a picture (%v)", file, err)
			}
		}
	}
	f.Runs[0].FinalScreenshot = "notes.jpg"
	if _, page := writeReport(t, f, HTMLOptions{}, singleFileLimit); len(embeddedPictures(t, page)) > 0 {
		t.Error("a file from outside, or one that is no picture, is embedded")
	}
}

func TestVideo(t *testing.T) {
	t.Parallel()
	ffprobe, err := exec.LookPath("ffprobe")
	if err != nil {
		t.Skip("ffmpeg is not installed")
	}
	f := illustrate(t, runtest.Folder([]*artifact.Run{runtest.New("buy", "a").Clicks("A", "B", "C").Pass(), runtest.New("buy", "b").Fail()}), 322)
	f.Runs[1].FinalScreenshot = "gone.jpg"
	paths, err := Video(t.Context(), f, filepath.Join(f.Dir, "videos"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("want one video, got %q and %v", paths, err)
	}
	out, err := exec.Command(ffprobe, "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", paths[0]).Output()
	if length, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64); err != nil || length < 3.5 || length > 4.5 {
		t.Errorf("three steps of a second and the final page last %s s (%v)", out, err)
	}
}

// BenchmarkReport loads a folder and writes its report. Each run has ten steps,
// each with a snapshot, a screenshot and a recorded frame.
func BenchmarkReport(b *testing.B) {
	for _, runs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			f := illustrate(b, largeFolder(runs/4, 4), 160)
			must.OK(b, artifact.WriteJSON(filepath.Join(f.Dir, artifact.ManifestFile), f.Manifest))
			for _, r := range f.Runs {
				writeFile(b, filepath.Join(f.Dir, r.RunID+".json"), must.Get(json.Marshal(r)))
			}
			for b.Loop() {
				loaded, err := artifact.Load(f.Dir)
				if err == nil {
					err = HTML(loaded, filepath.Join(f.Dir, artifact.ReportFile), HTMLOptions{})
				}
				if err != nil || len(loaded.Runs) != runs {
					b.Fatal(err)
				}
			}
		})
	}
}
