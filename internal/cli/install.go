package cli

import (
	"github.com/spf13/cobra"

	"errand/internal/cdp"
)

func installCommand(env *Env) *cobra.Command {
	var withDeps, force bool
	cmd := &cobra.Command{
		Use:   "install-browsers",
		Short: "Get a browser, if there is none",
		Long: `Get a browser, if there is none: Debian's chromium-headless-shell when run as root
where apt has it, and otherwise Chrome for Testing, into your cache folder.`,
		Args: flagsOnly(""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := cdp.Find("", false, env.getenv)
			if err != nil || force || withDeps {
				path, err = cdp.Install(cmd.Context(), cdp.InstallOptions{WithDeps: withDeps, Out: env.Stderr, Getenv: env.getenv})
			}
			if err != nil {
				return err
			}
			env.print("Browser: %s", path)
			return nil
		},
	}
	cmd.Flags().BoolVar(&withDeps, "with-deps", false, "also install the system libraries that the browser needs")
	cmd.Flags().BoolVar(&force, "force", false, "install one even if another is found")
	return cmd
}
