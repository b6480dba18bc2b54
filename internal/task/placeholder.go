package task

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// A placeholder is a date or a name in double braces. Other braces are text,
// and so is a placeholder with a backslash before it.
var placeholder = regexp.MustCompile(`\\?\{\{ *(today *[-+:][^{}]*?|[\pL_][\pL\pM\pN_.-]*) *\}\}`)

// fill replaces the placeholders for which value has something.
func fill(text string, value func(name string) (string, bool)) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] != '\\' {
			if v, ok := value(strings.Trim(found, "{ }")); ok {
				return v
			}
		}
		return found
	})
}

// unescape drops the backslashes that kept placeholders as text.
func unescape(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string { return strings.TrimPrefix(found, `\`) })
}

// Literal returns text as a task file must spell it for none of it to be read
// as a placeholder.
func Literal(text string) string { return placeholder.ReplaceAllString(text, `\$0`) }

// use is a placeholder that is neither a date nor a parameter.
type use struct {
	name    string
	at      *node
	barred  string // why a secret may not stand here, if it may not
	inLogin bool
}

// templated checks the dates in a text, and notes its other placeholders.
func templated(s shape[string], barred string) shape[string] {
	return convert(s, func(r *reader, n *node, text string) string {
		return fill(text, func(name string) (string, bool) {
			if !isDate(name) {
				r.uses = append(r.uses, use{name: name, at: n, barred: barred})
			} else if _, err := date(name, time.Time{}); err != nil {
				r.fail(n, "%s: %v", quote("{{"+name+"}}"), err)
			}
			return "", false
		})
	})
}

var (
	prose    = templated(uncut(text, numberSign), "")
	anyProse = templated(uncut(anyText, numberSign), "")
)

const notInPublic = "this text is stored with each run"

// checkUses reports the placeholders that name none of the secrets.
func (r *reader) checkUses(uses []use, secrets []Secret, params []string) {
	known := append([]string{"today"}, params...)
	for _, s := range secrets {
		known = append(known, s.Name)
	}
	for _, u := range uses {
		_, declared := secretNamed(secrets, u.name)
		switch meant := nearest(u.name, known); {
		case declared && u.barred != "":
			r.fail(u.at, "the secret {{%s}} cannot be used here: %s", u.name, u.barred)
		case declared:
		case meant != "":
			r.fail(u.at, "unknown placeholder {{%s}}; did you mean {{%s}}?", u.name, meant)
		default:
			r.fail(u.at, `unknown placeholder {{%s}}; declare it under secrets or params, or write \{{%[1]s}} for the text itself`, u.name)
		}
	}
}

func secretNamed(secrets []Secret, name string) (Secret, bool) {
	if i := slices.IndexFunc(secrets, func(s Secret) bool { return s.Name == name }); i >= 0 {
		return secrets[i], true
	}
	return Secret{}, false
}
