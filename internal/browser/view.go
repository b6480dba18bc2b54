package browser

import (
	"context"
	"fmt"
	"sync"
	"time"

	"errand/internal/page"
	"errand/internal/snapshot"
)

// viewState is what the session remembers from one observation to the next.
type viewState struct {
	numberings map[*tab]*numbering
	owners     sync.Map // from frame.doc to the snapshot.Node that holds the frame

	last  sighting
	whole *snapshot.Scene // the whole page, if it has been read since
	wall  string          // the address of the bot wall that was noted last

	// window is what a reader of the text saw last, until it scrolls.
	window *snapshot.Window
	// textOnly says that the reader has no picture to keep in step with.
	textOnly bool
	// part is the part of an overfull viewport to show, for as long as the
	// reader stays at place. An empty place is wherever it has just scrolled to.
	part  int
	place string

	// foreseen is the sight of the observation that will follow the action under way.
	foreseen *page.Sight
	// glimpsing is how long that action has walked for it.
	glimpsing time.Duration
	// guarded are the frames that watch for a press that goes astray.
	guarded []*frame
	// check, if set, verifies the action under way once the page has settled.
	check func(context.Context) error
}

// sighting is an observation, as far as the next one is compared with it.
type sighting struct {
	state   string
	scene   *snapshot.Scene // under a dialog, the one before it
	content string          // the scene's own state
	tabs    int
	dialog  bool
}

// numbering is the refs of one tab's document. They start over with each
// document, so that a page reads the same whenever it is reached.
type numbering struct {
	document string
	refs     snapshot.Refs
	// told says that the agent has been shown these refs. Until then, any that it
	// uses are those of an earlier document.
	told bool
}

// describe fills in what an observation says of the page's content.
func (s *Session) describe(ctx context.Context, t *tab, sight page.Sight, obs *page.Observation) error {
	v := &s.view
	if obs.Dialog != nil {
		v.describeDialog(sight, obs)
		return nil
	}
	scene, err := s.scene(ctx, t, walkFor(sight))
	if err != nil {
		return err
	}
	if place := scene.Place(); place != v.place {
		if v.place != "" {
			v.part = 0
		}
		v.place = place
	}
	obs.View, v.window, v.whole = scene.Glance(), nil, nil
	v.textOnly = !sight.Pixels
	if sight.Text {
		v.window = scene.Show(obs, v.part)
		obs.Text, obs.View, v.part = v.window.Text, v.window.View, v.window.Part
	}
	if sight.Beyond {
		obs.View = scene.Whole()
	}
	if sight.Whole {
		if obs.View, err = s.viewNaming(ctx, t, scene, sight.Named); err != nil {
			return err
		}
	}
	now := sighting{scene: scene, content: scene.State(), tabs: len(obs.Tabs)}
	now.state = snapshot.Digest(now.content, fmt.Sprint(v.part, now.tabs))
	obs.Change, obs.FocusOnly = v.last.changeTo(now)
	obs.State, v.last = now.state, now
	v.noteWall(scene, obs)
	return nil
}

// describeDialog stands in for the page, which cannot be read while a dialog is open.
func (v *viewState) describeDialog(sight page.Sight, obs *page.Observation) {
	obs.View = &page.View{Elements: []page.Element{}}
	if sight.Text {
		obs.Text = snapshot.DialogText(obs)
	}
	obs.State = snapshot.Digest(obs.URL, obs.Dialog.Type, obs.Dialog.Message)
	if v.last.state != "" && v.last.state != obs.State {
		obs.Change = "a " + obs.Dialog.Type + " dialog opened"
	}
	v.last.state, v.last.dialog = obs.State, true
}

func (before sighting) changeTo(now sighting) (text string, focusOnly bool) {
	switch {
	case before.state == "" || before.state == now.state:
		return "", false
	case before.scene != nil && before.content != now.content:
		return snapshot.Change(before.scene, now.scene)
	case before.dialog:
		return "the dialog closed", false
	case before.tabs != now.tabs:
		return "a tab opened or closed", false
	}
	return "another part of the page is shown", false
}

func (v *viewState) noteWall(scene *snapshot.Scene, obs *page.Observation) {
	words := scene.BotWall(obs.Title)
	if words == "" {
		v.wall = ""
	} else if v.wall != obs.URL {
		v.wall = obs.URL
		obs.Notes = append(obs.Notes, page.Note{
			Kind: page.NoteBotWall, Subject: obs.URL, Message: "The page has a bot check or CAPTCHA: " + words + ".",
		})
	}
}

// viewNaming returns a view with every element that has one of the names, or with
// no names, every element. It walks again only if the scene may lack some.
func (s *Session) viewNaming(ctx context.Context, t *tab, scene *snapshot.Scene, names []string) (*page.View, error) {
	if !scene.Partial() {
		return scene.Whole(), nil
	}
	if len(names) == 0 || !scene.Names(names) {
		return s.wholeView(ctx, t)
	}
	for _, f := range t.frames() {
		// An inner frame may not have been walked at all.
		var mentions bool
		if err := f.ask(ctx, &mentions, "mentionsAny", names, f.parent == nil); err != nil || mentions {
			return s.wholeView(ctx, t)
		}
	}
	return scene.Whole(), nil
}

// wholeView walks all of the page.
func (s *Session) wholeView(ctx context.Context, t *tab) (*page.View, error) {
	scene, err := s.scene(ctx, t, walkOptions{Acting: true})
	if err != nil {
		return nil, err
	}
	s.view.whole = scene
	return scene.Whole(), nil
}

// scene walks the tab's frames and joins them.
func (s *Session) scene(ctx context.Context, t *tab, options walkOptions) (*snapshot.Scene, error) {
	frames := t.frames()
	top, err := s.walk(ctx, frames, frames[0], options)
	if err != nil {
		return nil, err
	}
	n := s.view.numberingOf(t, top.Document)
	n.told = n.told || options.Acting
	mask := s.opts.Secrets.Mask
	return snapshot.NewScene(mask(frames[0].url), top, &n.refs, mask), nil
}

func (v *viewState) numberingOf(t *tab, document string) *numbering {
	if v.numberings == nil {
		v.numberings = map[*tab]*numbering{}
	}
	if n := v.numberings[t]; n == nil || n.document != document {
		v.numberings[t] = &numbering{document: document}
	}
	return v.numberings[t]
}
