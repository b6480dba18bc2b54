package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/internal/cli"
	"errand/internal/task"
	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	inline      = regexp.MustCompile("`([^`]+)`")
	command     = regexp.MustCompile(`(?m)(?:^|&& )(?:\$ )?(?:\w+=\S+ )*(?:bin/)?errand ([^#>|&\n]*)`)
	argument    = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	standIn     = regexp.MustCompile(`^[A-Z]+(\.\.\.)?$`)
	fileName    = regexp.MustCompile(`^# (errand\.yaml|tasks/\S+\.yaml)\n`)
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func eachPage(t *testing.T, check func(t *testing.T, page, text string)) {
	t.Parallel()
	pages := slices.Concat([]string{"../../README.md"}, must.Get(filepath.Glob("../../docs/*.md")), must.Get(filepath.Glob("../../examples/*/README.md")))
	for _, page := range pages {
		t.Run(strings.TrimPrefix(page, "../../"), func(t *testing.T) { check(t, page, string(must.Get(os.ReadFile(page)))) })
	}
}

// docsProject has what the manual's commands take for granted.
func docsProject(t *testing.T) *errandtest.Project {
	p := errandtest.New(t)
	p.Write("errand.yaml", "baseUrl: http://localhost:3000")
	p.Write("tasks/bell.yaml", bellTask("bell", ""))
	p.Write("errand-baseline.json", `{"manifestVersion": "errand-1", "cells": []}`)
	return p
}

func TestDocsLinksLeadToFilesAndHeadings(t *testing.T) {
	eachPage(t, func(t *testing.T, page, text string) {
		for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if found[2] != "" && !slices.Contains(anchors(target), found[2]) {
				t.Errorf("%s has no heading for #%s", target, found[2])
			}
		}
	})
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(string(must.Get(os.ReadFile(page))), ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

// commandsIn returns the arguments of each errand command in shell blocks and in prose.
func commandsIn(text string) (commands [][]string) {
	var script strings.Builder
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if block[1] == "sh" {
			script.WriteString(strings.ReplaceAll(block[2], "\\\n", " "))
		}
	}
	for _, span := range inline.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		fmt.Fprintln(&script, strings.ReplaceAll(span[1], "\n", " "))
	}
	for _, found := range command.FindAllStringSubmatch(script.String(), -1) {
		if args := argument.FindAllString(found[1], -1); len(args) > 0 && !standIn.MatchString(args[0]) {
			commands = append(commands, args)
		}
	}
	return commands
}

// A command that runs a matrix is planned, which checks its agents, tags and files. Any
// other would need a key, a server or a site, so --help checks its flags and their values.
func TestDocsCommandsAreAccepted(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, args := range commandsIn(text) {
			matrix := args[0] == "demo" && !slices.Contains(args, "--serve") || args[0] == "run" && len(args) > 1 && strings.HasPrefix(args[1], "tasks")
			if matrix && !slices.ContainsFunc(args, standIn.MatchString) {
				docsProject(t).Run(0, append(args, "--dry-run")...)
				continue
			}
			var output strings.Builder
			if cli.Run(t.Context(), &cli.Env{Args: append(args, "--help"), Stdout: &output, Stderr: &output}) != 0 {
				t.Errorf("errand %s: %s", strings.Join(args, " "), &output)
			}
		}
	})
}

// A YAML block is a whole file that starts with its name, or a part of a CI workflow.
func TestDocsFilesAreValid(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			if block[1] != "yaml" || strings.Contains(block[2], "- uses: ") {
				continue
			}
			name := fileName.FindStringSubmatch(block[2])
			if name == nil {
				t.Errorf("this block does not start with its file's name:\n%s", block[2])
				continue
			}
			p := docsProject(t)
			p.Write(name[1], block[2])
			// Only a plan resolves selectors, those of the file's own agents included.
			args := []string{"run", "tasks", "--base-url", "http://localhost:3000", "--dry-run"}
			project, err := task.LoadProject(p.Path("errand.yaml"))
			must.OK(t, err)
			for agent := range project.Agents {
				args = append(args, "--models", agent)
			}
			p.Run(0, args...)
		}
	})
}
