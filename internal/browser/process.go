package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"errand/internal/cdp"
)

// browserPatience bounds a command that no page can hold up.
const browserPatience = time.Minute

// process is one browser. It hands its events to the sessions that they concern.
type process struct {
	*cdp.Browser
	route     route
	clipboard clipboard

	mu sync.Mutex
	// sessions holds a driver's session under the empty id. It gets every target.
	sessions map[proto.BrowserContextID]*Session
}

// listen has every new tab and every worker that outlives a tab start paused.
func (p *process) listen(ctx context.Context) error {
	root := p.Root()
	root.OnAttach(func(conn *cdp.Session, info *target.Info) {
		if s := p.session(info.BrowserContextID); s != nil {
			s.locked(func() { s.attach(conn, info, nil) })
		} else {
			cdp.Send(conn, runtime.RunIfWaitingForDebugger, proto.Empty{})
		}
	})
	broadcast(p, cdpbrowser.DownloadWillBegin, (*Session).downloadBegan)
	broadcast(p, cdpbrowser.DownloadProgress, (*Session).downloadProgressed)
	return p.wait(ctx, append(p.route.trust(root), autoAttach(root, "page", "service_worker", "shared_worker"))...)
}

// broadcast gives every session an event that does not name its context.
func broadcast[E any](p *process, event proto.Event[E], handle func(*Session, *E)) {
	cdp.On(p.Root(), event, func(e *E) {
		p.mu.Lock()
		sessions := slices.Collect(maps.Values(p.sessions))
		p.mu.Unlock()
		for _, s := range sessions {
			s.locked(func() { handle(s, e) })
		}
	})
}

func autoAttach(conn *cdp.Session, types ...string) *cdp.Pending {
	var filter target.Filter
	for _, t := range types {
		filter = append(filter, target.FilterEntry{Type: t})
	}
	return cdp.Send(conn, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter,
	})
}

func (p *process) session(id proto.BrowserContextID) *Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.sessions[id]; s != nil {
		return s
	}
	return p.sessions[""]
}

// open starts a session. release runs when it closes, or fails to open.
func (p *process) open(ctx context.Context, opts Options, release func()) (*Session, error) {
	var created target.CreateBrowserContextResult
	if !opts.Driver {
		var err error
		if created, err = ask(ctx, p, target.CreateBrowserContext, target.CreateBrowserContextParams{}); err != nil {
			return nil, fmt.Errorf("opening a browser context: %w", err)
		}
	}
	s := newSession(p, created.BrowserContextID, opts, release)
	p.mu.Lock()
	p.sessions[s.context] = s
	p.mu.Unlock()
	if err := s.start(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("opening a tab: %w", err)
	}
	return s, nil
}

// dispose removes a session's context, with all that it holds.
func (p *process) dispose(id proto.BrowserContextID) {
	if id != "" {
		// It fails only in a broken browser, which the next Open replaces.
		_, _ = ask(context.Background(), p, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: id})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.sessions, id)
}

func (p *process) responds(ctx context.Context) bool {
	_, err := ask(ctx, p, cdpbrowser.GetVersion, proto.Empty{})
	return err == nil
}

func (p *process) close() {
	p.Close()
	p.route.close()
}

// wait waits for commands that the browser answers without a page's help.
func (p *process) wait(ctx context.Context, commands ...*cdp.Pending) error {
	ctx, cancel := context.WithTimeoutCause(ctx, browserPatience, fmt.Errorf("%w: it no longer answers", ErrCrashed))
	defer cancel()
	err := cdp.Wait(ctx, commands...)
	if err != nil && isClosed(p.Done()) {
		return errBrowserGone
	}
	return err
}

// ask runs a command on the browser itself.
func ask[P, R any](ctx context.Context, p *process, command proto.Command[P, R], params P) (result R, err error) {
	pending := cdp.Send(p.Root(), command, params)
	if err := p.wait(ctx, pending); err != nil {
		return result, err
	}
	return result, pending.Decode(&result)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
