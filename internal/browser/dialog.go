package browser

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/inspector"
	cdppage "github.com/chromedp/cdproto/page"

	"errand/internal/cdp"
	"errand/internal/page"
)

// driverGrace is how long a driver has to answer a dialog before errand does.
const driverGrace = 2 * time.Second

func (t *tab) watchDialogs(conn *cdp.Session) {
	if conn != t.conn {
		// The dialogs of all frames are reported by the tab.
		on(t.s, conn, inspector.TargetCrashed, func(*inspector.EventTargetCrashed) { t.abandonFrames(conn) })
		return
	}
	on(t.s, conn, cdppage.JavascriptDialogOpening, t.dialogOpened)
	on(t.s, conn, cdppage.JavascriptDialogClosed, func(*cdppage.EventJavascriptDialogClosed) { t.dialogClosed() })
}

func (t *tab) dialogOpened(e *cdppage.EventJavascriptDialogOpening) {
	s, mask := t.s, t.s.opts.Secrets.Mask
	dialog := &page.Dialog{Type: string(e.Type), Message: shorten(mask(e.Message)), Default: shorten(mask(e.DefaultPrompt))}
	if e.Type == cdppage.DialogTypeBeforeunload {
		dialog.Message = "Leave this page? Changes that you made may not be saved."
	}
	t.dialogs++
	switch {
	case s.opts.Driver:
		s.note(page.NoteDialog, dialog.Type, "The page showed a dialog (%s): %q", dialog.Type, dialog.Message)
		t.answerLate(e.DefaultPrompt)
	case s.opts.AnswerDialogs && e.Type != cdppage.DialogTypeAlert && t == s.active:
		t.dialog, t.asked = dialog, e
		t.setTrouble(errDialog)
	default:
		s.note(page.NoteDialog, dialog.Type, "The page showed a dialog (%s), which was accepted: %q", dialog.Type, dialog.Message)
		t.answer(true, e.DefaultPrompt)
	}
}

// answerLate accepts the open dialog if the driver leaves it open.
func (t *tab) answerLate(text string) {
	s, opened := t.s, t.dialogs
	s.spawn(func() {
		select {
		case <-s.life.Done():
		case <-time.After(driverGrace):
			s.locked(func() {
				if t.dialogs == opened {
					t.answer(true, text)
				}
			})
		}
	})
}

// answer closes the open dialog. The caller holds the lock.
func (t *tab) answer(accept bool, text string) *cdp.Pending {
	return cdp.Send(t.conn, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
}

func (t *tab) dialogClosed() {
	t.dialogs++
	if t.dialog = nil; errors.Is(t.trouble, errDialog) {
		t.setTrouble(nil)
	}
}

func (t *tab) openDialog() *page.Dialog {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	return t.dialog
}

// answerDialog answers as the agent asked, and waits until the dialog is gone.
func (t *tab) answerDialog(ctx context.Context, accept bool, text string) error {
	s, dialog := t.s, t.openDialog()
	if dialog == nil {
		return refuse(page.Invalid, "no dialog is open")
	}
	text, err := s.fillSecrets(text, t.dialogURL())
	if err != nil {
		return err
	}
	s.locked(func() {
		if !accept && dialog.Type == string(cdppage.DialogTypeBeforeunload) {
			t.tree[0].requested = false
			t.tree[0].halt()
		}
		t.answer(accept, cmp.Or(text, t.asked.DefaultPrompt))
	})
	_, err = s.until(ctx, s.limits.hang, func() bool { return t.dialog != dialog })
	return err
}

func (t *tab) dialogURL() string {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	return t.asked.URL
}

// fileChooser is a page's request for files.
type fileChooser struct {
	conn *cdp.Session
	node proto.BackendNodeID
}

// interceptFileChooser keeps the system's file dialog, which no agent could
// operate, from opening.
func (t *tab) interceptFileChooser(conn *cdp.Session) *cdp.Pending {
	on(t.s, conn, cdppage.FileChooserOpened, func(e *cdppage.EventFileChooserOpened) {
		t.chooser = &fileChooser{conn, e.BackendNodeID}
	})
	return cdp.Send(conn, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
}

// takeChooser returns the file chooser that has opened since the last call, or nil.
func (t *tab) takeChooser() *fileChooser {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	chooser := t.chooser
	t.chooser = nil
	return chooser
}

// choose gives the chooser a file.
func (t *tab) choose(ctx context.Context, c *fileChooser, path string) error {
	return t.await(ctx, c.conn, cdp.Send(c.conn, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: c.node}))
}

// serveChooser answers a file chooser that an action opened, if the task leaves no
// doubt about the file. It reports whether the page got one.
func (t *tab) serveChooser(ctx context.Context) (bool, error) {
	s, chooser := t.s, t.takeChooser()
	if chooser == nil {
		return false, nil
	}
	names := slices.Sorted(maps.Keys(s.opts.Files))
	if len(names) != 1 || chooser.node == 0 {
		s.locked(func() {
			s.note(page.NoteDialog, "file", "The page asked for a file, and none was chosen. The task's files are: %q.", names)
		})
		return false, nil
	}
	s.locked(func() { s.note(page.NoteDialog, "file", "The page asked for a file, and was given %q.", names[0]) })
	return true, t.choose(ctx, chooser, s.opts.Files[names[0]])
}
