package cli

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/demo"
	"errand/internal/task"
)

const demoModels = "solution,keyword,idle"

func demoCommand(env *Env) *cobra.Command {
	var (
		f        matrixFlags
		options  demo.Options
		serve    bool
		tasksDir string
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run agents on the built-in practice sites",
		Long: `Run agents on the built-in practice sites. The default agents need no key.

Some cells fail by design, so the exit code is 0 whenever every cell was measured.`,
		Example: "  errand demo\n  errand demo --models claude-opus-4-8,browser-use --tag basic\n  errand demo --serve --tasks tasks",
		Args:    flagsOnly(""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if tasksDir != "" {
				if err := os.CopyFS(tasksDir, demo.Tasks()); err != nil {
					return err
				}
			}
			site, err := demo.Start(options)
			if err != nil {
				return err
			}
			defer site.Close()
			if serve {
				env.print("%s", site.URL)
				env.say("The practice sites are up. Run tasks on them with --base-url %s; Ctrl-C ends this.", site.URL)
				<-cmd.Context().Done()
				return nil
			}
			return env.runDemo(cmd.Context(), f, site.URL)
		},
	}
	f.register(cmd, demoModels)
	flags := cmd.Flags()
	flags.Int64Var(&options.Seed, "seed", 0, "shuffle the sites' order and values by this `NUMBER`")
	flags.BoolVar(&serve, "serve", false, "only serve the sites, and print their address")
	flags.StringVar(&options.Addr, "listen", "", "serve at this `HOST:PORT` (default: a free loopback port)")
	flags.StringVar(&tasksDir, "tasks", "", "also write the sites' task files to this `DIR`")
	return cmd
}

func (e *Env) runDemo(ctx context.Context, f matrixFlags, siteURL string) error {
	w, err := e.workshop(f.machineFlags)
	if err != nil {
		return err
	}
	defer w.close()
	tasks, err := w.practice(siteURL)
	if err != nil {
		return err
	}
	if len(f.models) == 0 {
		f.models = strings.Split(demoModels, ",")
	}
	f.fillFrom(w.project)
	folder, err := w.runAndShow(ctx, f, tasks)
	if err != nil || folder == nil {
		return err
	}
	if slices.ContainsFunc(folder.Manifest.Cells, func(c artifact.Cell) bool { return c.Verdict == artifact.Unmeasured }) {
		return exit{code: exitUndecided}
	}
	return nil
}

// practice turns the workshop from the project's site to the practice sites, and
// returns their tasks. The project's agents, prices and limits stay.
func (w *workshop) practice(siteURL string) ([]*task.Task, error) {
	w.project.BaseURL, w.project.WebServer = siteURL, nil
	names, err := fs.Glob(demo.Tasks(), "*.yaml")
	if err != nil {
		return nil, err
	}
	var tasks []*task.Task
	for _, name := range names {
		data, err := fs.ReadFile(demo.Tasks(), name)
		if err != nil {
			return nil, err
		}
		parsed, err := task.Parse(name, data, &task.Project{BaseURL: siteURL})
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, parsed...)
	}
	return tasks, nil
}
