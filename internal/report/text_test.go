package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"errand/internal/artifact"
	"errand/internal/testkit/must"
	"errand/internal/testkit/runtest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type formatter = func(io.Writer, *artifact.Folder) error

func terminalOf(width int, color bool) formatter {
	return func(w io.Writer, f *artifact.Folder) error {
		return Terminal(w, f, TerminalOptions{Color: color, Width: width})
	}
}

func format(t *testing.T, write formatter, f *artifact.Folder) string {
	t.Helper()
	var out strings.Builder
	must.OK(t, write(&out, f))
	return out.String()
}

func formatters() map[string]formatter {
	return map[string]formatter{
		"terminal-80.txt": terminalOf(80, false), "terminal-120.txt": terminalOf(120, false),
		"summary.md": Markdown, "junit.xml": JUnit, "runs.csv": CSV, "runs.json": JSON,
	}
}

func TestGolden(t *testing.T) {
	t.Parallel()
	for name, write := range formatters() {
		f := shopFolder()
		if name == "runs.json" {
			f = runtest.Folder([]*artifact.Run{f.Runs[0], f.Runs[17]}) // The whole folder would make a long file.
		}
		got, path := format(t, write, f), filepath.Join("testdata", name)
		if *update {
			writeFile(t, path, []byte(got))
		}
		want := must.Get(os.ReadFile(path))
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s (-want +got); -update rewrites it:\n%s", name, diff)
		}
	}
}

func TestEveryFormatTakesAFolderWithNoRuns(t *testing.T) {
	t.Parallel()
	lost := shopFolder()
	lost.Runs = nil
	for name, write := range formatters() {
		if format(t, write, runtest.Folder()) == "" {
			t.Errorf("%s says nothing of an empty folder", name)
		}
		if name != "runs.csv" && !strings.Contains(format(t, write, lost), "checkout") {
			t.Errorf("%s loses the cells with their runs", name)
		}
	}
}

func TestTerminalFitsItsWidth(t *testing.T) {
	t.Parallel()
	long := runtest.New(strings.Repeat("t", 64), "chat:openrouter/a-vendor/a-very-long-model-name-日本語@staging").Clicks(slices.Repeat([]string{"Next"}, 17)...).Cost(0.1234).Fail()
	for _, f := range []*artifact.Folder{shopFolder(), markupFolder(), runtest.Folder(runtest.Times(30, long))} {
		for _, width := range []int{80, 120} {
			plain := format(t, terminalOf(width, false), f)
			for line := range strings.Lines(plain) {
				if ansi.StringWidth(line) > width {
					t.Errorf("a line is wider than %d: %s", width, line)
				}
			}
			if diff := cmp.Diff(strings.Fields(plain), strings.Fields(ansi.Strip(format(t, terminalOf(width, true), f)))); diff != "" {
				t.Errorf("colour changes the text:\n%s", diff)
			}
		}
	}
	if got := format(t, terminalOf(80, false), runtest.Folder(runtest.Times(20, long))); !strings.Contains(got, long.Agent) || !strings.Contains(got, strings.Repeat("17/", 19)+"17") {
		t.Errorf("a name or steps that do not fit their column are lost:\n%s", got)
	}
}

func TestALongMatrixEndsWithItsFailures(t *testing.T) {
	t.Parallel()
	got := format(t, terminalOf(80, false), largeFolder(60, 3))
	if strings.Index(got, "✗") < strings.Index(got, "\ntask-59\n") || strings.Count(got, "TASK / AGENT") < 4 {
		t.Errorf("want passing tasks first, under a repeated heading:\n%s", got)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	t.Parallel()
	var batches [][]*artifact.Run
	for i := range 2400 {
		batches = append(batches, runtest.Times(1, runtest.New(strings.Repeat("t", 1+i/8), strings.Repeat("a", 1+i%8)).Fail()))
	}
	if got := format(t, Markdown, runtest.Folder(batches...)); len(got) > 65536 || !strings.Contains(got, "more are in the full report") {
		t.Errorf("%d bytes, ending %q", len(got), got[len(got)-100:])
	}
}

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	out := map[string]string{}
	for name, write := range formatters() {
		out[name] = format(t, write, markupFolder())
		if i := strings.IndexFunc(out[name], func(r rune) bool { return r != '\n' && unicode.IsControl(r) }); i >= 0 {
			t.Errorf("%s has the control character %q", name, out[name][i])
		}
	}
	for width := 60; width < 130; width++ {
		for line := range strings.Lines(format(t, terminalOf(width, false), markupFolder())) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "\u202e") {
				t.Errorf("a CI runner or a terminal would obey %q", line)
			}
		}
	}
	for _, live := range []string{" <img", "><img", " [a]", "https://", "@someone", " | \\[a"} {
		if strings.Contains(out["summary.md"], live) {
			t.Errorf("the Markdown has a live %q", live)
		}
	}

	records, err := csv.NewReader(strings.NewReader(out["runs.csv"])).ReadAll()
	if err != nil || len(records) != 3 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	if answer := records[1][slices.Index(records[0], "answer")]; answer != "'"+Plain(markup) {
		t.Errorf("the answer is %q", answer)
	}
	for _, field := range slices.Concat(records...) {
		if strings.IndexAny(field, "=+-@\t\r") == 0 {
			t.Errorf("%q starts a formula", field)
		}
	}

	var suites junitSuites
	must.OK(t, xml.Unmarshal([]byte(out["junit.xml"]), &suites))
	failed, unmeasured := suites.Suites[0].Cases[0], suites.Suites[1].Cases[0]
	if !strings.Contains(failed.Failure.Detail, Plain(markup)) || unmeasured.Error == nil || unmeasured.Failure != nil {
		t.Errorf("want a failure with the text and an error, got %+v and %+v", failed, unmeasured)
	}

	var exported struct{ Runs []exportedRun }
	if err := json.Unmarshal([]byte(out["runs.json"]), &exported); err != nil || exported.Runs[0].Answer != markup {
		t.Errorf("JSON does not keep the text: %v", err)
	}
}

func TestMarkdownTextRefersToNoIssue(t *testing.T) {
	t.Parallel()
	for _, reference := range []string{"#12", "GH-12", "!12"} {
		if got := MarkdownText("Order " + reference); strings.Contains(got, reference) {
			t.Errorf("%q would link to an issue or a merge request", got)
		}
	}
}

func TestPlain(t *testing.T) {
	t.Parallel()
	if got, want := Plain(" a\tb\r\n\x1b[31mé\u009b\u202e\xff "), `a b \x1b[31mé\u009b\u202e`+"\uFFFD"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
