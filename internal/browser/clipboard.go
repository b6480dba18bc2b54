package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/runtime"

	"errand/internal/cdp"
)

// copiedBinding is the function by which js/clipboard.js reports a copy.
const copiedBinding = "errandCopied"

// clipboard is a browser's one clipboard, which its sessions must not share. Each
// remembers the text that it copied, and puts that back before it pastes.
type clipboard struct {
	pasting sync.Mutex
	writer  atomic.Pointer[Session] // whose content it holds
}

// allowCopying lets a page's Copy button work, as it does for a person.
func (s *Session) allowCopying(ctx context.Context) error {
	_, err := ask(ctx, s.proc, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-write"},
		Setting:    cdpbrowser.PermissionSettingGranted, BrowserContextID: s.context,
	})
	return err
}

func (s *Session) watchCopies(conn *cdp.Session) *cdp.Pending {
	on(s, conn, runtime.BindingCalled, func(e *runtime.EventBindingCalled) {
		s.copied = e.Payload
		s.proc.clipboard.writer.Store(s)
	})
	return cdp.Send(conn, runtime.AddBinding, runtime.AddBindingParams{Name: copiedBinding, ExecutionContextName: worldName})
}

// pasteWith calls press, which pastes, while the clipboard holds the session's own content.
func (t *tab) pasteWith(ctx context.Context, press func() error) error {
	s, shared := t.s, &t.s.proc.clipboard
	shared.pasting.Lock()
	defer shared.pasting.Unlock()
	// The answer comes after the report of any copy that this page has made.
	if err := t.ping(ctx); err != nil {
		return err
	}
	if shared.writer.Swap(s) != s {
		var text []byte
		s.locked(func() { text, _ = json.Marshal(s.copied) }) // Any string can be encoded.
		top := t.top()
		if _, err := send(ctx, top, runtime.Evaluate, runtime.EvaluateParams{
			Expression: fmt.Sprintf("errandClipboard.restore(%s)", text), UniqueContextID: top.own.unique, UserGesture: new(true),
		}); err != nil {
			return err
		}
	}
	return press()
}
