package browser

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"errand/internal/cdp"
	"errand/internal/page"
)

const maxConsoleErrors = 200

// Console returns the first uncaught exceptions and console errors, masked.
func (s *Session) Console() []page.ConsoleError {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.console)
}

func (s *Session) watchConsole(conn *cdp.Session) *cdp.Pending {
	add := func(message, url string, stack *runtime.StackTrace, uncaught bool) {
		if len(s.console) >= maxConsoleErrors {
			return
		}
		if url == "" && stack != nil && len(stack.CallFrames) > 0 {
			url = stack.CallFrames[0].URL
		}
		mask := s.opts.Secrets.Mask
		s.console = append(s.console, page.ConsoleError{
			Message: shorten(mask(message)), URL: shorten(mask(url)), Uncaught: uncaught, AtMs: s.sinceStart(),
		})
	}
	on(s, conn, runtime.ExceptionThrown, func(e *runtime.EventExceptionThrown) {
		add(thrown(e.ExceptionDetails), e.ExceptionDetails.URL, e.ExceptionDetails.StackTrace, true)
	})
	on(s, conn, runtime.ConsoleAPICalled, func(e *runtime.EventConsoleAPICalled) {
		if e.Type != runtime.ConsoleAPICalledTypeError {
			return
		}
		parts := make([]string, len(e.Args))
		for i, arg := range e.Args {
			parts[i] = printed(arg)
		}
		add(strings.Join(parts, " "), "", e.StackTrace, false)
	})
	return cdp.Send(conn, runtime.Enable, proto.Empty{})
}

// thrown returns an exception's message, without its stack.
func thrown(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	return printed(details.Exception)
}

func printed(value *runtime.RemoteObject) string {
	var text string
	if value.Type == runtime.RemoteObjectTypeString && json.Unmarshal(value.Value, &text) == nil {
		return text
	}
	text, _, _ = strings.Cut(value.Description, "\n    at ")
	return cmp.Or(text, string(value.Value), string(value.Type))
}
