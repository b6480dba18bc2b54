package task

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"errand/internal/pattern"
)

func isPath(address string) bool {
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") && !strings.HasPrefix(address, `/\`)
}

var credentials = regexp.MustCompile(`^\w+://[^/?#]*@`)

// wrongURL says why the text is not an absolute web address, or nothing. want
// completes "must be ...".
func wrongURL(address, want string) string {
	switch {
	case credentials.MatchString(address):
		return "must not hold user:pass@, because URLs are stored with each run; use basicAuth"
	case pattern.Origin(address) == "":
		return "must be " + want + ", not " + quote(address)
	}
	return ""
}

const aURL = "an http or https URL"

var (
	trimmed     = as(text, strings.TrimSpace)
	absoluteURL = trimmed.check(func(address string) string { return wrongURL(address, aURL) })
	urlOrPath   = trimmed.check(func(address string) string {
		return unless(isPath(address), wrongURL(address, aURL+" or a path that begins with /"))
	})
	entryURL = templated(urlOrPath, notInPublic)

	hostSyntax = regexp.MustCompile(`^((\*\.)?[\pL\pN_][\pL\pM\pN_-]*(\.[\pL\pM\pN_-]+)*\.?|\[[0-9a-fA-F:.]+\])(:\d{1,5})?$`)
	host       = text.check(func(s string) string {
		if u, err := url.Parse(s); err == nil && u.Host != "" {
			return fmt.Sprintf("must be a host, not a URL; did you mean %s?", quote(u.Hostname()))
		}
		return unless(hostSyntax.MatchString(s), "must be a host such as example.com or *.example.com, not "+quote(s))
	})
	hosts = oneOrMore(host, someOf(host))

	// A pattern that matches nothing would fail every run, or forbid nothing.
	wholePattern = trimmed.check(func(p string) string {
		return unless(pattern.Whole(p) || strings.HasPrefix(p, "{{"),
			fmt.Sprintf("%s can match no URL, because a pattern matches the whole of one; did you mean %s?", quote(p), quote("**"+strings.Trim(p, "*")+"**")))
	})
	urlPattern   = templated(wholePattern, "")
	blockPattern = templated(wholePattern, notInPublic)
)
