// Package words counts, shortens and folds text for messages and names.
package words

import (
	"fmt"
	"strings"
)

// Count gives a number with a regular noun, as in "1 run" and "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Clip shortens text to at most limit characters, and marks the cut. Mask secrets
// first: a part of one cannot be recognised.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// Line is Clip for text that must be one line. It folds white space.
func Line(text string, limit int) string { return Clip(strings.Join(strings.Fields(text), " "), limit) }

// Fold drops the differences of case and white space, for comparing names.
func Fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
