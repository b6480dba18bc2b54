package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"errand/internal/artifact"
	"errand/internal/report"
)

// show writes every output of a finished matrix, going on past one that fails.
func (e *Env) show(f matrixFlags, folder *artifact.Folder) error {
	var problems []error
	if f.json {
		problems = append(problems, report.JSON(e.Stdout, folder))
	} else {
		problems = append(problems, e.printMatrix(folder))
	}
	if f.junit != "" {
		problems = append(problems, export(f.junit, folder, report.JUnit))
	}
	problems = append(problems,
		e.stepSummary(func(w io.Writer) error { return report.Markdown(w, folder) }),
		e.writeReport(folder, filepath.Join(folder.Dir, artifact.ReportFile), report.HTMLOptions{}))
	return errors.Join(problems...)
}

func (e *Env) printMatrix(folder *artifact.Folder) error {
	return report.Terminal(e.Stdout, folder, e.terminalOptions())
}

func (e *Env) terminalOptions() report.TerminalOptions {
	width, _, isTerminal := e.terminal(e.Stdout)
	return report.TerminalOptions{Color: isTerminal && e.getenv("NO_COLOR") == "", Width: width}
}

func (e *Env) writeReport(folder *artifact.Folder, path string, options report.HTMLOptions) error {
	if err := report.HTML(folder, path, options); err != nil {
		return err
	}
	e.say("Report: %s", path)
	return nil
}

func export(path string, folder *artifact.Folder, format func(io.Writer, *artifact.Folder) error) error {
	var content bytes.Buffer
	if err := format(&content, folder); err != nil {
		return err
	}
	return folder.WriteOutput(path, content.Bytes())
}

// stepSummary adds Markdown to the page of a GitHub Actions job, when in one.
func (e *Env) stepSummary(write func(io.Writer) error) error {
	path := e.getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
