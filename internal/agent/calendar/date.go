// Package calendar finds dates in text and reads date pickers, so that dates are
// compared in code and not by a model.
package calendar

import (
	"regexp"
	"strings"
	"time"
)

// Mention is a date written in a text.
type Mention struct {
	Text       string
	Start, End int // byte offsets of Text
	Day        time.Time
	// Layout writes another day in the same way, with time.Format.
	Layout string
}

// ISO returns the day as page.Element.Date has it.
func (m Mention) ISO() string { return m.Day.Format(time.DateOnly) }

const (
	weekday = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? )?`
	month   = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	day     = `\d{1,2}(?:st|nd|rd|th)?`
	year    = `(?:,? (?:19|20)\d\d)?`
)

var (
	written = regexp.MustCompile(`(?i)\b(?:\d{4}[-/]\d\d[-/]\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{4}|` +
		weekday + `(?:` + day + ` ` + month + `|` + month + ` ` + day + `)` + year + `)\b`)
	token = regexp.MustCompile(`\d+|[A-Za-z]+`)
	// unparsed matches the endings that time.Parse does not take, as in 3rd, Sept and Thurs.
	unparsed = regexp.MustCompile(`(?i)(?:(\d)(?:st|nd|rd|th)|(sep|tue|thu)(?:t|s|rs?))\b`)
)

// Find returns the dates in text: numeric ones, and those with English month
// names. One with no year is the next such day, counted from a month before today.
// 03/04/2027 is read month first and 03.04.2027 day first, where both can be.
func Find(text string, today time.Time) []Mention {
	var found []Mention
	for _, span := range written.FindAllStringIndex(text, -1) {
		m := Mention{Text: text[span[0]:span[1]], Start: span[0], End: span[1]}
		plain := unparsed.ReplaceAllString(m.Text, "$1$2")
		for _, layout := range layouts(plain) {
			if t, err := time.Parse(layout, plain); err == nil {
				m.Day, m.Layout = withYear(t, today), layout
				found = append(found, m)
				break
			}
		}
	}
	return found
}

// Parse returns the date that the whole of text is.
func Parse(text string, today time.Time) (Mention, bool) {
	text = strings.TrimSpace(text)
	if found := Find(text, today); len(found) == 1 && found[0].Text == text {
		return found[0], true
	}
	return Mention{}, false
}

// Midnight returns the calendar day of t, as Mention.Day has days.
func Midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// layouts returns the layouts that a written date may have, the likeliest first.
func layouts(date string) []string {
	if strings.Contains(date, " ") {
		return []string{token.ReplaceAllStringFunc(date, wordLayout)}
	}
	parts := token.FindAllString(date, -1)
	separator := date[len(parts[0]):][:1]
	m, d := "01", "02"
	if len(parts[0]) == 1 || len(parts[1]) == 1 {
		m, d = "1", "2"
	}
	join := func(fields ...string) string { return strings.Join(fields, separator) }
	switch {
	case len(parts[0]) == 4:
		return []string{join("2006", m, d)}
	case separator == ".":
		return []string{join(d, m, "2006")}
	}
	return []string{join(m, d, "2006"), join(d, m, "2006")}
}

func wordLayout(word string) string {
	switch {
	case word[0] == '0':
		return "02"
	case word[0] <= '9' && len(word) == 4:
		return "2006"
	case word[0] <= '9':
		return "2"
	}
	for _, layout := range []string{"January", "Jan", "Monday"} {
		if _, err := time.Parse(layout, word); err == nil {
			return layout
		}
	}
	return "Mon"
}

func withYear(t, today time.Time) time.Time {
	if t.Year() != 0 {
		return t
	}
	from := Midnight(today).AddDate(0, -1, 0)
	for y := from.Year(); ; y++ {
		// The day differs where 29 February has rolled over into March.
		if d := t.AddDate(y, 0, 0); d.Day() == t.Day() && !d.Before(from) {
			return d
		}
	}
}
