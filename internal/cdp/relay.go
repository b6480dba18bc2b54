package cdp

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"sync"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/sync/errgroup"
)

// Relay stands between the browser and a second client, until ctx is done, and returns
// the address for that client. It calls uses, and waits for it, before the client
// navigates a tab or brings one forward, which the browser reports to nobody. And it
// keeps the client from closing the browser.
func Relay(ctx context.Context, endpoint string, uses func(target.ID)) (string, error) {
	address, err := url.Parse(endpoint)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	browser := address.Host
	// This proxy leaves the Host header alone, so the browser's listings name the relay.
	listings := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: browser})
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Upgrade") == "" {
				listings.ServeHTTP(w, r)
				return
			}
			l := link{uses: uses}
			l.targets.Store("", path.Base(r.URL.Path)) // A client may connect to one tab.
			l.serve(ctx, w, r, "ws://"+browser+r.URL.Path)
		}),
	}
	go server.Serve(listener) //nolint:errcheck // It returns when the server closes.
	context.AfterFunc(ctx, func() { server.Close() })
	address.Host = listener.Addr().String()
	return address.String(), nil
}

// link is one connection of a client.
type link struct {
	uses    func(target.ID)
	targets sync.Map // the ids of tabs, by session id
}

func (l *link) serve(ctx context.Context, w http.ResponseWriter, r *http.Request, endpoint string) {
	browser, _, err := websocket.Dial(ctx, endpoint, nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		http.Error(w, fmt.Sprint("the browser refused: ", err), http.StatusBadGateway)
		return
	}
	defer browser.CloseNow() //nolint:errcheck // It may be closed already.
	// Like the browser's own port, this refuses the origins of web pages.
	client, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer client.CloseNow() //nolint:errcheck // It may be closed already.
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return pump(ctx, client, browser, l.command) })
	both.Go(func() error { return pump(ctx, browser, client, l.event) })
	_ = both.Wait() // Either side may hang up.
}

func pump(ctx context.Context, from, to *websocket.Conn, pass func([]byte) []byte) error {
	from.SetReadLimit(-1)
	for {
		kind, message, err := from.Read(ctx)
		if err != nil {
			return err
		}
		if err := to.Write(ctx, kind, pass(message)); err != nil {
			return err
		}
	}
}

func (l *link) command(message []byte) []byte {
	switch gjson.GetBytes(message, "method").Str {
	case "Target.activateTarget":
		l.uses(target.ID(gjson.GetBytes(message, "params.targetId").Str))
	case "Page.bringToFront", "Page.navigate":
		if id, ok := l.targets.Load(gjson.GetBytes(message, "sessionId").Str); ok {
			l.uses(target.ID(id.(string)))
		}
	case "Browser.close":
		message, _ = sjson.SetBytes(message, "method", "Browser.getVersion") // The path is valid.
	}
	return message
}

func (l *link) event(message []byte) []byte {
	if gjson.GetBytes(message, "method").Str == "Target.attachedToTarget" {
		if params := gjson.GetBytes(message, "params"); params.Get("targetInfo.type").Str == "page" {
			l.targets.Store(params.Get("sessionId").Str, params.Get("targetInfo.targetId").Str)
		}
	}
	return message
}
