package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	proto "github.com/chromedp/cdproto/cdp"

	"errand/internal/cdp"
	"errand/internal/page"
	"errand/internal/secret"
	"errand/internal/words"
)

// Options describes the browser that one run sees.
type Options struct {
	Start    time.Time // AtMs counts from it; zero means now
	EntryURL string
	// AllowedDomains are where tabs may go, besides the entry host. With none,
	// they may also go where the entry URL redirects.
	AllowedDomains []string
	BlockRequests  []string      // URL patterns: logged, but never sent
	Viewport       page.Viewport // zero means 1280x800

	UserAgent, Locale, Timezone string

	// Headers and basic authentication go only to the entry origin and HeaderHosts.
	Headers            map[string]string
	HeaderHosts        []string
	Username, Password string

	StorageState []byte // in Playwright's format
	Secrets      *secret.Set
	Files        map[string]string // what may be uploaded, from name to path
	DownloadDir  string            // empty: downloads last only as long as the session

	AnswerDialogs bool // the agent answers dialogs other than alerts; otherwise all are accepted
	Pixels        bool // the agent acts on screenshots
	Driver        bool // the agent attaches to Endpoint, in a browser of the session's own

	// Keep says which requests a full log must still take, with their bodies.
	Keep func(method, url string) bool
	// OnFrame gets the recording, one frame at a time. Nil records nothing.
	OnFrame func(jpeg []byte, at time.Time)
}

// limits are the bounds that keep one page from exhausting a run or a machine.
type limits struct {
	hang          time.Duration // for a page to answer a command
	navigation    time.Duration // for a server to send a document
	settle        time.Duration // for what an action started
	tabs          int           // open at once; further ones are closed unseen, and as many again end the session
	requests      int
	downloadBytes int64
}

// maxNotes bounds the notes of one observation.
const maxNotes = 20

// Session is one run's share of a browser: its tabs, cookies and storage.
//
// Enter, Settle, Observe, Act and StorageState are called one at a time. Every
// other method is safe beside them.
type Session struct {
	opts    Options
	limits  limits
	proc    *process
	context proto.BrowserContextID
	view    viewState
	pointer pointer
	// camera admits one screenshot at a time.
	camera sync.Mutex
	// endpoint is set before the session is handed out.
	endpoint string

	// life ends, with the cause, when the session breaks or closes.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	close      func()

	// mu guards the rest, and the state of tabs. Event handlers run with it held.
	mu        sync.Mutex
	changed   chan struct{}   // closed at the next change; nil while nobody waits
	tabs      []*tab          // in the order of opening
	active    *tab            // never nil after Open; closed only if no tab is left
	closed    []proto.FrameID // the top frames of closed tabs, whose downloads may begin late
	opened    int
	refused   int // tabs beyond the limit
	documents int
	settled   int // the top document that was last waited for
	notes     []page.Note
	guard     guard
	log       netLog
	copied    string // the text that the session last put on the clipboard
	console   []page.ConsoleError
	downloads downloads
	step      step
	stage     chan *cdp.Session // takes the next tab, which backstage is opening
	origins   map[string]bool   // where storage may have been written
}

func newSession(p *process, id proto.BrowserContextID, opts Options, release func()) *Session {
	if opts.Start.IsZero() {
		opts.Start = time.Now()
	}
	opts.Viewport.Width, opts.Viewport.Height = cmp.Or(opts.Viewport.Width, 1280), cmp.Or(opts.Viewport.Height, 800)
	s := &Session{
		opts: opts, proc: p, context: id,
		limits: limits{
			hang: 20 * time.Second, navigation: 30 * time.Second, settle: 5 * time.Second,
			tabs: 20, requests: 5000, downloadBytes: 256 << 20,
		},
		guard:   newGuard(opts),
		log:     newNetLog(),
		origins: map[string]bool{},
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.background.Go(func() {
		select {
		case <-p.Done():
			s.end(errBrowserGone)
		case <-s.life.Done():
		}
	})
	s.close = sync.OnceFunc(func() {
		s.locked(func() { s.end(errClosed) })
		p.dispose(id)
		s.background.Wait()
		s.downloads.discard()
		release()
	})
	return s
}

func (s *Session) start(ctx context.Context) error {
	if err := s.acceptDownloads(ctx); err != nil {
		return err
	}
	if err := s.allowCopying(ctx); err != nil {
		return err
	}
	if err := s.restoreStorage(ctx); err != nil {
		return err
	}
	if _, err := s.newTab(ctx); err != nil {
		return err
	}
	s.takeNotes() // The first tab is no news.
	s.locked(s.record)
	return s.admitDriver()
}

// Close discards the session's tabs, cookies and storage. The log, the console
// and the list of downloads stay readable.
func (s *Session) Close() error {
	s.close()
	return nil
}

// Endpoint returns the WebSocket address to which a driver attaches. It is
// empty unless Options.Driver is set.
func (s *Session) Endpoint() string { return s.endpoint }

// URL returns the address of the active tab, unmasked.
func (s *Session) URL() string {
	return s.activeTab().top().url
}

// locked changes the session's state, and wakes whoever waits for it.
func (s *Session) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// until waits for a condition on the session's state, which it checks with the
// lock held, and reports whether it came to hold in time.
func (s *Session) until(ctx context.Context, limit time.Duration, holds func() bool) (bool, error) {
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	for {
		s.mu.Lock()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		ok, changed := holds(), s.changed
		s.mu.Unlock()
		if ok {
			return true, nil
		}
		select {
		case <-changed:
		case <-timeout.C:
			return false, nil
		case <-s.life.Done():
			return false, context.Cause(s.life)
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

func (s *Session) sleep(ctx context.Context, d time.Duration) error {
	_, err := s.until(ctx, d, func() bool { return false })
	return err
}

// on handles an event with the session locked.
func on[E any](s *Session, conn *cdp.Session, event proto.Event[E], handle func(*E)) {
	cdp.On(conn, event, func(e *E) { s.locked(func() { handle(e) }) })
}

// spawn lets a handler start work that waits. Close waits for it in turn.
// The caller holds the lock.
func (s *Session) spawn(work func()) {
	if s.life.Err() == nil {
		s.background.Go(work)
	}
}

// note keeps a remark for the next observation. The caller holds the lock.
func (s *Session) note(kind page.NoteKind, subject, format string, args ...any) {
	mask := s.opts.Secrets.Mask
	n := page.Note{Kind: kind, Subject: shorten(mask(subject)), Message: shorten(mask(fmt.Sprintf(format, args...)))}
	if len(s.notes) < maxNotes && !slices.Contains(s.notes, n) {
		s.notes = append(s.notes, n)
	}
}

func (s *Session) takeNotes() []page.Note {
	s.mu.Lock()
	defer s.mu.Unlock()
	notes := s.notes
	s.notes = nil
	return notes
}

func (s *Session) sinceStart() int64 { return time.Since(s.opts.Start).Milliseconds() }

// shorten bounds a text that a page chose. Mask first: a cut secret would not be found.
func shorten(text string) string { return words.Clip(text, 1000) }
