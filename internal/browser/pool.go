// Package browser runs tasks' pages in Chromium. It acts on them, waits for
// them to settle, pictures them, logs their requests and guards where they go.
package browser

import (
	"context"
	"errors"
	"sync"

	proto "github.com/chromedp/cdproto/cdp"

	"errand/internal/cdp"
)

// PoolOptions says which browser a pool runs, and how it reaches sites.
type PoolOptions struct {
	Path              string
	Headed, NoSandbox bool
	Proxy             string // an http, https or socks5 URL
	CACert            string // the path of a PEM file with further certificate authorities
	// Solo promises one session at a time. Screenshots then take a frame less, by a
	// method with which a tab that crashes during one takes the whole browser down.
	Solo bool
}

// Pool opens sessions in one shared browser, and gives each driver its own.
type Pool struct {
	opts PoolOptions
	// launching admits one launch of the shared browser at a time.
	launching chan struct{}

	mu      sync.Mutex
	closed  bool
	version string
	shared  *process
	running map[*process]bool
}

// NewPool returns a pool that has launched nothing yet.
func NewPool(opts PoolOptions) *Pool {
	return &Pool{opts: opts, launching: make(chan struct{}, 1), running: map[*process]bool{}}
}

// Start launches the shared browser now, to report trouble early.
func (p *Pool) Start(ctx context.Context) error {
	_, err := p.sharedProcess(ctx)
	return err
}

// Version returns the browser's name and version, once one has been launched.
func (p *Pool) Version() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.version
}

// Open returns a fresh session on about:blank. A browser that has died is
// launched anew. ctx bounds only the call, not the session's life.
func (p *Pool) Open(ctx context.Context, opts Options) (*Session, error) {
	if opts.Driver {
		proc, err := p.launch(ctx, true)
		if err != nil {
			return nil, err
		}
		return proc.open(ctx, opts, func() { p.retire(proc) })
	}
	proc, err := p.sharedProcess(ctx)
	if err != nil {
		return nil, err
	}
	return proc.open(ctx, opts, func() {})
}

// Close ends every browser of the pool.
func (p *Pool) Close() error {
	p.mu.Lock()
	running := p.running
	p.closed, p.running = true, nil
	p.mu.Unlock()
	for proc := range running {
		proc.close()
	}
	return nil
}

func (p *Pool) sharedProcess(ctx context.Context) (*process, error) {
	select {
	case p.launching <- struct{}{}:
		defer func() { <-p.launching }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if p.shared != nil {
		if p.shared.responds(ctx) {
			return p.shared, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		p.retire(p.shared)
	}
	var err error
	p.shared, err = p.launch(ctx, false)
	return p.shared, err
}

func (p *Pool) launch(ctx context.Context, driven bool) (*process, error) {
	route, err := newRoute(p.opts)
	if err != nil {
		return nil, err
	}
	switches := route.switches()
	if p.opts.Solo {
		switches = append(switches, "--enable-features=CDPScreenshotNewSurface")
	}
	b, err := cdp.Launch(ctx, cdp.LaunchOptions{
		Path: p.opts.Path, Headed: p.opts.Headed, NoSandbox: p.opts.NoSandbox, Port: driven, Args: switches,
	})
	if err != nil {
		return nil, err
	}
	proc := &process{Browser: b, route: route, sessions: map[proto.BrowserContextID]*Session{}}
	err = proc.listen(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		err = errors.New("the browser pool is closed")
	}
	if err != nil {
		proc.close()
		return nil, err
	}
	p.running[proc], p.version = true, b.Version
	return proc, nil
}

func (p *Pool) retire(proc *process) {
	p.mu.Lock()
	delete(p.running, proc)
	p.mu.Unlock()
	proc.close()
}
