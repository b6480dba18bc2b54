package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"errand/internal/task"
)

func schemaCommand(env *Env) *cobra.Command {
	var project bool
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of task files, for editors",
		Example: "  errand schema > task.schema.json",
		Args:    flagsOnly(""),
		RunE: func(*cobra.Command, []string) error {
			generate := task.Schema
			if project {
				generate = task.ProjectSchema
			}
			schema, err := generate()
			if err == nil {
				env.print("%s", bytes.TrimSpace(schema))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&project, "project", false, "print the schema of errand.yaml instead")
	return cmd
}
