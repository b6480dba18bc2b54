// Package demo serves the embedded practice sites and holds their tasks.
//
// Each visitor has state of their own on the server, so runs in parallel never
// meet. The pages load nothing from another origin.
package demo

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"
)

//go:embed templates static/*.js static/*.css tasks
var files embed.FS

// Options configures the practice sites.
type Options struct {
	// Seed shuffles the order of lists and varies prices and times. Every task
	// holds for every seed. Zero gives the natural order.
	Seed int64
	// Addr is where Start listens. Empty means a free loopback port.
	Addr string
}

// Site is a running server of all the practice sites.
type Site struct {
	// URL is the origin, with no trailing slash.
	URL string

	http *http.Server
}

// Start serves the practice sites until Close.
func Start(o Options) (*Site, error) {
	listener, err := net.Listen("tcp", cmp.Or(o.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("serve the practice sites: %w", err)
	}
	s := &Site{URL: "http://" + listener.Addr().String()}
	s.http = &http.Server{Handler: newServer(o), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It returns when Close is called.
	return s, nil
}

// Close stops the server and drops its connections.
func (s *Site) Close() error { return s.http.Close() }

// Tasks returns the task files, *.yaml. Each entryUrl is a path.
func Tasks() fs.FS {
	tasks, err := fs.Sub(files, "tasks")
	if err != nil {
		panic(err) // Only an invalid name fails.
	}
	return tasks
}
