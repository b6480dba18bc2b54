package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"errand/internal/artifact"
	"errand/internal/gate"
	"errand/internal/github"
	"errand/internal/report"
)

type diffFlags struct {
	dir, baseline, commentKey string
	markdown, json, comment   bool
}

func diffCommand(env *Env) *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Compare a run folder with the baseline",
		Long: `Compare a run folder with the baseline, errand's or taskproof's.

The exit code is 0 for no regression, 1 for a regression or a new cell below its
threshold, 2 when the diff itself failed, and 3 when a cell is missing or
undecided and none regressed.`,
		Args: flagsOnly("--dir"),
		RunE: func(cmd *cobra.Command, _ []string) error { return env.diff(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	dirFlag(cmd, &f.dir)
	flags.StringVar(&f.baseline, "baseline", defaultBaseline, "the baseline `FILE`; with \"\", every cell is new")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown for a pull request")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.BoolVar(&f.comment, "comment", false, "in GitHub Actions, keep the diff in one comment on the pull request")
	flags.StringVar(&f.commentKey, "comment-key", "", "with --comment, a `NAME` that gives this job a comment of its own")
	return cmd
}

func (e *Env) diff(ctx context.Context, f diffFlags) error {
	if f.markdown && f.json {
		return errors.New("--markdown and --json both print the diff; choose one")
	}
	baseline := new(gate.Baseline)
	folder, err := e.loadFolder(f.dir)
	if err == nil && f.baseline != "" {
		baseline, err = gate.Load(f.baseline)
	}
	if err != nil {
		// An earlier push's comment must not go on saying that all is well.
		return errors.Join(err, e.comment(ctx, f, "## errand: ? no result\n\n"+report.MarkdownText(err.Error())+"\n"))
	}

	d := baseline.Diff(folder)
	var markdown strings.Builder
	if err := report.DiffMarkdown(&markdown, d, folder); err != nil {
		return err
	}
	writeMarkdown := func(w io.Writer) error {
		_, err := io.WriteString(w, markdown.String())
		return err
	}
	switch {
	case f.markdown:
		err = writeMarkdown(e.Stdout)
	case f.json:
		err = report.DiffJSON(e.Stdout, d, folder)
	default:
		err = report.DiffTerminal(e.Stdout, d, folder, e.terminalOptions())
	}
	verdict := []artifact.Cell{{Verdict: d.Verdict}}
	if err = errors.Join(err, e.stepSummary(writeMarkdown), e.comment(ctx, f, markdown.String())); err != nil {
		return exit{cmp.Or(exitCode(verdict), exitBadInput), err}
	}
	return exitFor(verdict)
}

// comment keeps the pull request's comment up to date. Having no pull request, or
// a fork's read-only token, is no reason to fail a build.
func (e *Env) comment(ctx context.Context, f diffFlags, markdown string) error {
	if !f.comment {
		return nil
	}
	err := github.Comment(ctx, e.getenv, f.commentKey, markdown)
	if errors.Is(err, github.ErrNoPullRequest) || errors.Is(err, github.ErrReadOnly) {
		e.say("No comment was written: %v", err)
		return nil
	}
	return err
}
