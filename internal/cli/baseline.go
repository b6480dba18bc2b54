package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/gate"
	"errand/internal/report"
	"errand/internal/words"
)

const defaultBaseline = "errand-baseline.json"

func baselineCommand(env *Env) *cobra.Command {
	var (
		dir, to string
		add     bool
	)
	save := &cobra.Command{
		Use:   "save",
		Short: "Save a run folder's results as the baseline",
		Long: `Save a run folder's results as the baseline, a small file to commit.

Only live, measured runs are saved. A cell that was replayed or is undecided keeps
what the file has for it.`,
		Example: "  errand run tasks -k 10\n  errand baseline save",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return env.saveBaseline(dir, to, add) },
	}
	dirFlag(save, &dir)
	save.Flags().StringVar(&to, "to", defaultBaseline, "the baseline `FILE`")
	save.Flags().BoolVar(&add, "add", false, "pool these runs with the file's, where the fingerprint is the same")

	cmd := &cobra.Command{
		Use:   "baseline",
		Short: "Save the results that later runs are compared with",
		Args:  flagsOnly("--dir"),
		RunE:  func(*cobra.Command, []string) error { return errors.New("did you mean `errand baseline save`?") },
	}
	cmd.AddCommand(save)
	return cmd
}

func (e *Env) saveBaseline(dir, to string, add bool) error {
	folder, err := e.loadFolder(dir)
	if err != nil {
		return err
	}
	target, _ := os.Stat(to) // Trouble with it shows on reading or writing.
	if to == "" || target != nil && !target.Mode().IsRegular() {
		return fmt.Errorf("--to %q must name a file, such as %s", to, defaultBaseline)
	}
	if artifact.SameFile(to, filepath.Join(folder.Dir, artifact.ManifestFile)) {
		return fmt.Errorf("--to %s is the run folder's own manifest; name another file", to)
	}
	old, unreadable := gate.Load(to)
	switch {
	case errors.Is(unreadable, fs.ErrNotExist):
		old, unreadable = new(gate.Baseline), nil
	case unreadable != nil && add:
		return unreadable
	case unreadable != nil:
		old = new(gate.Baseline)
	}
	next, notes, err := old.Save(folder, add)
	if err != nil {
		return err
	}
	if err := next.Write(to); err != nil {
		return err
	}
	if unreadable != nil {
		e.say("The file was replaced whole, since it could not be read: %v", unreadable)
	}
	for _, note := range notes {
		e.say("note: %s with %s: %s", report.Plain(note.TaskID), report.Plain(note.Agent), note.Text)
	}
	e.print("Baseline saved to %s: %s.", to, words.Count(next.Len(), "cell"))
	return nil
}
