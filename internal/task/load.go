package task

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Load reads the tasks in files, folders and globs; p may be nil. If a file is
// invalid the error is Problems, and the valid tasks are returned too. A path
// that holds no task file is a plain error.
func Load(paths []string, p *Project) ([]*Task, error) {
	names, err := taskFiles(paths, p)
	if err != nil {
		return nil, err
	}
	var c collection
	for _, name := range names {
		if data, err := ReadText(name, maxFileSize); err != nil {
			c.problems = append(c.problems, fileProblem(name, err))
		} else {
			c.add(name, data, p)
		}
	}
	return c.tasks, c.problems.err()
}

func fileProblem(name string, err error) Problem {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return Problem{File: name, Message: err.Error()}
}

// taskFiles lists the files that the paths name, in their order and each once.
func taskFiles(paths []string, p *Project) (names []string, err error) {
	seen := map[string]bool{}
	if p != nil && p.File != "" {
		seen[identity(p.File)] = true
	}
	for _, path := range paths {
		matches, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: no task files (*.yaml or *.yml) there", path)
		}
		for _, name := range matches {
			if id := identity(name); !seen[id] && !slices.Contains(projectFiles, filepath.Base(name)) {
				seen[id] = true
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no task files in %q; the project file is not one", paths)
	}
	return names, nil
}

// identity is the same for all names of one file.
func identity(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

// filesAt takes a path as a glob only when nothing has that very name.
func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return filesUnder(path)
	case err == nil:
		return []string{path}, nil
	case strings.ContainsAny(path, "*?[{"):
		return filesMatching(path)
	}
	return nil, errors.New(fileProblem(path, err).String())
}

func filesUnder(dir string) (names []string, err error) {
	// With a separator at its end, a link to a folder is followed.
	root := filepath.Clean(dir) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch skip := name != root && passedOver(filepath.Base(name)); {
		case skip && entry.IsDir():
			return fs.SkipDir
		case err == nil && !skip && !entry.IsDir() && isYAML(name):
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func filesMatching(glob string) (names []string, err error) {
	matches, err := doublestar.FilepathGlob(glob, doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", glob, err)
	}
	slices.Sort(matches)
	spelled := strings.Split(filepath.ToSlash(glob), "/")
	for _, match := range matches {
		if slices.ContainsFunc(strings.Split(filepath.ToSlash(match), "/"), func(part string) bool {
			return part != "." && passedOver(part) && !slices.Contains(spelled, part)
		}) {
			continue
		}
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			under, err := filesUnder(match)
			if err != nil {
				return nil, err
			}
			names = append(names, under...)
		} else if isYAML(match) || filepath.Ext(glob) != "" {
			names = append(names, match)
		}
	}
	return names, nil
}

// passedOver reports whether a search leaves a file or folder of this name alone.
func passedOver(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "errand-runs" || name == "errand-replays"
}

func isYAML(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}
