package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"strings"

	"errand/internal/artifact"
	"errand/internal/diagnose"
	"errand/internal/stats"
)

// singleFileLimit is the size in bytes up to which a report is one file. A larger
// one is an index beside a folder, which artifact.ReportMediaDir names.
const singleFileLimit = 4_900_000

//go:embed web/*.js web/*.css
var web embed.FS

// HTMLOptions says how to treat pictures. With both zero, they stay as they are
// unless making them smaller lets the report be one file.
type HTMLOptions struct {
	MaxImageWidth int
	// ImageQuality is a JPEG quality, from 1 to 100.
	ImageQuality int
}

// index is the data of the overview. web/types.d.ts mirrors it.
type index struct {
	*stats.Summary
	GeneratedAtMs int64             `json:"generatedAtMs"`
	Version       string            `json:"version,omitempty"`
	Taskproof     bool              `json:"taskproof,omitempty"`
	Shard         *artifact.Shard   `json:"shard,omitempty"`
	Stopped       string            `json:"stopped,omitempty"`
	Caveats       []string          `json:"caveats,omitempty"`
	Problems      []string          `json:"problems,omitempty"`
	Groups        []*diagnose.Group `json:"groups"`
	Leaders       *stats.Comparison `json:"leaders,omitempty"`
	// Reasons says, by task and then by cell, why runs did not pass.
	Reasons [][][]string `json:"reasons"`
	// Parts has the URL of each part, when they are not in the page.
	Parts map[string]string `json:"parts,omitempty"`
}

// HTML writes the report to path. The page needs no server and no network.
func HTML(f *artifact.Folder, path string, opts HTMLOptions) error {
	return writeHTML(f, path, opts, singleFileLimit)
}

func writeHTML(f *artifact.Folder, path string, opts HTMLOptions, limit int) error {
	if opts.MaxImageWidth < 0 || opts.ImageQuality < 0 || opts.ImageQuality > 100 {
		return fmt.Errorf("the image width must be positive and the quality from 1 to 100, not %d and %d", opts.MaxImageWidth, opts.ImageQuality)
	}
	r := newResults(f)
	parts, err := r.pack()
	if err != nil {
		return err
	}
	beside, err := openAnnex(f, path, opts)
	if err != nil {
		return err
	}
	defer beside.parent.Close()

	overview := r.index()
	bare, err := render(overview, nil, nil)
	if err != nil {
		return err
	}
	room := limit - len(bare)
	for _, p := range parts {
		room -= p.size()
	}
	pictures := newAlbum(f, parts, opts, room)
	if pictures == nil {
		if overview.Parts, err = beside.store(parts); err != nil {
			return err
		}
		parts = nil
	}
	page, err := render(overview, parts, pictures)
	if err != nil {
		return err
	}
	if err := f.WriteOutput(path, page); err != nil {
		return err
	}
	beside.sweep()
	return nil
}

func (r *results) index() *index {
	m := &r.folder.Manifest
	x := &index{
		Summary: r.Summary, GeneratedAtMs: m.GeneratedAtMs, Version: m.ErrandVersion, Taskproof: m.FromTaskproof(), Shard: m.Shard,
		Stopped: m.Stopped, Caveats: m.Caveats, Problems: r.folder.Problems, Groups: r.diagnosis.Groups, Leaders: r.Leaders(),
		Reasons: make([][][]string, len(r.Tasks)),
	}
	for i, task := range r.Tasks {
		for _, c := range task.Cells {
			x.Reasons[i] = append(x.Reasons[i], r.reasons(c))
		}
	}
	return x
}

const pageHead = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; %s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>errand report</title>
<link rel="icon" href="data:,">
<style>%s</style>
</head>
<body>
<noscript><p class="empty">This report needs JavaScript. In short, %s.</p></noscript>
`

// render assembles the page. Data enters it only as JSON, in which the encoder
// escapes "<", and the scripts only ever put that data into text nodes.
func render(overview *index, parts []*part, pictures *album) ([]byte, error) {
	style, script := bundle("web/*.css"), "(() => {\n\"use strict\";\n"+bundle("web/*.js")+"start();\n})();\n"
	policy := fmt.Sprintf("style-src %s; script-src %s", sourceHash(style), sourceHash(script))
	if overview.Parts == nil {
		policy += "; img-src data:"
	} else {
		policy += " 'strict-dynamic'; img-src data: 'self' file:"
	}
	var page bytes.Buffer
	fmt.Fprintf(&page, pageHead, policy, style, cellsText(overview.Totals.Cells))

	embedJSON := func(id string, value any) error {
		data, err := json.Marshal(value)
		fmt.Fprintf(&page, "<script type=\"application/json\" id=\"%s\">%s</script>\n", html.EscapeString(id), data)
		return err
	}
	if err := embedJSON("index", overview); err != nil {
		return nil, err
	}
	for _, p := range parts {
		if err := embedJSON(p.name, p); err != nil {
			return nil, err
		}
	}
	if pictures != nil {
		for _, id := range pictures.ids {
			p := pictures.pictures[id]
			fmt.Fprintf(&page, "<script type=\"text/plain\" id=\"%s\">data:image/%s;base64,%s</script>\n", id, p.format, base64.StdEncoding.EncodeToString(p.data))
		}
	}
	fmt.Fprintf(&page, "<script>%s</script>\n</body>\n</html>\n", script)
	return page.Bytes(), nil
}

// bundle joins embedded files. Browsers hash a source after folding its line
// ends, which a Windows checkout may have changed.
func bundle(pattern string) string {
	names, _ := fs.Glob(web, pattern) // The pattern is valid, and what it finds is there to read.
	var all strings.Builder
	for _, name := range names {
		data, _ := web.ReadFile(name)
		all.Write(data)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
