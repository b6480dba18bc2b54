package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"errand/internal/cdp"
)

// frame is one document of a tab, as it was at one moment. Once the frame has
// moved on to another document, calls give errGone.
type frame struct {
	id        proto.FrameID
	parent    *frame // nil at the top
	url       string
	failed    bool // it shows the browser's error page
	doc       int  // differs for each document of the session
	conn      *cdp.Session
	tab       *tab
	main, own world
}

// frames returns the tab's frames: the top first, and parents before children.
// It leaves out those that could not answer now.
func (t *tab) frames() []*frame {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	var list []*frame
	byID := map[proto.FrameID]*frame{}
	for _, f := range t.tree {
		parent := byID[f.parent]
		held := parent != nil && f.conn != parent.conn && (f.stuck || !f.navigating.IsZero())
		if f.parent != "" && (parent == nil || held) {
			continue
		}
		byID[f.id] = &frame{f.id, parent, f.url, f.failed, f.doc, f.conn, t, f.main, f.own}
		list = append(list, byID[f.id])
	}
	return list
}

func (t *tab) top() *frame { return t.frames()[0] }

// frame returns nil if there is no such frame.
func (t *tab) frame(id proto.FrameID) *frame {
	for _, f := range t.frames() {
		if f.id == id {
			return f
		}
	}
	return nil
}

// call runs a function in the frame's isolated world, awaits its result and
// decodes it into out, which may be nil. An argument is passed as JSON, unless
// it is a runtime.RemoteObjectID.
func (f *frame) call(ctx context.Context, out any, fn string, args ...any) error {
	result, err := f.invoke(ctx, f.own, true, fn, args)
	if err != nil || out == nil || result.Value == nil {
		return err
	}
	return decode(result.Value, out)
}

// decode reads what errand's scripts return. A page's text in it may hold lone surrogates.
func decode(data []byte, out any) error {
	return jsonv2.Unmarshal(data, out, jsonv2.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
}

// handle is call for a function that returns an object, or nothing.
func (f *frame) handle(ctx context.Context, fn string, args ...any) (runtime.RemoteObjectID, error) {
	result, err := f.invoke(ctx, f.own, false, fn, args)
	if err != nil {
		return "", err
	}
	return result.ObjectID, nil
}

func (f *frame) invoke(ctx context.Context, w world, byValue bool, fn string, args []any) (*runtime.RemoteObject, error) {
	if w.unique == "" {
		return nil, errGone
	}
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: fn, UniqueContextID: w.unique, ReturnByValue: &byValue, AwaitPromise: new(true),
	}
	for _, arg := range args {
		if id, ok := arg.(runtime.RemoteObjectID); ok {
			params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: id})
			continue
		}
		value, err := json.Marshal(arg)
		if err != nil {
			return nil, err
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	got, err := send(ctx, f, runtime.CallFunctionOn, params)
	if err == nil && got.ExceptionDetails != nil {
		err = fmt.Errorf("errand's script in the page failed: %s", thrown(got.ExceptionDetails))
	}
	return got.Result, err
}

// owner returns the element that holds the frame, in its parent's isolated world.
func (f *frame) owner(ctx context.Context) (runtime.RemoteObjectID, error) {
	got, err := send(ctx, f.parent, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
	if err != nil {
		return "", err
	}
	return f.parent.resolve(ctx, got.BackendNodeID)
}

// resolve returns a node of the frame as an object of its isolated world.
func (f *frame) resolve(ctx context.Context, node proto.BackendNodeID) (runtime.RemoteObjectID, error) {
	got, err := send(ctx, f, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: f.own.id})
	if err != nil {
		return "", err
	}
	return got.Object.ObjectID, nil
}

// send runs a command on the frame's target.
func send[P, R any](ctx context.Context, f *frame, command proto.Command[P, R], params P) (result R, err error) {
	pending := cdp.Send(f.conn, command, params)
	if err := f.tab.await(ctx, f.conn, pending); err != nil {
		return result, err
	}
	return result, pending.Decode(&result)
}

// await waits for commands that need the page's process. It gives up as soon as
// the page cannot answer, and says why.
func (t *tab) await(ctx context.Context, conn *cdp.Session, commands ...*cdp.Pending) error {
	s := t.s
	patience := time.NewTimer(s.limits.hang)
	defer patience.Stop()
	for len(commands) > 0 {
		s.mu.Lock()
		trouble, troubled := t.trouble, t.troubled
		s.mu.Unlock()
		if trouble != nil && !isClosed(commands[0].Done()) {
			return trouble
		}
		select {
		case <-commands[0].Done():
			if err := commands[0].Err(); err != nil {
				return t.explain(err)
			}
			commands = commands[1:]
			patience.Reset(s.limits.hang)
		case <-troubled:
		case <-patience.C:
			s.locked(func() { trouble = t.overdue(conn) })
			if trouble != nil {
				return trouble
			}
			patience.Reset(s.limits.hang)
		case <-s.life.Done():
			return context.Cause(s.life)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// overdue decides what a long silence of a target means. Nil means wait on.
func (t *tab) overdue(conn *cdp.Session) error {
	if conn != t.conn {
		t.abandonFrames(conn)
		return errGone
	}
	// The browser holds commands back while the tab waits for a document.
	if t.awaitsDocument() {
		return nil
	}
	t.setTrouble(ErrHung)
	return ErrHung
}

// abandonFrames does without the frames of a process that has hung or crashed.
func (t *tab) abandonFrames(conn *cdp.Session) {
	for _, f := range t.tree {
		if f.conn == conn {
			f.stuck, f.loading = true, false
		}
	}
}

// goneMessages are the ways in which the browser says that a command's document
// or node is no more. It has no error code for that.
var goneMessages = []string{
	"context", "Inspected target navigated or closed", "Not attached to an active page", "Promise was collected",
	"Could not find object", "No node", "Node with given id", "Frame with the given id", "Session with given id",
	"Target closed", "same JavaScript world",
}

func (t *tab) explain(err error) error {
	if errors.Is(err, cdp.ErrClosed) {
		return errBrowserGone
	}
	if errors.Is(err, cdp.ErrDetached) {
		return errGone
	}
	if refused, ok := errors.AsType[*cdp.Error](err); ok {
		if refused.Message == "Target crashed" {
			return errTabCrashed
		}
		for _, message := range goneMessages {
			if strings.Contains(strings.ToLower(refused.Message), strings.ToLower(message)) {
				return fmt.Errorf("%w (%w)", errGone, err)
			}
		}
	}
	return err
}
