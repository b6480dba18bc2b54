package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"errand/internal/words"
)

// Problem is one mistake in a file. Line and Column count from 1, and are zero
// when the mistake is the file as a whole.
type Problem struct {
	File         string
	Line, Column int
	Message      string
}

// String has the form that editors and CI logs turn into a link.
func (p Problem) String() string { return p.place() + ": " + p.Message }

func (p Problem) place() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problems is every mistake that was found, in the order of files and lines.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// err returns the problems in order and each once, or nil if there are none.
func (ps Problems) err() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(ps)
}

// quote makes a user's text short and safe to print.
func quote(text string) string { return strconv.Quote(words.Clip(text, 60)) }

// nearest returns the known word that was probably meant, or nothing.
func nearest(word string, known []string) string {
	const longest = 64
	if len(word) > longest {
		return ""
	}
	bare := func(s string) string {
		return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(s), "_", ""), "-", ""))
	}
	word = bare(word)
	best, least := "", longest
	for _, candidate := range known {
		other := bare(candidate)
		distance := levenshtein.ComputeDistance(word, other)
		shorter := min(len(word), len(other))
		near := distance <= min(shorter/2, max(2, shorter/3))
		part := shorter >= 3 && (strings.Contains(other, word) || strings.Contains(word, other))
		if (near || part) && distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// suggest ends a message about an unknown word with the word that was probably
// meant, or else with the choices.
func suggest(word string, known []string) string {
	if meant := nearest(word, known); meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	if len(known) == 0 {
		return ""
	}
	return "; choose from " + strings.Join(known, ", ")
}

// series writes "a, b or c".
func series(items []string, conjunction string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
