package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/githubfake"
	"errand/internal/testkit/must"
)

// action runs the main step of action.yml as GitHub's runner would, and returns its
// exit code and the run folder.
func action(t *testing.T, p *errandtest.Project, inputs map[string]string) (code int, dir string) {
	t.Helper()
	var spec struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	root, _ := filepath.Abs("../..")
	data, err := os.ReadFile(filepath.Join(root, "action.yml"))
	if err == nil {
		err = yaml.Unmarshal(data, &spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	environ := p.Run(0, "--version").Cmd.Env
	cmd := exec.CommandContext(t.Context(), "bash", "-e", "-c")
	cmd.Dir, cmd.Env = p.Dir, append(environ, "GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+t.TempDir(), "GITHUB_OUTPUT="+p.Path("outputs"))
	for _, step := range spec.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into the script %q", step.Run)
		}
		if step.ID != "run" {
			continue
		}
		cmd.Args = append(cmd.Args, step.Run)
		for variable, expression := range step.Env {
			name := strings.TrimPrefix(strings.Trim(expression, "${} "), "inputs.")
			value, given := inputs[name]
			if !given {
				value = spec.Inputs[name].Default
			}
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
	}

	p.Write("outputs", "")
	log, _ := cmd.CombinedOutput() // The exit code tells.
	t.Logf("%s", log)
	code = cmd.ProcessState.ExitCode()
	outputs := regexp.MustCompile(fmt.Sprintf("^dir=(.+)\nexit-code=%d\n$", code)).FindStringSubmatch(p.Read("outputs"))
	if outputs == nil {
		t.Fatalf("the exit code is %d, and the outputs are %q", code, p.Read("outputs"))
	}
	return code, outputs[1]
}

func TestTheActionRunsAndKeepsOneComment(t *testing.T) {
	p, hub := bellProject(t, "reset:\n  - command: env > environment", ""), githubfake.Start(t)
	p.Setenv(hub.Env(""))
	const awkward = "my tasks/$(touch made); it's.yaml"
	p.Write(awkward, bellTask("second", ""))
	self := must.Get(os.Executable())
	inputs := map[string]string{"binary": self, "browser": "", "github-token": githubfake.JobToken, "args": "--no-video\n--jobs=2\n"}
	step := func(tasks, models string, want int, comment ...string) (dir string) {
		t.Helper()
		inputs["tasks"], inputs["models"] = tasks, models
		code, dir := action(t, p, inputs)
		if code != want {
			t.Fatalf("%s on %q: exit code %d, want %d", models, tasks, code, want)
		}
		onlyComment(t, hub, comment...)
		return dir
	}

	dir := step("tasks\n"+awkward+"\n", "solution", 0, "no regression", "2 added")
	if strings.Contains(p.Read("tasks/environment"), githubfake.JobToken) {
		t.Error("a hook was given the token")
	}
	p.Run(0, "baseline", "save", "--dir", dir)
	step(awkward, "solution", 3, "1 removed")
	step(awkward, "idle", 1, "a new cell is below its threshold")
	step("nowhere", "solution", 2, "no result")
}
