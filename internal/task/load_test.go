package task

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/testkit/must"
)

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func withID(id string) string { return strings.Replace(minimal, "id: a", "id: "+id, 1) }

func TestLoadFindsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"tasks/a.yaml": withID("a"), "tasks/[b].yml": withID("b"), "tasks/deep/c.yaml": withID("c"), "tasks/errand.yaml": "jobs: 1",
		"tasks/notes.txt": "x", "tasks/.github/ci.yml": "x", "tasks/._a.yaml": "x", "tasks/node_modules/m/x.yaml": "x", ".own/d.yaml": withID("d"),
		"errand-replays/a.claude.yaml": "version: 1",
	} {
		write(t, path, content)
	}
	for paths, want := range map[string]string{
		"tasks": "b a c", ".": "b a c", "tasks/*": "b a c", "**/*.yaml": "a c", "./tasks/*.{yaml,yml}": "b a", "tasks/[b].yml": "b",
		".own": "d", ".own/*": "d", "tasks/a.yaml tasks/errand.yaml ./tasks/deep/../a.yaml tasks": "a b c",
	} {
		tasks, err := Load(strings.Fields(paths), nil)
		if got := strings.Join(ids(tasks), " "); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", paths, got, err, want)
		}
	}
	for _, path := range []string{"missing.yaml", "tasks/*.json", "tasks/errand.yaml", "tasks/[", t.TempDir()} {
		_, err := Load([]string{path}, nil)
		if _, invalid := errors.AsType[Problems](err); err == nil || invalid {
			t.Errorf("%s must be a plain error, not %v", path, err)
		}
	}
}

func TestLoadNamesBothPlacesOfAnID(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "one.yaml", minimal)
	write(t, "two.yaml", "\n"+minimal)
	tasks, err := Load([]string{"."}, nil)
	oneProblem(t, err, `two.yaml:2:5: id: "a" is also the id at one.yaml:1:5`)
	equal(t, len(tasks), 1)
}

func TestLoadRefusesALargeFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "t.yaml")
	write(t, name, minimal+"judge: "+strings.Repeat("x", maxFileSize))
	_, err := Load([]string{name}, nil)
	oneProblem(t, err, "limit of 1 MiB")
}

func BenchmarkLoad(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			dir := b.TempDir()
			for i := range files {
				write(b, filepath.Join(dir, fmt.Sprint(i, ".yaml")), strings.Replace(cleanForm, "404", fmt.Sprint(i), 1))
			}
			for b.Loop() {
				must.Get(Load([]string{dir}, nil))
			}
		})
	}
}
