package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"errand/internal/browser"
	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/snapshot"
	"errand/internal/task"
)

func lookCommand(env *Env) *cobra.Command {
	var (
		machine  machineFlags
		viewport page.Viewport
		picture  string
	)
	cmd := &cobra.Command{
		Use:     "look URL",
		Short:   "Print the text snapshot that agents get of a page",
		Example: "  errand look https://shop.example.com --screenshot ids.jpg",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one page, as in `errand look https://shop.example.com`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := env.workshop(machine)
			if err != nil {
				return err
			}
			defer w.close()
			url := args[0]
			// A path means what it does in a task.
			if bound, err := (&task.Task{EntryURL: url}).Bind(task.Binding{Today: time.Now(), BaseURL: w.project.BaseURL}); err == nil && bound.EntryURL != url {
				url = bound.EntryURL
				if err := w.startSite(cmd.Context()); err != nil {
					return err
				}
			}
			seen, err := w.look(cmd.Context(), url, viewport, page.Sight{Text: true, Pixels: picture != ""})
			if err != nil {
				return err
			}
			env.print("%s", strings.TrimRight(seen.Text, "\n"))
			for _, note := range seen.Notes {
				env.say("Note: %s", note.Message)
			}
			if picture == "" {
				return nil
			}
			marked, err := snapshot.Annotate(seen.Screenshot, seen.View)
			if err != nil {
				return err
			}
			return savePicture(picture, marked)
		},
	}
	cmd.Flags().StringVar(&picture, "screenshot", "", "also save a picture with the ids drawn on it to this `FILE` (.png or .jpg)")
	cmd.Flags().Var(viewportFlag(&viewport), "viewport", "the page's size (default 1280x800)")
	machine.register(cmd.Flags())
	return cmd
}

// look opens a page as a run would, and observes it once it has settled.
func (w *workshop) look(ctx context.Context, url string, viewport page.Viewport, sight page.Sight) (*page.Observation, error) {
	if pattern.Origin(url) == "" {
		return nil, fmt.Errorf("%q is not an http or https URL", url)
	}
	pool, err := w.startBrowser(ctx)
	if err != nil {
		return nil, err
	}
	session, err := pool.Open(ctx, browser.Options{EntryURL: url, Viewport: viewport})
	if err != nil {
		return nil, err
	}
	w.own(session)
	if err := session.Enter(ctx); err != nil {
		return nil, err
	}
	return session.Observe(ctx, sight)
}

// savePicture writes a picture in the format that its file's name promises.
func savePicture(path string, picture *page.Image) error {
	decoded, _, err := image.Decode(bytes.NewReader(picture.Data))
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if strings.EqualFold(filepath.Ext(path), ".png") {
		err = png.Encode(&encoded, decoded)
	} else {
		err = jpeg.Encode(&encoded, decoded, &jpeg.Options{Quality: 90})
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
