// Package proc runs other programs. Those that Start begins never outlive errand.
package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Process is a running program. It and all that it starts end with errand, also
// when errand is killed, and a terminal's Ctrl-C does not reach them.
type Process struct {
	done chan struct{}
	err  error
	kill func()
}

// Start starts a command that has not been given process attributes of its own.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.WaitDelay = time.Second
	kill, err := startTree(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{}), kill: sync.OnceFunc(kill)}
	go func() {
		p.err = wait(cmd)
		close(p.done)
	}()
	return p, nil
}

// Done is closed when the program has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the program to exit, and says how it did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop kills the program and all that it started. Every Process needs it, also
// one that has exited.
func (p *Process) Stop() {
	p.kill()
	<-p.done
}

// Run runs a command to its end, and gives the last of its output with an error.
// What the command leaves running stays.
func Run(cmd *exec.Cmd) error {
	var output Tail
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	return output.Explain(wait(cmd))
}

func wait(cmd *exec.Cmd) error {
	// A descendant that holds the output open does not make the program a failure.
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// Tail keeps the last lines written to it. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 2000

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > tailSize {
		// Whole lines go, so that no secret is cut into a part that masking misses.
		_, rest, _ := strings.Cut(string(t.data[len(t.data)-tailSize:]), "\n")
		t.data = append(t.data[:0], rest...)
	}
	return len(p), nil
}

// String returns the kept output.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.data), "?"))
}

// Explain adds the kept output to an error. It returns nil for nil.
func (t *Tail) Explain(err error) error {
	output := t.String()
	if err == nil || output == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, output)
}
