package cli

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/report"
	"errand/internal/task"
	"errand/internal/words"
)

func reportCommand(env *Env) *cobra.Command {
	var (
		dir, out string
		options  report.HTMLOptions
		video    bool
	)
	exports := []struct {
		flag, usage, path string
		format            func(io.Writer, *artifact.Folder) error
	}{
		{flag: "json", usage: "also write the runs to this JSON `FILE`", format: report.JSON},
		{flag: "csv", usage: "also write the runs to this CSV `FILE`", format: report.CSV},
		{flag: "markdown", usage: "also write the matrix to this Markdown `FILE`", format: report.Markdown},
		{flag: "junit", usage: "also write the cells to this JUnit `FILE`", format: report.JUnit},
	}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write the report of a run folder, errand's or taskproof's",
		Args:  flagsOnly("--dir"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := env.loadFolder(dir)
			if err != nil {
				return err
			}
			if err := env.printMatrix(folder); err != nil {
				return err
			}
			if err := env.writeReport(folder, cmp.Or(out, filepath.Join(folder.Dir, artifact.ReportFile)), options); err != nil {
				return err
			}
			for _, e := range exports {
				if e.path != "" {
					if err := export(e.path, folder, e.format); err != nil {
						return err
					}
				}
			}
			if !video {
				return nil
			}
			videos := filepath.Join(folder.Dir, artifact.VideoDir)
			paths, err := report.Video(cmd.Context(), folder, videos)
			if err == nil {
				env.say("%s: %s", words.Count(len(paths), "video"), videos)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	dirFlag(cmd, &dir)
	flags.StringVar(&out, "out", "", "the report's `FILE` (default DIR/report.html)")
	flags.Var(countFlag(&options.MaxImageWidth, 10_000), "max-image-width", "scale pictures down to this many pixels")
	flags.Var(countFlag(&options.ImageQuality, 100), "image-quality", "the pictures' JPEG quality, 1 to 100")
	flags.BoolVar(&video, "video", false, "also export each run as DIR/videos/RUN.webm; needs ffmpeg")
	for i := range exports {
		flags.StringVar(&exports[i].path, exports[i].flag, "", exports[i].usage)
	}
	return cmd
}

func dirFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "dir", "", "the run folder, a `DIR` (default "+defaultOut+", or out: in errand.yaml)")
}

// runFolder is the folder that --dir names, or else the one that run writes.
func runFolder(dir string) (string, error) {
	if dir != "" {
		return dir, nil
	}
	project, err := task.LoadProject("")
	if err != nil {
		return "", err
	}
	return cmp.Or(project.Out, defaultOut), nil
}

// loadFolder loads a run folder, and tells what in it cannot be read.
func (e *Env) loadFolder(dir string) (*artifact.Folder, error) {
	dir, err := runFolder(dir)
	if err != nil {
		return nil, err
	}
	folder, err := artifact.Load(dir)
	if err != nil {
		return nil, err
	}
	e.sayProblems(folder.Problems)
	return folder, nil
}

func (e *Env) sayProblems(problems []string) {
	if n := len(problems); n > 0 {
		e.say("%s could not be read; the first: %s", words.Count(n, "file"), problems[0])
	}
}
