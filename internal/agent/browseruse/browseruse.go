// Package browseruse runs the Python package browser-use as a driver, in a sidecar
// that speaks the agent protocol.
package browseruse

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"errand/internal/agent"
	"errand/internal/agent/program"
	"errand/internal/agent/protocol"
	"errand/internal/llm"
	"errand/internal/meter"
)

// Adapter names this harness in a run's record.
const Adapter = "browser-use"

// Version is the version of browser-use that the sidecar's project pins.
const Version = "0.13.14"

//go:embed sidecar/*.py sidecar/pyproject.toml sidecar/requirements.txt
var embedded embed.FS

type driver struct {
	host    *protocol.Host
	info    agent.Info
	environ []string

	preparing sync.Mutex
	// scratch holds the sidecar's source, and is its working and temporary folder.
	scratch string
}

// New makes a browser-use agent. It installs and starts nothing before Prepare.
func New(config agent.Config) (agent.Agent, error) {
	model := config.Model
	if model.Provider != meter.Anthropic && model.Provider != meter.OpenAI {
		return nil, fmt.Errorf("browser-use runs with Anthropic's and OpenAI's models, not with %s", model)
	}
	if err := llm.CheckEffort(model, config.Effort); err != nil {
		return nil, err
	}
	vision, ownJudge := config.Vision == nil || *config.Vision, config.OwnJudge == nil || *config.OwnJudge
	reasoning := llm.AlwaysReasons(model) || config.Effort != ""

	options := protocol.Options(config)
	options["vision"], options["ownJudge"], options["reasoning"] = vision, ownJudge, reasoning
	settings := map[string]string{
		"version": Version, "vision": strconv.FormatBool(vision), "ownJudge": strconv.FormatBool(ownJudge),
		"reasoning": strconv.FormatBool(reasoning), "directlyOpenUrl": "false", "highlightElements": "false",
	}
	if config.Effort != "" {
		settings["effort"] = config.Effort
	}
	return &driver{
		host: &protocol.Host{Name: "the browser-use sidecar", Model: model, Options: options},
		info: agent.Info{
			Adapter: Adapter, Model: model, KeepsSecrets: true,
			Viewport: config.Viewport, Prompt: config.Prompt, Settings: settings,
		},
		environ: config.Environ,
	}, nil
}

func (d *driver) Info() agent.Info { return d.info }

// Prepare installs browser-use if need be, and starts the first sidecar.
func (d *driver) Prepare(ctx context.Context, progress func(string)) error {
	d.preparing.Lock()
	defer d.preparing.Unlock()
	if d.scratch != "" {
		return nil
	}
	in, err := locate(d.environ)
	if err != nil {
		return err
	}
	if err := in.ensure(ctx, progress); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "errand-sidecar-")
	if err != nil {
		return err
	}
	d.host.Program = program.Program{
		// Python ignores the user's variables and packages, and takes all text for UTF-8.
		Args: []string{in.python(), "-E", "-s", "-X", "utf8", filepath.Join(scratch, "sidecar", "main.py")},
		Dir:  scratch, Inherited: program.Select(d.environ, needed),
	}
	if err = os.CopyFS(scratch, embedded); err == nil {
		err = d.host.Warm(ctx)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%w\nTo install it anew, delete %s", err, in.dir), os.RemoveAll(scratch))
	}
	d.scratch = scratch
	return nil
}

// needed picks the variables that Python needs. Any other could hold a secret, or
// change what browser-use does or whom it contacts.
func needed(name string) bool {
	return slices.Contains([]string{
		"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LD_LIBRARY_PATH",
		"SYSTEMROOT", "SYSTEMDRIVE", "USERPROFILE", "USERNAME", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
	}, name)
}

func (d *driver) Drive(ctx context.Context, brief agent.Brief, stage agent.Stage) (agent.Ending, error) {
	ending, err := d.host.Drive(ctx, brief, stage)
	if err == nil && len(brief.Account.Calls()) == 0 {
		// browser-use takes its own breakages for failed steps.
		err = fmt.Errorf("the sidecar never reached its model: %s", ending.Reason)
	}
	return ending, err
}

func (d *driver) Close() error { return errors.Join(d.host.Close(), os.RemoveAll(d.scratch)) }

// projectFile returns a file of the sidecar's uv project.
func projectFile(name string) []byte {
	data, _ := fs.ReadFile(embedded, "sidecar/"+name) // The build fails without it.
	return data
}
