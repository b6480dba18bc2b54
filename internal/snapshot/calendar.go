package snapshot

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// day is an entry that starts with a number that could be a day of a month.
type day struct{ at, number int }

// month is the first day of a month.
type month = time.Time

// dateCalendars gives the days of calendars their full dates: from a day's own
// label if that has one, or else from its place under a month's caption.
func dateCalendars(entries []entry, localMonths []string) {
	names := monthNames(localMonths)
	var days []day
	for i := range entries {
		number := dayNumber(&entries[i])
		if number == 0 {
			continue
		}
		days = append(days, day{i, number})
		if e := entries[i].element; e != nil && e.Date == "" && e.face != "" {
			if found := names.find(e.Name); len(found) == 1 && hasNumber(e.Name, number) {
				e.Date = dateIn(found[0], number)
			}
		}
	}
	grids := gridsOf(entries, days)
	captions := make([][]month, len(grids))
	end := 0
	var latest month
	for i, grid := range grids {
		captions[i] = names.find(captionText(entries, max(end, grid[0].at-30), grid[0].at))
		if n := len(captions[i]); n > 0 {
			latest = captions[i][n-1]
		}
		names.dateByLabels(entries, grid, latest)
		end = grid[len(grid)-1].at + 1
	}
	for i := 0; i < len(grids); {
		// Months side by side may have all their captions first. Any before those
		// belong to other text.
		n := 1
		for i+n < len(grids) && len(captions[i+n]) == 0 {
			n++
		}
		for j, caption := range captions[i][max(0, len(captions[i])-n):] {
			dateGrid(entries, grids[i+j], caption)
		}
		i += n
	}
}

var leadingDay = regexp.MustCompile(`^(\d\d?)(?:$|[^\d.,:/%-])`)

func dayNumber(e *entry) int {
	text := e.Text
	if e.element != nil {
		text = cmp.Or(e.element.face, e.element.Name)
	}
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0
	}
	if m := leadingDay.FindStringSubmatch(text); m != nil {
		if number, _ := strconv.Atoi(m[1]); number <= 31 {
			return number
		}
	}
	return 0
}

func hasNumber(text string, number int) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), func(digits string) bool {
		return strings.TrimLeft(digits, "0") == strconv.Itoa(number)
	})
}

// gridsOf finds the runs of days that count through a month in seven columns.
func gridsOf(entries []entry, days []day) [][]day {
	var grids [][]day
	for start := 0; start < len(days); start++ {
		run, last, whole := []day{days[start]}, start, false
		// A few other things may lie between two days: prices, the week's number.
		for i := start + 1; i < len(days) && days[i].at-days[last].at <= 5; i++ {
			previous := days[last].number
			wraps := days[i].number == 1 && previous >= 28
			if days[i].number != previous+1 && !wraps {
				continue
			}
			a, b := entries[days[last].at].Box, entries[days[i].at].Box
			if b.Y < a.Y-a.Height || (wraps && whole && len(run) >= 28 && startsMonth(days[i:])) {
				break
			}
			run, last = append(run, days[i]), i
			whole = whole || (days[i].number == 28 && len(run) >= 28)
		}
		if whole && inColumns(entries, run) {
			grids, start = append(grids, run), last
		}
	}
	return grids
}

// startsMonth reports whether days count on further than a grid's spare cells could.
func startsMonth(days []day) bool {
	next := 1
	for i, d := range days[:min(len(days), 20)] {
		if i > 0 && d.at-days[i-1].at > 5 {
			break
		}
		if d.number == next {
			next++
		}
	}
	return next > 15
}

func inColumns(entries []entry, run []day) bool {
	a, b := entries[run[14].at].Box, entries[run[21].at].Box
	return math.Abs(a.Center().X-b.Center().X) <= max(a.Width, b.Width)/2 && b.Y > a.Y
}

// captionText is the text before a grid, with the values of its month and year fields.
func captionText(entries []entry, from, to int) string {
	var parts []string
	for _, e := range entries[from:to] {
		if e.element == nil {
			parts = append(parts, e.Text)
		} else {
			parts = append(parts, cmp.Or(e.element.Value, e.element.face, e.element.Name))
		}
	}
	return strings.Join(parts, " ")
}

func dateGrid(entries []entry, grid []day, caption month) {
	current := caption
	if grid[0].number != 1 {
		current = caption.AddDate(0, -1, 0)
	}
	for i, d := range grid {
		if i > 0 && d.number == 1 {
			current = current.AddDate(0, 1, 0)
		}
		if e := entries[d.at].element; e != nil && e.Date == "" {
			e.Date = dateIn(current, d.number)
		}
	}
}

// dateByLabels dates the days whose labels name a month but no year. A calendar that
// slides keeps the months on either side of its caption's in the page.
func (names months) dateByLabels(entries []entry, grid []day, caption month) {
	for _, d := range grid {
		e := entries[d.at].element
		if caption.IsZero() || e == nil || e.Date != "" || !hasNumber(e.Name, d.number) {
			continue
		}
		for _, word := range strings.FieldsFunc(strings.ToLower(e.Name), func(r rune) bool { return !unicode.IsLetter(r) }) {
			// A short name, such as "mar", may be a weekday's.
			if len(word) <= 3 && word != "may" {
				continue
			}
			for offset := -1; offset <= 1; offset++ {
				if m := caption.AddDate(0, offset, 0); m.Month() == names[word] {
					e.Date = dateIn(m, d.number)
				}
			}
		}
	}
}

func dateIn(m month, number int) string {
	if date := m.AddDate(0, 0, number-1); date.Month() == m.Month() {
		return date.Format(time.DateOnly)
	}
	return ""
}

// months maps the names of months, in lower case, to their numbers.
type months map[string]time.Month

func monthNames(local []string) months {
	names := months{"sept": time.September}
	for m := time.January; m <= time.December; m++ {
		name := strings.ToLower(m.String())
		names[name], names[name[:3]] = m, m
	}
	for i, name := range local {
		names[strings.TrimSuffix(strings.ToLower(name), ".")] = time.Month(i%12 + 1)
	}
	return names
}

var (
	// A word, perhaps a day or a particle, and a year: "March 2027", "March 3rd, 2027", "marzo de 2027".
	wordAndYear = regexp.MustCompile(`(\pL{3,})\.?,?\s+(?:\d\d?\pL{0,2},?\s+|\pL\pL\s+)?([12]\d\d\d)\b`)
	// "2027 March", "2027. március"
	yearAndWord = regexp.MustCompile(`\b([12]\d\d\d)\.?\s+(\pL{3,})`)
	// "2027年3月", "2027-03-01"
	yearAndNumber = regexp.MustCompile(`([12]\d\d\d)\s*[年년-]\s*(\d\d?)(?:\D|$)`)
)

// mention is a month, and where a text names it.
type mention struct {
	at    int
	month month
}

// find returns the months that a text names, in the order of their last mention.
func (names months) find(text string) []month {
	mentions := names.mentions(text, wordAndYear, 2, 1)
	// Between two months, a year could go with either. The order that explains more wins.
	if reversed := names.mentions(text, yearAndWord, 1, 2); len(reversed) > len(mentions) {
		mentions = reversed
	}
	mentions = append(mentions, names.mentions(text, yearAndNumber, 1, 2)...)
	slices.SortFunc(mentions, func(a, b mention) int { return a.at - b.at })
	var found []month
	for _, m := range mentions {
		found = append(slices.DeleteFunc(found, m.month.Equal), m.month)
	}
	return found
}

// mentions reads the matches of a pattern, given its groups for the year and the month.
func (names months) mentions(text string, pattern *regexp.Regexp, yearGroup, monthGroup int) (found []mention) {
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		year, _ := strconv.Atoi(text[at[2*yearGroup]:at[2*yearGroup+1]])
		word := text[at[2*monthGroup]:at[2*monthGroup+1]]
		number, _ := strconv.Atoi(word)
		if m := cmp.Or(names[strings.ToLower(word)], time.Month(number)); m >= 1 && m <= 12 {
			found = append(found, mention{at[0], time.Date(year, m, 1, 0, 0, 0, 0, time.UTC)})
		}
	}
	return found
}
