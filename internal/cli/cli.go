// Package cli is errand's command line: flags, wiring and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"errand/internal/report"
	"errand/internal/runner"
)

// The exit codes.
const (
	exitFailed      = 1
	exitBadInput    = 2 // also any error that has no code of its own
	exitUndecided   = 3
	exitInterrupted = 130
)

// version is set by release builds.
var version = "0.2.0-dev"

// Env is everything that a command takes from its process.
type Env struct {
	Args           []string
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// exit is an error with its own exit code. It prints nothing if it wraps nothing.
type exit struct {
	code int
	err  error
}

func (e exit) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

// Main runs the process's command and returns its exit code. The first interrupt
// ends the command in good order; a second ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A reader such as head must not kill a matrix that is being paid for.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	log.SetOutput(io.Discard) // Google's SDK logs advice about keys that errand does not give it.
	// Most of the heap is pictures, which cost a collection next to nothing.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	// A small heap would be collected in every step. These bytes are never touched,
	// so they put collections off and take no memory.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	return Run(ctx, &Env{Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
}

// Run runs one command and returns its exit code.
func Run(ctx context.Context, env *Env) int {
	err := rootCommand(env).ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if message := err.Error(); message != "" && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(env.Stderr, "errand: "+report.PlainLines(message))
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if e, ok := errors.AsType[exit](err); ok {
		return e.code
	}
	return exitBadInput
}

func rootCommand(env *Env) *cobra.Command {
	root := &cobra.Command{
		Use:           "errand",
		Short:         "Test whether AI agents can complete tasks on a website",
		Example:       "  errand demo\n  errand init --url https://shop.example.com\n  errand run tasks --models claude-opus-4-8,browser-use -k 3",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(append([]string{}, env.Args...)) // Given nil, cobra would read os.Args.
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		runCommand(env), validateCommand(env), demoCommand(env), lookCommand(env), reportCommand(env),
		baselineCommand(env), diffCommand(env),
		mergeCommand(env), workerCommand(env),
		initCommand(env), installCommand(env), doctorCommand(env), schemaCommand(env),
	)
	return root
}

// flagsOnly refuses arguments. likely is the flag, if any, that a stray one was meant for.
func flagsOnly(likely string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		hint := fmt.Sprintf("see `%s --help`", cmd.CommandPath())
		if likely != "" {
			hint = fmt.Sprintf("did you mean `%s %s`?", likely, strings.Join(args, ","))
		}
		return fmt.Errorf("`%s` takes only flags, not %q; %s", cmd.CommandPath(), args[0], hint)
	}
}

func (e *Env) getenv(name string) string { return runner.Getenv(e.Environ, name) }

// say prints a line of progress.
func (e *Env) say(format string, args ...any) {
	fmt.Fprintln(e.Stderr, report.PlainLines(fmt.Sprintf(format, args...)))
}

// print prints a line of the result.
func (e *Env) print(format string, args ...any) {
	fmt.Fprintln(e.Stdout, report.PlainLines(fmt.Sprintf(format, args...)))
}

// terminal returns the size of the terminal behind a stream, if there is one that
// takes escape codes.
func (e *Env) terminal(stream any) (width, height int, ok bool) {
	f, isFile := stream.(*os.File)
	if !isFile || e.getenv("TERM") == "dumb" {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(f.Fd()))
	return width, height, err == nil && width > 0
}
