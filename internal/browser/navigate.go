package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"errand/internal/cdp"
	"errand/internal/page"
)

// Enter loads the entry URL and waits until the page has settled. It fails if
// the site cannot be reached. A page with an error status has been reached.
func (s *Session) Enter(ctx context.Context) error {
	t, err := s.liveTab(ctx)
	if err != nil {
		return err
	}
	if err := s.begin(ctx, t, true); err != nil {
		return err
	}
	s.locked(func() { s.guard.learning = len(s.opts.AllowedDomains) == 0 })
	err = t.load(ctx, s.opts.EntryURL)
	s.locked(func() { s.guard.learning = false })
	if failure, ok := errors.AsType[*refusal](err); ok {
		return fmt.Errorf("cannot open the entry URL: %s", s.opts.Secrets.Mask(failure.message))
	}
	if err != nil && !interrupted(err) {
		return err
	}
	return s.Settle(ctx)
}

// navigate goes where an agent asked to, if the task allows it.
func (t *tab) navigate(ctx context.Context, typed string) error {
	s := t.s
	address, err := resolveAddress(typed, t.top().url)
	if err != nil {
		return err
	}
	if address, err = s.fillSecrets(address, address); err != nil {
		return err
	}
	return t.load(ctx, address)
}

// hostAndPort tells example.com:8080/x from an address with a scheme.
var hostAndPort = regexp.MustCompile(`^[^/:?#]+:\d+($|[/?#])`)

// resolveAddress reads an address as an address bar does, and also takes a path.
// Only the web is open to agents.
func resolveAddress(typed, current string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == blankURL {
		return typed, nil
	}
	base, err := url.Parse(current)
	if err != nil {
		base = &url.URL{}
	}
	scheme, _, found := strings.Cut(typed, ":")
	switch {
	case typed == "":
		return "", refuse(page.Invalid, "no URL is given")
	case strings.ContainsRune("/?#.", rune(typed[0])):
		if u, err := base.Parse(typed); err == nil {
			typed = strings.NewReplacer("%7B%7B", "{{", "%7D%7D", "}}").Replace(u.String())
		}
	case found && !strings.ContainsAny(scheme, "/?#[") && !hostAndPort.MatchString(typed):
		if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "https" {
			return "", refuse(page.Forbidden, "only http and https addresses can be opened, not %s:", scheme)
		}
	case base.Scheme == "http" && strings.HasPrefix(typed, base.Hostname()):
		typed = "http://" + typed
	default:
		typed = "https://" + typed
	}
	if hostOf(typed) == "" {
		return "", refuse(page.Invalid, "%q is not a web address", typed)
	}
	return typed, nil
}

// load sends the tab to an address, and waits until a document has come.
func (t *tab) load(ctx context.Context, address string) error {
	s := t.s
	got, err := send(ctx, t.top(), cdppage.Navigate, cdppage.NavigateParams{URL: address})
	if refused, ok := errors.AsType[*cdp.Error](err); ok && !errors.Is(err, errGone) {
		return refuse(page.Invalid, "%s: %s", refused.Message, address)
	}
	// A status with no body is still an answer: the browser shows its own page for it.
	if err != nil || got.ErrorText == "" || got.IsDownload || got.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.step.failure != nil {
		return s.step.failure
	}
	return refuse(page.LoadFailed, "%s did not load: %s.", address, got.ErrorText)
}

// awaitsDocument reports whether the tab is waiting for a server to send its
// document, and stops a wait that has gone on too long. The caller holds the lock.
func (t *tab) awaitsDocument() bool {
	top := t.tree[0]
	if top.navigating.IsZero() {
		return false
	}
	if limit := t.s.limits.navigation; time.Since(top.navigating) >= limit {
		top.navigating = time.Time{}
		t.s.fail(page.NoteLoadFailed, page.LoadFailed, top.destination, "%s did not answer within %v.", top.destination, limit)
		cdp.Send(t.conn, cdppage.StopLoading, proto.Empty{})
	}
	return true
}

// travel moves through the tab's history, by one entry back or forward.
func (t *tab) travel(ctx context.Context, by int64) error {
	top := t.top()
	history, err := send(ctx, top, cdppage.GetNavigationHistory, proto.Empty{})
	if err != nil {
		return err
	}
	i := history.CurrentIndex + by
	// The blank page on which a tab starts is not part of the agent's history.
	if i < 0 || i >= int64(len(history.Entries)) || i == 0 && history.Entries[0].URL == blankURL {
		if by < 0 {
			return refuse(page.Invalid, "there is no earlier page in this tab")
		}
		return refuse(page.Invalid, "there is no later page in this tab")
	}
	t.expectNavigation()
	_, err = send(ctx, top, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[i].ID})
	return err
}

func (t *tab) reload(ctx context.Context) error {
	t.expectNavigation()
	_, err := send(ctx, t.top(), cdppage.Reload, cdppage.ReloadParams{})
	return err
}

func (t *tab) expectNavigation() { t.s.locked(func() { t.tree[0].requested = true }) }

// openTab opens a tab for the agent, at an address if one is given.
func (s *Session) openTab(ctx context.Context, typed string) error {
	address := blankURL
	if typed != "" {
		var err error
		if address, err = resolveAddress(typed, s.URL()); err != nil {
			return err
		}
	}
	t, err := s.newTab(ctx)
	if err != nil || address == blankURL {
		return err
	}
	return t.navigate(ctx, address)
}
