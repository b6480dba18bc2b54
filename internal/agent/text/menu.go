package text

import (
	"fmt"
	"slices"

	"errand/internal/page"
	"errand/internal/words"
)

// Menu is the actions that are possible on a page, for a brain that can only choose.
type Menu []Offer

// Offer is one possible action.
type Offer struct {
	Action
	// Targets has no options for an action that takes no target.
	Targets List
	// Texts returns the texts that go with a target; it is nil for an action that
	// takes none. They are a list for each target, so that the text fits the target
	// even when the two are chosen independently.
	Texts func(target Option) List
}

// List is a question with its possible answers, in a deliberate order.
type List struct {
	// Key is short and unique in a menu, and the same for the same question.
	Key      string
	Question string
	Options  []Option
}

// Option is a possible answer. ID is short; Value is what goes in a Choice.
type Option struct{ ID, Label, Value string }

// The targets that are not controls.
const (
	wholePage = "page"
	focused   = "focused"
)

func (s *session) menu(sc scene) Menu {
	sc.controls = sc.likelyFirst()
	var menu Menu
	for _, action := range s.harness.Actions() {
		answers := action.Op == AcceptDialog || action.Op == DismissDialog
		if answers != (sc.obs.Dialog != nil) && action.Op != Stuck {
			continue
		}
		targets, texts := s.targets(action.Op, sc), s.texts(action.Op, sc)
		if texts != nil && action.Target != "" {
			targets = slices.DeleteFunc(targets, func(t Option) bool { return len(texts(t).Options) == 0 })
		}
		if action.Target != "" && len(targets) == 0 || action.Op == Back && len(s.history.lines) == 0 {
			continue
		}
		question := fmt.Sprintf("Suppose that the next action towards `goal` is %s. Which target should it have?", action.Op)
		menu = append(menu, Offer{action, List{string(action.Op) + "_target", question, targets}, texts})
	}
	return menu
}

func (s *session) targets(op Op, sc scene) []Option {
	switch op {
	case Click, Fill, Select, Drag, Upload:
		return sc.options(label, can(page.Kind(op)))
	case DoubleClick:
		return sc.options(short, func(e *page.Element) bool { return can(page.Click)(e) && slices.Contains(e.States, "double-click") })
	case Hover:
		// A style sheet can open a menu from any control, which cannot always be seen beforehand.
		return slices.Concat(sc.options(label, can(page.Hover)), sc.options(short, func(e *page.Element) bool {
			return can(page.Click)(e) && !can(page.Hover)(e) && !can(page.Fill)(e) && e.Date == ""
		}))
	case Press:
		return append([]Option{{focused, "Whatever has the focus", ""}}, sc.options(short, func(e *page.Element) bool {
			return can(page.Fill)(e) || e.Role == "slider"
		})...)
	case Scroll:
		return append([]Option{{wholePage, "The page", ""}}, sc.options(label, can(page.Scroll))...)
	case SwitchTab:
		var tabs []Option
		for _, t := range sc.obs.Tabs {
			if !t.Active {
				tabs = append(tabs, Option{t.ID, fmt.Sprintf("[%s] tab %q %s", t.ID, words.Line(t.Title, 80), words.Line(t.URL, 120)), t.ID})
			}
		}
		return tabs
	}
	return nil
}

func can(kind page.Kind) func(*page.Element) bool {
	return func(e *page.Element) bool {
		// A file field is often hidden under its drop area, and takes no pointer.
		usable := e.CoveredBy == "" || kind == page.Upload
		return slices.Contains(e.Can, kind) && usable && !slices.Contains(e.States, "disabled")
	}
}

func short(e *page.Element) string { return fmt.Sprintf("[%s] %s", e.Ref, identity(e)) }

// likelyFirst orders the controls for a menu. Decisions models lean towards early
// options, so what the task's dates point to comes first, then what is open, then what
// is in view, each in reading order.
func (sc scene) likelyFirst() []*page.Element {
	var places [4][]*page.Element
	for _, e := range sc.controls {
		i := slices.Index([]bool{sc.marks[e.Ref] != "", e.Layer != "", !e.Offscreen, true}, true)
		places[i] = append(places[i], e)
	}
	return slices.Concat(places[:]...)
}

// options lists the controls that fit.
func (sc scene) options(label func(*page.Element) string, fits func(*page.Element) bool) []Option {
	var options []Option
	for _, e := range sc.controls {
		if !fits(e) {
			continue
		}
		o := Option{e.Ref, label(e), e.Ref}
		if mark := sc.marks[e.Ref]; mark != "" {
			o.Label += " (" + mark + ")"
		}
		options = append(options, o)
	}
	return options
}

func (s *session) texts(op Op, sc scene) func(Option) List {
	suppose := fmt.Sprintf("Suppose that the next action towards `goal` is %s", op)
	same := func(question string, options []Option) func(Option) List {
		return func(Option) List { return List{string(op) + "_text", suppose + ". " + question, options} }
	}
	each := func(question string, options func(*page.Element) []Option) func(Option) List {
		return func(t Option) List {
			e, name := sc.obs.View.Element(t.ID), "the page"
			if e != nil {
				name = short(e)
			}
			return List{string(op) + "_" + t.ID, fmt.Sprintf("%s, on %s. %s", suppose, name, question), options(e)}
		}
	}
	switch op {
	case Fill:
		return each("Which value belongs in that field?", s.valueOptions)
	case Select:
		return each("Which option should be chosen?", func(e *page.Element) []Option { return numbered("o", e.Options) })
	case Scroll:
		return each("Which way?", sc.directions)
	case Press:
		return same("Which key?", plain("Enter", "Escape", "Tab", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight",
			"Space", "Backspace", "Home", "End"))
	case Drag:
		return same("Where should it be dropped?", sc.options(short, func(e *page.Element) bool { return e.CoveredBy == "" }))
	case Upload:
		return same("Which file?", numbered("f", s.brief.Files))
	case AcceptDialog:
		if d := sc.obs.Dialog; d.Type == "prompt" {
			return same("Which reply?", append(s.valueOptions(nil), Option{"default", fmt.Sprintf("default: %q", d.Default), d.Default}))
		}
	case Done:
		if s.harness == Full {
			return same("Which line of `page` answers the question in `goal`?",
				append(numbered("l", Content(sc.text)), Option{"none", "The goal asks no question, or no line answers it", ""}))
		}
	}
	return nil
}

// valueOptions lists what may be typed into a field, or into a dialog if it is nil.
func (s *session) valueOptions(field *page.Element) []Option {
	var options []Option
	add := func(label, value string) {
		options = append(options, Option{fmt.Sprintf("v%d", len(options)+1), label, value})
	}
	for _, in := range values(s.brief) {
		add(inputLine(in), in.Value)
	}
	if field != nil && field.Input == "date" {
		for _, date := range s.dates {
			if !slices.ContainsFunc(options, func(o Option) bool { return s.fitted(o.Value, field) == date.iso }) {
				add(date.words, date.iso)
			}
		}
	}
	return options
}

// directions lists the ways in which a pane, or the page if it is nil, can scroll.
func (sc scene) directions(pane *page.Element) []Option {
	var room page.Room
	if pane != nil {
		room = pane.Scroll
	} else if sc.obs.View != nil {
		room = sc.obs.View.Scroll
	}
	left := map[string]int{"down": room.Down, "up": room.Up, "right": room.Right, "left": room.Left}
	if pane == nil && sc.partial {
		// What is in view may itself take several snapshots, which scrolling turns through.
		left["down"], left["up"] = 1, 1
	}
	return slices.DeleteFunc(plain("down", "up", "right", "left"), func(o Option) bool { return left[o.ID] == 0 })
}

func plain(names ...string) []Option {
	options := make([]Option, len(names))
	for i, name := range names {
		options[i] = Option{name, name, name}
	}
	return options
}

// numbered lists each distinct text once.
func numbered(prefix string, texts []string) []Option {
	var options []Option
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			options = append(options, Option{fmt.Sprintf("%s%d", prefix, len(options)+1), words.Line(text, 500), text})
		}
	}
	return options
}
