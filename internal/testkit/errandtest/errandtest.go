// Package errandtest runs errand as users do: as a process, in a project folder.
package errandtest

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/artifact"
	"errand/internal/cli"
	"errand/internal/demo"
	"errand/internal/testkit/must"
)

// asErrand makes the test binary act as errand. Tests then need no second build,
// and -race reaches the product.
const asErrand = "ERRAND_TEST_MAIN"

// patience bounds every wait. It is reached only when a test is about to fail.
const patience = 5 * time.Minute

// Main is the TestMain of a package that uses Project.
func Main(m *testing.M) {
	if os.Getenv(asErrand) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

// Project is an empty folder in which errand runs with no keys.
type Project struct {
	Dir string
	// Temp is errand's folder for temporary files.
	Temp string

	t   testing.TB
	env []string
}

// New makes a project that lasts as long as the test.
func New(t testing.TB) *Project {
	t.Helper()
	// The browser keeps sockets here, and their paths must be short.
	temp, err := os.MkdirTemp("", "et")
	must.OK(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(temp) })
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "_BASE_URL") || strings.HasPrefix(name, "GITHUB_")
	})
	return &Project{Dir: t.TempDir(), Temp: temp, t: t, env: append(inherited, asErrand+"=1", "TMPDIR="+temp)}
}

// Setenv adds variables to errand's environment.
func (p *Project) Setenv(variables map[string]string) {
	for name, value := range variables {
		p.env = append(p.env, name+"="+value)
	}
}

// Path returns the absolute path of a file in the project.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// Write writes a file in the project.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	must.OK(p.t, artifact.WriteFile(p.Path(name), []byte(content)))
}

// Read reads a file of the project.
func (p *Project) Read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.Path(name))
	must.OK(p.t, err)
	return string(data)
}

// Practice serves the practice sites, and writes the tasks with these ids to tasks/.
func (p *Project) Practice(ids ...string) *demo.Site {
	p.t.Helper()
	site, err := demo.Start(demo.Options{})
	must.OK(p.t, err)
	p.t.Cleanup(func() { _ = site.Close() })
	for _, id := range ids {
		data, err := fs.ReadFile(demo.Tasks(), id+".yaml")
		must.OK(p.t, err)
		p.Write("tasks/"+id+".yaml", string(data))
	}
	return site
}

// Folder loads a run folder of the project.
func (p *Project) Folder(dir string) *artifact.Folder {
	p.t.Helper()
	f, err := artifact.Load(p.Path(dir))
	must.OK(p.t, err)
	return f
}

// Run runs errand, and fails the test unless it exits with this code.
func (p *Project) Run(code int, args ...string) *Process {
	p.t.Helper()
	process := p.Start(args...)
	process.Wait(code)
	return process
}

// Start starts errand. It is killed when the test ends.
func (p *Project) Start(args ...string) *Process {
	p.t.Helper()
	self, err := os.Executable()
	must.OK(p.t, err)
	self = cmp.Or(os.Getenv("ERRAND_TEST_BINARY"), self) // Benchmarks time the real binary.
	process := &Process{Cmd: exec.CommandContext(p.t.Context(), self, args...), t: p.t}
	cmd := process.Cmd
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.Dir, p.env, &process.Stdout, &process.Stderr, time.Second
	must.OK(p.t, cmd.Start())
	process.wait = sync.OnceValue(cmd.Wait)
	p.t.Cleanup(func() { _ = process.wait() })
	return process
}

// Process is a started errand.
type Process struct {
	Cmd            *exec.Cmd
	Stdout, Stderr Output

	t    testing.TB
	wait func() error
}

// ExitCode waits for errand to end. It is -1 for a kill.
func (p *Process) ExitCode() int {
	p.t.Helper()
	err := p.wait()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		p.t.Fatal(err)
	}
	return p.Cmd.ProcessState.ExitCode()
}

// Wait fails the test unless errand exits with this code.
func (p *Process) Wait(code int) {
	p.t.Helper()
	if got := p.ExitCode(); got != code {
		p.t.Fatalf("errand %s: exit code %d, want %d\n%s", strings.Join(p.Cmd.Args[1:], " "), got, code, p.Output())
	}
}

// Output is all that errand has printed, on both streams.
func (p *Process) Output() string { return p.Stderr.String() + p.Stdout.String() }

// Says fails the test unless errand has printed each of these texts.
func (p *Process) Says(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.Output(), text) {
			p.t.Errorf("errand %s did not say %q:\n%s", strings.Join(p.Cmd.Args[1:], " "), text, p.Output())
		}
	}
}

// Output is a stream's text, which may be read while it grows.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Await waits until a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
