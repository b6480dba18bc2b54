package grade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"errand/internal/task"
)

// with says what a body must hold, to follow the rest of an expectation.
func (e evidence) with(c task.Content) string {
	switch {
	case c.Text == "":
		return ""
	case c.JSON:
		return " with " + e.clip(c.Text)
	}
	return " with " + e.quote(c.Text)
}

// lacks says how a body falls short, as the end of a sentence, or nothing if it
// holds the content. A request's body may be a form, and is never quoted,
// because details are stored and request bodies are not.
func (e evidence) lacks(c task.Content, body []byte, ofRequest bool) string {
	switch {
	case c.Text == "":
		return ""
	case len(body) == 0:
		return " with no content"
	case !c.JSON && containsText(body, c.Text):
		return ""
	case !c.JSON && ofRequest:
		return " without that text"
	case !c.JSON:
		return " with " + e.quote(string(body))
	}
	want, _ := parseJSON([]byte(c.Text)) // the loader wrote it
	got, ok := parseJSON(body)
	if !ok && ofRequest {
		got, ok = parseForm(body, want)
	}
	if !ok {
		return " with content that is not JSON"
	}
	switch d := differ(want, got, ""); {
	case d == nil:
		return ""
	case d.missing:
		return " without " + e.clip(d.where())
	case ofRequest:
		return " with another value for " + e.clip(d.where())
	default:
		value, _ := json.Marshal(d.got) // it was decoded from JSON
		return " where " + e.clip(d.where()) + " is " + e.clip(string(value))
	}
}

// containsText looks for text as it is, and as a form or JSON would escape it.
func containsText(body []byte, text string) bool {
	if bytes.Contains(body, []byte(text)) {
		return true
	}
	if value, ok := parseJSON(body); ok {
		return anyString(value, func(s string) bool { return strings.Contains(s, text) })
	}
	plain, err := url.QueryUnescape(string(body))
	return err == nil && isForm(body) && strings.Contains(plain, text)
}

func anyString(value any, ok func(string) bool) bool {
	switch v := value.(type) {
	case string:
		return ok(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return anyString(item, ok) })
	case map[string]any:
		return anyString(slices.Collect(maps.Values(v)), ok)
	}
	return false
}

func parseJSON(data []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	ok = json.Valid(data) && decoder.Decode(&value) == nil
	return value, ok
}

func isForm(body []byte) bool {
	return bytes.Contains(body, []byte("=")) && !bytes.ContainsAny(body, " \n")
}

// parseForm reads a URL-encoded or multipart form as an object. A form cannot
// tell one value from a list of one, so a field is a list where want has one.
func parseForm(body []byte, want any) (any, bool) {
	fields, err := url.ParseQuery(string(body))
	if first, _, _ := bytes.Cut(body, []byte("\r\n")); bytes.HasPrefix(first, []byte("--")) {
		fields, err = multipartFields(body, string(first[2:]))
	} else if !isForm(body) {
		return nil, false
	}
	wanted, _ := want.(map[string]any)
	object := map[string]any{}
	for name, values := range fields {
		var items []any
		for _, v := range values {
			items = append(items, v)
		}
		object[name] = items
		if _, isList := wanted[name].([]any); !isList {
			object[name] = items[len(items)-1] // servers let the last one win
		}
	}
	return object, err == nil
}

// multipartFields gives a file's field the file's name as its value.
func multipartFields(body []byte, boundary string) (url.Values, error) {
	form, err := multipart.NewReader(bytes.NewReader(body), boundary).ReadForm(int64(len(body)))
	if err != nil {
		return nil, err
	}
	fields := url.Values(form.Value)
	for name, files := range form.File {
		for _, file := range files {
			fields.Add(name, file.Filename)
		}
	}
	return fields, form.RemoveAll()
}

// difference is the first place where a value is not a superset of the wanted.
type difference struct {
	path    string
	missing bool
	got     any
}

func (d *difference) where() string {
	if d.path == "" {
		return "the content"
	}
	return strings.TrimPrefix(d.path, ".")
}

func differ(want, got any, path string) *difference {
	switch want := want.(type) {
	case map[string]any:
		if object, ok := got.(map[string]any); ok {
			return differFields(want, object, path)
		}
	case []any:
		items, ok := got.([]any)
		if ok && len(want) == 1 && len(items) == 1 {
			return differ(want[0], items[0], path+"[0]")
		}
		// An empty list is a subset of any, but whoever writes one means none.
		if ok && (len(want) > 0 || len(items) == 0) && includes(items, want) {
			return nil
		}
	default:
		if sameScalar(want, got) {
			return nil
		}
	}
	return &difference{path: path, got: got}
}

func differFields(want, got map[string]any, path string) *difference {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		value, present := got[name]
		if !present {
			return &difference{path: path + "." + name, missing: true}
		}
		if d := differ(want[name], value, path+"."+name); d != nil {
			return d
		}
	}
	return nil
}

// includes reports whether each wanted item can have an item to itself, in any
// order. A later one may take an earlier one's item, if that one finds another.
func includes(items, want []any) bool {
	takenBy := map[int]int{}
	var place func(w int, tried map[int]bool) bool
	place = func(w int, tried map[int]bool) bool {
		for i, item := range items {
			if tried[i] || differ(want[w], item, "") != nil {
				continue
			}
			tried[i] = true
			if other, taken := takenBy[i]; !taken || place(other, tried) {
				takenBy[i] = w
				return true
			}
		}
		return false
	}
	for w := range want {
		if !place(w, map[int]bool{}) {
			return false
		}
	}
	return true
}

// sameScalar compares numbers by value and all else by spelling, since forms
// have only text, and YAML reads a postcode as a number.
func sameScalar(want, got any) bool {
	switch got := got.(type) {
	case json.Number:
		if number, ok := want.(json.Number); ok {
			return sameNumber(number, got)
		}
	case nil:
		return want == nil
	case map[string]any, []any:
		return false
	}
	return want != nil && fmt.Sprint(want) == fmt.Sprint(got)
}

// sameNumber keeps more digits than a float64, which would confuse long ids.
func sameNumber(a, b json.Number) bool {
	const bits = 256
	x, _, errX := big.ParseFloat(a.String(), 10, bits, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b.String(), 10, bits, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
