package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/words"
)

// Describe words an action as an order, such as: click “Add to cart” (Blue mug).
func Describe(a *artifact.Action) string {
	verb, target := strings.ReplaceAll(string(a.Kind), "_", " "), targetOf(a)
	switch a.Kind {
	case page.Fill:
		return fmt.Sprintf("fill %s with %s", cmp.Or(target, "a field"), quote(a.Text))
	case page.Select:
		return fmt.Sprintf("select %s in %s", quote(a.Text), cmp.Or(target, "a list"))
	case page.Type, page.Upload:
		target = quote(a.Text)
	case page.Press, page.KeyDown, page.KeyUp:
		target = a.Key
	case page.Navigate:
		verb, target = "go to", words.Line(a.URL, 120)
	case page.NewTab:
		verb, target = "open a tab", words.Line(a.URL, 120)
	case page.SwitchTab, page.CloseTab:
		target = a.Tab
	case page.Back, page.Forward:
		verb = "go " + verb
	case page.Scroll:
		target = scrollDirection(a)
	case page.AnswerDialog:
		verb, target = "dismiss", "the dialog"
		if a.Accept {
			verb = "accept"
		}
	case page.Wait:
		if a.Seconds > 0 {
			target = fmt.Sprintf("%g s", a.Seconds)
		}
	case page.Click:
		if a.Count == 2 {
			verb = "double-click"
		} else if a.Button == "right" || a.Button == "middle" {
			verb = a.Button + "-click"
		}
	}
	return strings.TrimSpace(cmp.Or(verb, "act") + " " + target)
}

func scrollDirection(a *artifact.Action) string {
	switch {
	case a.DY > 0:
		return "down"
	case a.DY < 0:
		return "up"
	case a.DX > 0:
		return "right"
	case a.DX < 0:
		return "left"
	default:
		return a.Direction
	}
}

func targetOf(a *artifact.Action) string {
	switch {
	case a.Element != nil && nearOf(a.Element) != "":
		return fmt.Sprintf("%s (%s)", nameOf(a.Element), words.Line(nearOf(a.Element), 60))
	case a.Element != nil:
		return nameOf(a.Element)
	case a.Target.Point != nil:
		return fmt.Sprintf("at %.0f, %.0f", a.Target.Point.X, a.Target.Point.Y)
	default:
		return cmp.Or(a.Target.Ref, words.Line(a.Target.CSS+a.Target.Text, 60))
	}
}

// nearOf returns what tells an element from others of its name.
func nearOf(e *page.Element) string { return cmp.Or(e.Date, e.Near) }

func nameOf(e *page.Element) string {
	switch {
	case e == nil:
		return "the target"
	case e.Name == "":
		return "an unnamed " + cmp.Or(e.Role, "control")
	default:
		return quote(e.Name)
	}
}

// after names the action that something followed.
func after(a *artifact.Action) string {
	switch {
	case a == nil:
		return "as the page loaded"
	case a.Kind == page.Click && a.Element != nil:
		return "after a click on " + nameOf(a.Element)
	default:
		return "after the action " + Describe(a)
	}
}

func quote(s string) string { return "“" + words.Line(s, 120) + "”" }

func capital(s string) string {
	r, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return s
	}
	return string(unicode.ToUpper(r)) + s[size:]
}

// because appends a reason to a sentence, if there is one.
func because(sentence, reason string) string {
	if reason == "" {
		return sentence
	}
	return sentence + ": " + words.Line(reason, 300)
}
