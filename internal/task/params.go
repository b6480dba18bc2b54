package task

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The limits on what one file's parameters expand to.
const (
	maxTasks        = 10_000
	maxExpandedSize = 64 << 20
)

// row gives each parameter its value for one task.
type row map[string]*node

var (
	paramSyntax = regexp.MustCompile(`^[\pL_][\pL\pM\pN_-]*$`)
	paramName   = text.check(func(name string) string {
		return unless(paramSyntax.MatchString(name) && !isDate(name), quote(name)+" cannot name a parameter: use letters, digits, _ and -, and not today")
	})
	paramValue = convert(uncut(anyText, numberSign), func(_ *reader, n *node, _ string) *node { return n })

	paramsShape = either("a list of rows, or a mapping of names to lists or ranges",
		someOf(as(mapOf(paramName, paramValue), func(m map[string]*node) row { return m })),
		convert(pairsOf(paramName, either("a list of values, or a range such as 1..20", someOf(paramValue), rangeShape)), combinations),
	)

	rangeShape = convert(matching(`^[0-9]{1,15} *\.\. *[0-9]{1,15}$`, "a list of values, or a range such as 1..20"), countThrough)
)

func countThrough(r *reader, n *node, span string) (values []*node) {
	from, to, _ := strings.Cut(strings.ReplaceAll(span, " ", ""), "..")
	first, _ := strconv.ParseInt(from, 10, 64) // the shape admits at most 15 digits
	last, _ := strconv.ParseInt(to, 10, 64)
	if last < first {
		r.fail(n, "the range %s ends before it begins", n)
		return nil
	}
	if !r.roomFor(n, int(min(last-first+1, maxTasks+1)), 1) {
		return nil
	}
	for i := first; i <= last; i++ {
		value := *n
		value.text, value.typed = strconv.FormatInt(i, 10), true
		values = append(values, &value)
	}
	return values
}

func combinations(r *reader, n *node, lists []pair[[]*node]) []row {
	count := 1
	for _, l := range lists {
		count = min(count*len(l.value), maxTasks+1)
	}
	if !r.roomFor(n, count, len(lists)) {
		return nil
	}
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{}
		rest := i
		for _, l := range slices.Backward(lists) {
			rows[i][l.name] = l.value[rest%len(l.value)]
			rest /= len(l.value)
		}
	}
	return rows
}

// roomFor reports whether a table of values may be built, before it is.
func (r *reader) roomFor(at *node, rows, columns int) bool {
	if rows > maxTasks {
		return r.expand(at, rows, 0)
	}
	return r.expand(at, 0, rows*columns*valueSize)
}

// expand counts tasks and bytes against the file's limits, and reports whether
// they still hold. Only the first breach is a problem.
func (r *reader) expand(at *node, tasks, size int) bool {
	if r.overLimits() {
		return false
	}
	r.expansion.tasks += tasks
	r.expansion.size += size
	if r.expansion.tasks > maxTasks {
		r.fail(at, "the file expands to more than the limit of %d tasks", maxTasks)
	} else if r.overLimits() {
		r.fail(at, "with its parameters expanded, the file is larger than the limit of %d MiB", maxExpandedSize>>20)
	}
	return !r.overLimits()
}

func (r *reader) overLimits() bool {
	return r.expansion.tasks > maxTasks || r.expansion.size > maxExpandedSize
}

func (n *node) size() int {
	size := valueSize + len(n.text)
	for _, item := range n.items {
		size += item.size()
	}
	for _, e := range n.entries {
		size += e.key.size() + e.value.size()
	}
	return size
}

// substitute returns a copy of n with the row's values in its text. A value
// that is a whole scalar keeps its type, which matters in a JSON body.
func (r *reader) substitute(n *node, values row) *node {
	c := *n
	c.text = fill(n.text, func(name string) (string, bool) {
		value := values[name]
		if value == nil || !r.expand(n, 0, len(value.text)) {
			return "", false
		}
		c.typed = value.typed && strings.Trim(n.text, "{ }") == name
		return value.text, true
	})
	c.items, c.entries = slices.Clone(n.items), slices.Clone(n.entries)
	for i, item := range n.items {
		c.items[i] = r.substitute(item, values)
	}
	for i, e := range n.entries {
		c.entries[i].value = r.substitute(e.value, values)
	}
	return &c
}

var (
	notInID  = regexp.MustCompile(`[^a-z0-9]+`)
	fitsInID = regexp.MustCompile(`^[A-Za-z0-9]+([ _-][A-Za-z0-9]+)*$`)
)

// rowIDs names each row's task after its values, so that adding or moving rows
// renames none. A digest of the row is added where the name alone falls short.
func rowIDs(template string, rows []row) []string {
	const maxID, digestLength = 64, 8
	ids, exact, count := make([]string, len(rows)), make([]bool, len(rows)), map[string]int{}
	for i, values := range rows {
		ids[i], exact[i] = values.id(template)
		if exact[i] {
			count[ids[i]]++
		}
	}
	for i, id := range ids {
		if !exact[i] || count[id] > 1 || len(id) > maxID {
			id = strings.TrimRight(id[:min(len(id), maxID-digestLength-1)], "-")
			ids[i] = strings.TrimPrefix(id+"-"+rows[i].digest()[:digestLength], "-")
		}
	}
	return ids
}

// id puts the row's values where the template names them, or else after it.
// It also reports whether the values could be spelled in full.
func (values row) id(template string) (id string, exact bool) {
	if !strings.Contains(template, "{{") {
		for _, name := range sortedKeys(values) {
			template += "-{{" + name + "}}"
		}
	}
	exact = true
	id = fill(template, func(name string) (string, bool) {
		value := values[name]
		if value == nil {
			return "", false
		}
		const longest = 64
		exact = exact && len(value.text) <= longest && fitsInID.MatchString(value.text)
		start := value.text[:min(len(value.text), longest)]
		return strings.Trim(notInID.ReplaceAllString(strings.ToLower(start), "-"), "-"), true
	})
	return strings.TrimLeft(id, "-"), exact
}

func (values row) digest() string {
	h := sha256.New()
	for _, name := range sortedKeys(values) {
		fmt.Fprintf(h, "%q=%q", name, values[name].text)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
