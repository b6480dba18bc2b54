package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/starter"
	"errand/internal/task"
)

func initCommand(env *Env) *cobra.Command {
	var (
		machine machineFlags
		options starter.Options
		yes     bool
	)
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write starter tasks for a site, a project file and a CI workflow",
		Example: "  errand init --url https://shop.example.com",
		Args:    flagsOnly("--url"),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if _, _, interactive := env.terminal(env.Stdin); interactive && options.URL == "" && !yes {
				fmt.Fprint(env.Stderr, "The site's address (Enter for an example): ")
				line, _ := bufio.NewReader(env.Stdin).ReadString('\n') // No answer means the example.
				options.URL = strings.TrimSpace(line)
			}
			if options.URL != "" {
				if pattern.Origin(options.URL) == "" {
					return fmt.Errorf("--url %q must be an http or https URL", options.URL)
				}
				w := &workshop{env: env, flags: machine, project: new(task.Project)}
				defer w.close()
				options.Page, err = w.look(cmd.Context(), options.URL, page.Viewport{}, page.Sight{Text: true, Whole: true})
				if cmd.Context().Err() != nil {
					return err
				} else if err != nil {
					env.say("The site could not be looked at, so the task is only an example: %v", err)
				}
			}
			written, err := starter.Write(options)
			if err != nil {
				return err
			}
			for _, path := range written {
				env.print("wrote %s", path)
			}
			env.say("\nNext: `errand validate --live tasks` checks the tasks with no model, and `errand run tasks` runs an agent.")
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.URL, "url", "", "the site's `URL`")
	flags.StringVar(&options.Dir, "dir", ".", "the project's `DIR`")
	flags.BoolVar(&options.Force, "force", false, "overwrite files that exist")
	flags.BoolVarP(&yes, "yes", "y", false, "ask nothing")
	machine.registerBrowser(flags)
	return cmd
}
