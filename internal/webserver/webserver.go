// Package webserver starts a project's site for the length of a matrix.
package webserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"errand/internal/proc"
	"errand/internal/task"
)

// Start runs the project's command and waits until the site answers.
func Start(ctx context.Context, server task.WebServer, environ []string, transport http.RoundTripper) (stop func(), err error) {
	client := &http.Client{
		Transport: transport, Timeout: 10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if poll(ctx, client, server.URL) == nil {
		if server.Reuse {
			return func() {}, nil
		}
		return nil, fmt.Errorf("webServer: something already answers at %s; stop it, or set reuseExistingServer: true", server.URL)
	}

	var output proc.Tail
	cmd := proc.Shell(context.WithoutCancel(ctx), server.Command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = server.Dir, slices.Clone(environ), &output, &output
	for name, value := range server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	process, err := proc.Start(cmd)
	if err == nil {
		if err = await(ctx, client, server, process); err == nil {
			return process.Stop, nil
		}
		process.Stop()
	}
	return nil, output.Explain(fmt.Errorf("webServer: %w", err))
}

func await(ctx context.Context, client *http.Client, server task.WebServer, process *proc.Process) error {
	deadline, exited := time.After(server.Timeout), process.Done()
	for {
		last := poll(ctx, client, server.URL)
		if last == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
			if err := process.Wait(); err != nil {
				return fmt.Errorf("the command failed before the site answered: %w", err)
			}
			exited = nil // It may have left the server running in the background.
		case <-deadline:
			return fmt.Errorf("%s did not answer within %s (%w)", server.URL, server.Timeout, last)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// poll takes a request for a login as an answer, but not a missing page.
func poll(ctx context.Context, client *http.Client, url string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	req.Close = true
	response, err := client.Do(req)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusNotFound {
		return errors.New(response.Status)
	}
	return nil
}
