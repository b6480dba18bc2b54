package report

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"errand/internal/artifact"
)

// ownFile matches the files that a report writes into its folder.
var ownFile = regexp.MustCompile(`^[0-9a-f]{16}\.(js|jpeg|png)$`)

// annex is the folder beside a report that is too large for one file. Its files
// are named by their content, so the old report works until the new one replaces it.
type annex struct {
	folder *artifact.Folder
	opts   HTMLOptions
	// parent holds the report, and confines all writing.
	parent *os.Root
	dir    string
	// inPlace says that the report lies in the run folder and wants the pictures
	// as they are, so that it can link to them.
	inPlace bool
	// files maps the name of each file in use to a func() error that writes it once.
	files sync.Map
}

func openAnnex(f *artifact.Folder, report string, opts HTMLOptions) (*annex, error) {
	if err := os.MkdirAll(filepath.Dir(report), 0o755); err != nil {
		return nil, err
	}
	parent, err := os.OpenRoot(filepath.Dir(report))
	if err != nil {
		return nil, err
	}
	return &annex{
		folder: f, opts: opts, parent: parent, dir: artifact.ReportMediaDir(filepath.Base(report)),
		inPlace: opts == HTMLOptions{} && artifact.SameFile(filepath.Dir(report), f.Dir),
	}, nil
}

// store writes the parts and their pictures, and returns each part's URL by its name.
// A part is a script, which unlike JSON can be loaded from a file: URL.
func (a *annex) store(parts []*part) (map[string]string, error) {
	if err := a.parent.MkdirAll(a.dir, 0o755); err != nil {
		return nil, err
	}
	urls := make([]string, len(parts))
	err := forEach(len(parts), func(i int) error {
		p := parts[i]
		if err := a.storePictures(p); err != nil {
			return err
		}
		detail, err := json.Marshal(p)
		if err != nil {
			return err
		}
		script := fmt.Appendf(nil, "document.currentScript.dispatchEvent(new CustomEvent(\"part\", {detail: %s}));\n", detail)
		urls[i], err = a.write(artifact.Digest(script)+".js", func() []byte { return script })
		return err
	})
	byName := make(map[string]string, len(parts))
	for i, p := range parts {
		byName[p.name] = urls[i]
	}
	return byName, err
}

func (a *annex) storePictures(p *part) error {
	clear(p.Pictures)
	for _, s := range p.line.shots {
		if _, done := p.Pictures[s.Path]; done {
			continue
		}
		if a.inPlace {
			// The root refuses a link that leads out, which the viewer's browser would follow.
			if info, err := a.parent.Stat(s.Path); err == nil && info.Mode().IsRegular() && fs.ValidPath(s.Path) {
				p.Pictures[s.Path] = relativeURL(s.Path)
			}
			continue
		}
		pic, ok := readPicture(a.folder, s.Path)
		if !ok {
			continue
		}
		if a.opts != (HTMLOptions{}) {
			pic.format = "jpeg" // Browsers go by the content, should the original be kept.
		}
		name := artifact.Digest(fmt.Append([]byte(artifact.Digest(pic.data)), a.opts)) + "." + pic.format
		link, err := a.write(name, func() []byte { return pic.shrunk(a.opts).data })
		if err != nil {
			return err
		}
		p.Pictures[s.Path] = link
	}
	return nil
}

// write makes a file once, however many runs share it, and returns its URL.
func (a *annex) write(name string, content func() []byte) (string, error) {
	file := path.Join(a.dir, name)
	once, _ := a.files.LoadOrStore(name, sync.OnceValue(func() error {
		data := content()
		if info, err := a.parent.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
			return nil
		}
		_ = a.parent.Remove(file) // If it is a link, it must not be written through.
		return a.parent.WriteFile(file, data, 0o644)
	}))
	return relativeURL(file), once.(func() error)()
}

// sweep removes what earlier reports left. A file that stays does no harm, so
// errors are ignored.
func (a *annex) sweep() {
	if info, err := a.parent.Lstat(a.dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(a.parent.FS(), a.dir)
	for _, e := range entries {
		if _, used := a.files.Load(e.Name()); !used && ownFile.MatchString(e.Name()) {
			_ = a.parent.Remove(path.Join(a.dir, e.Name()))
		}
	}
	_ = a.parent.Remove(a.dir) // This succeeds only if it is empty.
}

func relativeURL(file string) string {
	segments := strings.Split(file, "/")
	for i, s := range segments {
		segments[i] = url.PathEscape(s)
	}
	return "./" + strings.Join(segments, "/")
}
