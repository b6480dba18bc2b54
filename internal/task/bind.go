package task

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"errand/internal/pattern"
)

// Binding is what a matrix fixes for all of its tasks.
type Binding struct {
	Today time.Time
	// BaseURL is what paths are resolved against. Empty means the project's.
	BaseURL string
	// Override also moves what the task says of its own origin to BaseURL's.
	Override bool
}

// Bind returns a copy of the task with dates filled in and every URL absolute.
func (t *Task) Bind(b Binding) (*Task, error) {
	site, err := t.site(b)
	if err != nil {
		return nil, fmt.Errorf("%s: task %s: %w", t.File, t.ID, err)
	}
	bound := rewriter(func(r role, s string) string {
		s = fillDates(r, s, b.Today)
		switch r {
		case asAddress:
			return site.resolve(site.move(s))
		case asPattern, asCode:
			return site.move(s)
		}
		return s
	}).task(*t)

	// What was blocked on the old origin stays blocked there too.
	for _, p := range t.BlockRequests {
		if p = fillDates(asPattern, p, b.Today); !slices.Contains(bound.BlockRequests, p) {
			bound.BlockRequests = append(bound.BlockRequests, p)
		}
	}
	bound.AllowedDomains = site.moveHosts(t.AllowedDomains)
	if len(bound.AllowedDomains) > 0 && !pattern.Host(bound.AllowedDomains, site.root.Host) {
		bound.AllowedDomains = append(bound.AllowedDomains, hostEntry(site.root))
	}
	return &bound, nil
}

func fillDates(r role, text string, today time.Time) string {
	return unescape(fill(text, func(name string) (string, bool) {
		day, err := date(name, today)
		switch r {
		case asRegexp:
			day = regexp.QuoteMeta(day)
		case asAddress:
			day = strings.ReplaceAll(day, " ", "%20")
		}
		return day, err == nil
	}))
}

// site is where a bound task runs, and where it no longer does.
type site struct {
	root *url.URL   // what paths are resolved against
	left []*url.URL // the origins that it was moved from
	// mention finds their hosts in a text, with the scheme or wildcard before
	// and the character after.
	mention *regexp.Regexp
}

func (t *Task) site(b Binding) (site, error) {
	base := cmp.Or(b.BaseURL, t.BaseURL)
	moved := b.Override && b.BaseURL != ""
	if !isPath(t.EntryURL) && !moved {
		base = pattern.Origin(t.EntryURL)
	}
	if base == "" {
		return site{}, fmt.Errorf("entryUrl %s is a path, and there is no base URL; pass --base-url, or set baseUrl in errand.yaml", quote(t.EntryURL))
	}
	if wrong := wrongURL(base, aURL); wrong != "" {
		return site{}, fmt.Errorf("the base URL %s", wrong)
	}
	root, err := url.Parse(base)
	if err != nil {
		return site{}, fmt.Errorf("the base URL: %w", err)
	}
	s := site{root: root}
	if moved {
		s.leave(t.EntryURL, t.BaseURL)
	}
	return s, nil
}

var hostAsWritten = regexp.MustCompile(`://([^/?#\\]*)`)

// leave notes the origins of these URLs as the ones to move away from.
func (s *site) leave(addresses ...string) {
	var spellings []string
	for _, address := range addresses {
		origin := pattern.Origin(address)
		u, err := url.Parse(origin)
		if origin == "" || err != nil || origin == pattern.Origin(s.root.String()) {
			continue
		}
		s.left = append(s.left, u)
		written := hostAsWritten.FindStringSubmatch(address)[1]
		spellings = append(spellings, regexp.QuoteMeta(u.Host), regexp.QuoteMeta(written))
	}
	if len(spellings) > 0 {
		// The same host is the same site under either scheme and its default port.
		s.mention = regexp.MustCompile(`(?i)(https?://|\*:?/{0,2})(?:` + strings.Join(spellings, "|") + `)(?::80|:443)?([^\pL\pN_.:-]|$)`)
	}
}

func (s site) move(text string) string {
	if s.mention == nil {
		return text
	}
	origin := pattern.Origin(s.root.String())
	return s.mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := s.mention.FindStringSubmatch(found)
		if strings.HasPrefix(found, "*") {
			_, host, _ := strings.Cut(origin, "://")
			return parts[1] + host + parts[2]
		}
		return origin + parts[2]
	})
}

// resolve joins text, because net/url would escape the braces of placeholders.
func (s site) resolve(address string) string {
	origin := pattern.Origin(s.root.String())
	if rest, ok := strings.CutPrefix(address, "./"); ok {
		return origin + strings.TrimSuffix(s.root.EscapedPath(), "/") + "/" + rest
	}
	if isPath(address) {
		return origin + address
	}
	return address
}

// moveHosts replaces each entry that would let a tab onto a site that was left.
func (s site) moveHosts(entries []string) (moved []string) {
	for _, entry := range entries {
		if slices.ContainsFunc(s.left, func(u *url.URL) bool { return pattern.Host([]string{entry}, u.Host) }) {
			entry = hostEntry(s.root)
		}
		if !slices.Contains(moved, entry) {
			moved = append(moved, entry)
		}
	}
	return moved
}

func hostEntry(u *url.URL) string { return strings.TrimSuffix(u.Host, ":"+u.Port()) }
