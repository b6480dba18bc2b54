package task

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// The limits on one file. A value's size is its text plus valueSize.
const (
	maxFileSize    = 1 << 20
	maxDepth       = 32
	maxAliasedSize = 4 << 20
	valueSize      = 32
)

// documents returns the file's YAML documents that are not empty, and whether
// the whole file could be read.
func (r *reader) documents(name string, text []byte) (docs []*node, whole bool) {
	if problem := notText(name, text); problem != nil {
		r.problems = append(r.problems, *problem)
		return nil, false
	}
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		r.problems = append(r.problems, Problem{File: name, Message: err.Error()})
		return nil, false
	}
	tree := treeBuilder{reader: r, source: &source{name, dir}}
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	for err == nil {
		var doc yaml.Node
		if err = loader.Load(&doc); err != nil {
			break
		}
		var root *node
		sound := r.passes(func() { root = tree.build(doc.Content[0], nil, "", 0) })
		root.flawed = !sound
		if tree.refused {
			return docs, false
		}
		if root.kind != nothing {
			docs = append(docs, root)
		}
	}
	if !errors.Is(err, io.EOF) {
		r.problems = append(r.problems, syntaxProblem(name, text, err))
		return docs, false
	}
	return docs, true
}

// notText says where a file stops being text, which the YAML library tells only
// as an offset.
func notText(name string, text []byte) *Problem {
	at := Problem{File: name, Line: 1, Column: 1}
	for rest := text; len(rest) > 0; at.Column++ {
		c, size := utf8.DecodeRune(rest)
		switch {
		case c == 0 || c == utf8.RuneError && size == 1:
			at.Message = "the file is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8"
			return &at
		case c == '\n':
			at.Line, at.Column = at.Line+1, 0
		case c < ' ' && c != '\t' && c != '\r':
			at.Message = fmt.Sprintf("the control character %U is not allowed in YAML", c)
			return &at
		}
		rest = rest[size:]
	}
	return nil
}

// slips are the usual causes of a syntax error, known by the look of the line.
var slips = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "the file holds a merge conflict"},
	{regexp.MustCompile(`^[ -]*\x{a0}|:\x{a0}`), "the line has a no-break space where a plain one is needed"},
	{regexp.MustCompile(`(: +|- +|\[)[“‘„]`), "curly quotes do not quote in YAML: use straight ones"},
	{regexp.MustCompile(`(: +|- +|, +|\[)(\*[^\w]|\{\{|[@%` + "`" + `])|: +\[[^\]]*\]\S`), "put the value in quotes"},
	{regexp.MustCompile(`".*\\[^"\\nt]`), "a backslash is an escape inside double quotes: use single quotes"},
	{regexp.MustCompile(`: +'[^']*'\w`), "inside single quotes, write an apostrophe twice"},
	{regexp.MustCompile(`^[^:]*: +[^'"{\[].*:( |$)`), "put text that holds a colon in quotes"},
	{regexp.MustCompile(`^[ -]*\w+(:[^\s/]|：)`), "a key ends with a plain colon and a space"},
}

func syntaxProblem(name string, text []byte, err error) Problem {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Problem{File: name, Message: "not valid YAML: " + err.Error()}
	}
	p := Problem{name, cause.Mark.Line, max(1, cause.Mark.Column), "not valid YAML: " + cause.Message}
	lines := strings.Split(string(text), "\n")
	// A line that is no key runs on into the next, where the error is noticed.
	above := yaml.Mark{Line: cause.Mark.Line - 1}
	for _, mark := range []yaml.Mark{cause.Mark, cause.ContextMark, above} {
		if mark == above && !strings.Contains(cause.Message, "mapping values") {
			break
		}
		for _, slip := range slips {
			if mark.Line > 0 && mark.Line <= len(lines) && slip.line.MatchString(strings.TrimSuffix(lines[mark.Line-1], "\r")) {
				p.Line, p.Column, p.Message = mark.Line, max(1, mark.Column), p.Message+"; "+slip.hint
				return p
			}
		}
	}
	if from := cause.ContextMark.Line; cause.ContextMsg != "" && from > 0 && from != p.Line {
		p.Message += fmt.Sprintf(" (%s that begins on line %d)", cause.ContextMsg, from)
	}
	return p
}

// treeBuilder turns the YAML library's graph into a tree of nodes.
type treeBuilder struct {
	*reader
	source  *source
	size    int
	refused bool // a limit was passed
}

func (b *treeBuilder) build(y *yaml.Node, parent *node, label string, depth int) *node {
	n := &node{source: b.source, line: y.Line, column: y.Column, parent: parent, label: label}
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	b.size += valueSize + len(y.Value)
	switch {
	case b.refused:
	case depth > maxDepth:
		b.refuse(n, fmt.Sprintf("values are nested more than %d deep, or an alias holds itself", maxDepth))
	case b.size > maxAliasedSize:
		b.refuse(n, fmt.Sprintf("with its aliases expanded, the file is larger than the limit of %d MiB", maxAliasedSize>>20))
	case y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!"):
		b.reject(n, "YAML reads "+quote(y.Tag)+" as a tag; put text that begins with ! in quotes")
	case y.Kind == yaml.SequenceNode:
		n.kind = list
		for i, item := range y.Content {
			n.items = append(n.items, b.build(item, n, "["+strconv.Itoa(i)+"]", depth+1))
		}
	case y.Kind == yaml.MappingNode:
		b.mapping(n, y, depth)
	default:
		b.scalar(n, y)
	}
	return n
}

func (b *treeBuilder) refuse(n *node, message string) {
	b.refused = true
	b.problems = append(b.problems, n.problem(message))
}

// reject reports a node and marks it, so that it is not reported again.
func (b *treeBuilder) reject(n *node, message string) {
	n.kind = nothing
	b.fail(n, "%s", message)
	n.kind = broken
}

var curlyQuoted = regexp.MustCompile(`^[“”„][^“”]*[“”]$|^[‘’].*’$`)

func (b *treeBuilder) scalar(n *node, y *yaml.Node) {
	n.kind, n.text = scalar, y.Value
	switch y.ShortTag() {
	case "!!null":
		n.kind = nothing
	case "!!int", "!!float", "!!bool":
		n.typed = true
	}
	if y.Style != 0 {
		return
	}
	n.comment = y.LineComment
	if curlyQuoted.MatchString(n.text) {
		b.reject(n, "curly quotes do not quote in YAML; replace them with straight ones, or add straight ones around them")
	}
}

func (b *treeBuilder) mapping(n *node, y *yaml.Node, depth int) {
	n.kind = mapping
	seen := map[string]*node{}
	var merged []*node
	for i := 0; i < len(y.Content); i += 2 {
		k, v := y.Content[i], y.Content[i+1]
		if k.Kind == yaml.MappingNode {
			b.reject(n, `put a placeholder in quotes, as in "{{name}}"`)
			return
		}
		if k.ShortTag() == "!!merge" {
			merged = append(merged, b.merged(b.build(v, n.parent, n.label, depth+1))...)
			continue
		}
		key := b.build(k, n.parent, n.label, depth+1)
		if first := seen[key.text]; first != nil {
			b.fail(key, "duplicate key %s, first given on line %d", quote(key.text), first.line)
		} else if key.kind == list || key.kind == mapping {
			b.fail(key, "a key must be text, not %s", key)
		} else if key.kind != broken {
			seen[key.text] = key
			n.entries = append(n.entries, entry{key, b.build(v, n, key.text, depth+1)})
		}
	}
	// A mapping's own keys win over merged ones, and earlier merges over later.
	for _, from := range merged {
		for _, e := range from.entries {
			if seen[e.key.text] == nil {
				seen[e.key.text] = e.key
				n.entries = append(n.entries, e)
			}
		}
	}
}

// merged returns the mappings that the value of a merge key names.
func (b *treeBuilder) merged(value *node) []*node {
	from := []*node{value}
	if value.kind == list {
		from = value.items
	}
	for _, n := range from {
		if n.kind != mapping {
			b.fail(n, "<< merges mappings, not %s", n)
		}
	}
	return from
}
