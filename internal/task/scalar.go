package task

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/money"
)

// anyText is any single value, as it was spelled.
var anyText = shape[string]{"text", []kind{scalar},
	func(_ *reader, n *node) string { return n.text },
	fixed(jsonschema.Schema{Types: []string{"string", "number", "boolean"}}),
}

var text = anyText.check(func(s string) string { return unless(strings.TrimSpace(s) != "", "must not be empty") })

var numberSign = regexp.MustCompile(`^#\d`)

// uncut refuses a value whose line goes on with a comment that looks like the rest
// of the value, as in: text: Order #1001.
func uncut(s shape[string], rest *regexp.Regexp) shape[string] {
	return convert(s, func(r *reader, n *node, value string) string {
		if rest.MatchString(n.comment) {
			r.fail(n, "YAML reads %s as a comment; put the whole value in quotes, or a space after the #", quote(n.comment))
		}
		return value
	})
}

// parsed is a single value that parse accepts.
func parsed[T any](want string, schema jsonschema.Schema, parse func(string) (T, bool)) shape[T] {
	return shape[T]{want, []kind{scalar}, func(r *reader, n *node) T {
		value, ok := parse(n.text)
		if !ok {
			r.fail(n, "must be %s, not %s", want, n)
		}
		return value
	}, fixed(schema)}.refine((*definitions).orParam)
}

// matching is text that fits an expression, which JavaScript must read alike.
func matching(expr, want string) shape[string] {
	re := regexp.MustCompile(expr)
	schema := jsonschema.Schema{Types: []string{"string", "number", "boolean"}, Pattern: expr}
	return parsed(want, schema, func(s string) (string, bool) { return s, re.MatchString(s) })
}

func choice(words ...string) shape[string] {
	return shape[string]{series(words, "or"), []kind{scalar}, func(r *reader, n *node) string {
		if !slices.Contains(words, n.text) {
			r.fail(n, "unknown value %s%s", n, suggest(n.text, words))
			return ""
		}
		return n.text
	}, fixed(jsonschema.Schema{Enum: enum(words)})}.refine((*definitions).orParam)
}

// anyCase is a choice of upper-case words that may be written in any case.
func anyCase(words ...string) shape[string] {
	exact := choice(words...)
	s := exact
	s.decode = func(r *reader, n *node) string {
		if word := strings.ToUpper(n.text); slices.Contains(words, word) {
			return word
		}
		return exact.decode(r, n)
	}
	return s.refine(func(_ *definitions, schema *jsonschema.Schema) *jsonschema.Schema {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema, {Type: "string", Pattern: inAnyCase(words)}}}
	})
}

func inAnyCase(words []string) string {
	return "^(" + regexp.MustCompile(`[A-Z]`).ReplaceAllStringFunc(strings.Join(words, "|"), func(c string) string {
		return "[" + c + strings.ToLower(c) + "]"
	}) + ")$"
}

var (
	trueWords  = []string{"TRUE", "YES", "ON"}
	falseWords = []string{"FALSE", "NO", "OFF"}

	boolean = parsed("true or false",
		jsonschema.Schema{Types: []string{"boolean", "string"}, Pattern: inAnyCase(slices.Concat(trueWords, falseWords))},
		parseBool)
)

func parseBool(s string) (value, ok bool) {
	value = slices.Contains(trueWords, strings.ToUpper(s))
	return value, value || slices.Contains(falseWords, strings.ToUpper(s))
}

// Numbers are decimal, so 010 is ten, and may be in quotes.
var decimal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

func numeric(want, schemaType string, least, most float64) shape[float64] {
	schema := jsonschema.Schema{Types: []string{schemaType, "string"}, Pattern: decimal.String(), Minimum: &least, Maximum: &most}
	return parsed(want, schema, func(s string) (float64, bool) {
		f, err := strconv.ParseFloat(s, 64)
		return f, err == nil && decimal.MatchString(s) && f >= least && f <= most && (schemaType == "number" || f == math.Trunc(f))
	})
}

func number(what string, least, most float64) shape[float64] {
	plain := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	return numeric(fmt.Sprintf("%s from %s to %s", what, plain(least), plain(most)), "number", least, most)
}

func integer(least, most int) shape[int] {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	return as(numeric(want, "integer", float64(least), float64(most)), func(f float64) int { return int(f) })
}

func dollars(least, most float64) shape[money.USD] {
	return as(number("a plain number of dollars", least, most), money.FromDollars)
}

var (
	// A cap of zero would mean none, so the least is above it.
	runCap  = dollars(0.000001, 1000)
	seconds = as(number("a plain number of seconds", 0.1, 86400), func(s float64) time.Duration {
		return time.Duration(s * float64(time.Second))
	})

	localPath    = convert(text, func(_ *reader, n *node, path string) string { return n.resolve(path) })
	existingFile = localPath.check(func(path string) string {
		info, err := os.Stat(path)
		return unless(err == nil && info.Mode().IsRegular(), fmt.Sprintf("there is no file %q", path))
	})
	existingDir = localPath.check(func(path string) string {
		info, err := os.Stat(path)
		return unless(err == nil && info.IsDir(), fmt.Sprintf("there is no folder %q", path))
	})

	variableName = matching(`^[A-Za-z_][A-Za-z0-9_]*$`, "the name of an environment variable, such as SHOP_PASSWORD")
)
