// Package pattern matches URLs and hosts against the patterns of task files.
package pattern

import (
	"net/url"
	"regexp"
	"strings"
)

// Pattern is a compiled URL pattern. It matches a whole URL: ** stands for any
// text, * for any text without a slash, and ? for any one character.
type Pattern struct {
	re *regexp.Regexp
}

var (
	escape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
	piece  = regexp.MustCompile(`\*+|\?|[^*?]+`)
)

// Compile prepares a pattern. Every text is a pattern, and matching takes time
// linear in the length of the URL.
func Compile(pattern string) Pattern {
	expr := piece.ReplaceAllStringFunc(strings.ToValidUTF8(pattern, "\uFFFD"), func(p string) string {
		switch {
		case p == "?":
			return "."
		case p == "*":
			return "[^/]*"
		case p[0] == '*':
			return ".*"
		}
		return regexp.QuoteMeta(p)
	})
	return Pattern{regexp.MustCompile(`(?s)\A` + expr + `\z`)}
}

// Match reports whether the pattern matches the URL, either as the browser
// spells it or as a person would, with escapes such as %20 and %40 undone.
func (p Pattern) Match(address string) bool {
	if p.re.MatchString(address) {
		return true
	}
	return strings.Contains(address, "%") && p.re.MatchString(readable(address))
}

// readable undoes the escapes that do not change how a URL is divided.
func readable(address string) string {
	return escape.ReplaceAllStringFunc(address, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the expression admits only valid escapes
		if strings.ContainsAny(text, "/?#&=%") {
			return escaped
		}
		return text
	})
}

// Match compiles a pattern and matches one URL against it.
func Match(pattern, address string) bool { return Compile(pattern).Match(address) }

var (
	start = regexp.MustCompile(`^(?:(?:[htpsw?]*|about|blob|data)\*(?:\*|/[/*])|[a-z*?-]+:[/*?]|(?:about|blob|data):)`)
	// A browser puts a slash after the host.
	noPath = regexp.MustCompile(`^https?://[^/*?{]+$`)
)

// Whole reports whether the pattern has the form of a whole URL. One that does
// not, such as /cart, */cart or https://example.com, matches no web address.
func Whole(pattern string) bool { return start.MatchString(pattern) && !noPath.MatchString(pattern) }
