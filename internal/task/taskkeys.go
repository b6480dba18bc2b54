package task

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/money"
	"errand/internal/page"
)

// MaxTrials is the most runs that one cell may ask for.
const MaxTrials = 1000

const defaultMaxSteps = 20

// draft is a task while it is being read, with what only reading needs.
type draft struct {
	Task
	device string
	lock   locking
}

// locking is the value of the lock key.
type locking struct {
	names []string
	off   bool
}

type policy struct{ k, minPasses int }

var (
	specVersion = parsed(`"0.1", the only version that there is`, jsonschema.Schema{Enum: []any{"0.1", 0.1}},
		func(s string) (string, bool) { return s, s == "0.1" })
	taskID = matching(`^[a-z0-9][a-z0-9-]{0,63}$`, "at most 64 lower-case letters, digits and hyphens, with no hyphen first")

	passPolicy = object([]field[policy]{
		key("k", integer(1, MaxTrials), func(p *policy, v int) { p.k = v }, "How many times to run the task. The default is 1."),
		key("minPasses", integer(1, MaxTrials), func(p *policy, v int) { p.minPasses = v }, "How many of them must pass. The default is 1."),
	}).check(func(p policy) string {
		return unless(p.minPasses <= max(p.k, 1), "minPasses must not be more than k")
	})

	inputs = as(pairsOf(text, anyProse), func(pairs []pair[string]) (inputs []Input) {
		for _, p := range pairs {
			inputs = append(inputs, Input{p.name, p.value})
		}
		return inputs
	})

	fileName = text.check(func(s string) string {
		return unless(filepath.IsLocal(s) && s == filepath.Base(s), quote(s)+" must be a name with no folder in it")
	})
	files = either("a list of paths, or a mapping of names to paths", convert(listOf(existingFile), byBaseName), mapOf(fileName, existingFile))

	basicAuth = object([]field[BasicAuth]{
		key("username", prose, func(a *BasicAuth, v string) { a.Username = v }, "Text, or a {{SECRET}}.").required(),
		key("password", anyProse, func(a *BasicAuth, v string) { a.Password = v }, "Text, or better a {{SECRET}}.").required(),
	})

	lock = either("a name, a list of names, or false",
		convert(text, oneLock),
		as(listOf(text), func(names []string) locking { return locking{names: names} }),
	)

	// ownKeys say what one task is, so the project file has no defaults for them.
	ownKeys = []field[draft]{
		key("specVersion", specVersion, func(*draft, string) {}, "The version of the format. It may be left out."),
		key("id", taskID, func(d *draft, v string) { d.ID = v }, "Names the task in results and baselines.").required(),
		key("goal", prose, func(d *draft, v string) { d.Goal = v }, "What to do. The agent gets it word for word."),
		key("goalFrom", templated(text, notInPublic), func(d *draft, v string) { d.GoalFrom = v }, "JavaScript that reads the goal from the entry page, after setup."),
		key("description", anyText, func(d *draft, v string) { d.Description = v }, "For people. The agent never sees it."),
		key("entryUrl", entryURL, func(d *draft, v string) { d.EntryURL = v }, "Where the run starts: a URL, or a path resolved against the base URL.").required(),
		key("assertions", assertions, func(d *draft, v []Assertion) { d.Assertions = v }, "All must hold at the end for the run to pass.").required(),
		key("solution", steps, func(d *draft, v []Step) { d.Solution = v }, "The reference path, which proves that the task can be done."),
		key("params", paramsShape, func(*draft, []row) {}, "Makes one task of each row or combination. {{name}} stands for the value."),
	}

	// sharedKeys may also stand under defaults in the project file.
	sharedKeys = []field[draft]{
		key("tags", oneOrMore(text, listOf(text)), func(d *draft, v []string) { d.Tags = v }, "For choosing tasks with --tag."),
		key("allowedDomains", hosts, func(d *draft, v []string) { d.AllowedDomains = v }, "Hosts that the agent may visit; *.example.com for subdomains. The default is the entry host."),
		key("maxSteps", integer(1, 200), func(d *draft, v int) { d.MaxSteps = v }, "The most decisions in a run. The default is 20."),
		key("maxCostUsd", runCap, func(d *draft, v money.USD) { d.MaxCost = v }, "The most that one run may cost."),
		key("timeout", seconds, func(d *draft, v time.Duration) { d.Timeout = v }, "The most seconds for one run."),
		key("passPolicy", passPolicy, func(d *draft, v policy) { d.K, d.MinPasses = v.k, v.minPasses }, "How many runs there are, and how many must pass."),
		key("judge", prose, func(d *draft, v string) { d.Judge = v }, "A rubric for a model judge, which can only turn a pass into a fail."),
		key("allowConfirmation", boolean, func(d *draft, v bool) { d.AllowConfirmation = v }, "Go on when a vendor's model asks a person to confirm an action."),
		key("inputs", inputs, func(d *draft, v []Input) { d.Inputs = v }, "Values that the agent may type, by name."),
		key("secrets", secrets, func(d *draft, v []Secret) { d.Secrets = v }, "Environment variables. Agents see and type {{NAME}}, never the value."),
		key("files", files, func(d *draft, v map[string]string) { d.Files = v }, "Files that the agent may upload, relative to this file."),
		key("device", deviceName, func(d *draft, v string) { d.device = v }, "Sets the viewport and the user agent."),
		key("viewport", viewport, func(d *draft, v page.Viewport) { d.Viewport = v }, "The screen. The default is 1280 by 800."),
		key("locale", locale, func(d *draft, v string) { d.Locale = v }, "The browser's language, such as de-DE."),
		key("timezone", timezone, func(d *draft, v string) { d.Timezone = v }, "The browser's time zone, such as Europe/Berlin."),
		key("headers", headers, func(d *draft, v map[string]string) { d.Headers = v }, "Sent to the entry origin and headerHosts only. They may hold secrets."),
		key("headerHosts", hosts, func(d *draft, v []string) { d.HeaderHosts = v }, "Other hosts that get headers and basicAuth."),
		key("basicAuth", basicAuth, func(d *draft, v BasicAuth) { d.BasicAuth = &v }, "HTTP credentials for the entry origin and headerHosts."),
		key("blockRequests", oneOrMore(blockPattern, listOf(blockPattern)), func(d *draft, v []string) { d.BlockRequests = v }, "URL patterns of requests that are recorded but never sent."),
		key("storageState", localPath, func(d *draft, v string) { d.StorageState = v }, "A file of cookies and storage in Playwright's format, which each run starts with."),
		key("login", taskLogin, func(d *draft, v *Login) { d.Login = v }, "A login that is done once and reused: inline, a name under logins in errand.yaml, or false for none."),
		key("reset", listOf(resetHook), func(d *draft, v []Hook) { d.Reset = v }, "Hooks that run before each run's entry page opens."),
		key("setup", listOf(setupHook), func(d *draft, v []Hook) { d.Setup = v }, "Hooks that run once the entry page is open."),
		key("lock", lock, func(d *draft, v locking) { d.lock = v }, "Runs that share a name never overlap. false drops the locks that a login or reset implies."),
	}

	taskShape = object(slices.Concat(ownKeys, sharedKeys), atLeastOne[draft]("goal", "goalFrom"), where(applyDefaults), where(checkUploads))
)

func byBaseName(r *reader, n *node, paths []string) map[string]string {
	named := map[string]string{}
	for i, path := range paths {
		name := filepath.Base(path)
		if other, taken := named[name]; taken && other != path {
			r.fail(n.items[i], "two files are named %s; write files as a mapping to give them names", quote(name))
		}
		named[name] = path
	}
	return named
}

func oneLock(r *reader, n *node, name string) locking {
	on, isBool := parseBool(name)
	if on {
		r.fail(n, "must be a name that the runs share, or false; not %s", n)
	}
	if isBool {
		return locking{off: true}
	}
	return locking{names: []string{name}}
}

// applyDefaults fills in what neither the task nor the project file says.
func applyDefaults(_ *reader, n *node, d *draft) {
	d.MaxSteps = cmp.Or(d.MaxSteps, defaultMaxSteps)
	d.K, d.MinPasses = cmp.Or(d.K, 1), cmp.Or(d.MinPasses, 1)

	device, own := devices[cmp.Or(d.device, defaultDevice)], d.Viewport
	d.Viewport, d.UserAgent = device.viewport, device.userAgent
	if given := n.get("viewport"); given != nil {
		d.Viewport.Width, d.Viewport.Height, d.Viewport.Scale = own.Width, own.Height, cmp.Or(own.Scale, device.viewport.Scale)
		if given.has("mobile") {
			d.Viewport.Mobile = own.Mobile
		}
	}
}

func checkUploads(r *reader, n *node, d *draft) {
	if n.has("files") && d.Files == nil {
		return // files has a problem of its own
	}
	for _, upload := range r.uploads {
		if d.Files[upload.text] == "" {
			r.fail(upload, "%s is not one of the task's files%s", upload, suggest(upload.text, sortedKeys(d.Files)))
		}
	}
}
