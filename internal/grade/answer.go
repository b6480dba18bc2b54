package grade

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"errand/internal/task"
)

func (e evidence) answer(a task.Assertion) result {
	var all, unmet []string
	require := func(ok bool, what string) {
		all = append(all, what)
		if !ok {
			unmet = append(unmet, what)
		}
	}
	answer := strings.TrimSpace(e.Answer)
	for _, part := range a.Contains {
		require(containsWhole(fold(answer), fold(part)), "contain "+e.quote(part))
	}
	if a.Equals != "" {
		require(dropStop(fold(answer)) == dropStop(fold(a.Equals)), "be "+e.quote(a.Equals))
	}
	if a.Matches != "" {
		matched, _ := regexp.MatchString(a.Matches, answer) // the loader has compiled it
		require(matched, "match /"+e.clip(a.Matches)+"/")
	}
	if a.Number != nil {
		require(slices.ContainsFunc(numbers(answer), func(n float64) bool { return within(n, *a.Number, a.Tolerance) }), stateNumber(a))
	}

	r := result{ok: answer != "" && len(all) > 0 && len(unmet) == 0, seen: e.quote(answer)}
	if len(unmet) > 0 {
		all = unmet
	}
	r.expected = "the answer to " + strings.Join(all, " and ")
	if answer == "" {
		r.seen = "no answer"
	}
	return r
}

func stateNumber(a task.Assertion) string {
	what := "state the number " + strconv.FormatFloat(*a.Number, 'f', -1, 64)
	if a.Tolerance > 0 {
		what += " ± " + strconv.FormatFloat(a.Tolerance, 'f', -1, 64)
	}
	return what
}

// within allows for binary rounding, so that 7.01 is within 0.01 of 7.
func within(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance+math.Abs(want)*0x1p-51
}

var typography = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-", "−", "-", "**", "", "`", "")

// fold removes the differences that do not change what an answer says: case,
// white space, Unicode forms, typographic marks, and Markdown's bold and code.
func fold(text string) string {
	return strings.Join(strings.Fields(cases.Fold().String(typography.Replace(norm.NFKC.String(text)))), " ")
}

func dropStop(text string) string { return strings.TrimRight(text, ".。") }

var (
	numberGoesBack = regexp.MustCompile(`\d[.,]?$`)
	numberGoesOn   = regexp.MustCompile(`^[.,]?\d`)
	zeroCents      = regexp.MustCompile(`^[.,]00?\b`)
)

// containsWhole is strings.Contains, except that it does not find a number
// inside a longer one: 7 is not in 17, 7.5 or 7,000, though it is in 7.00.
func containsWhole(text, part string) bool {
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	for from := 0; part != ""; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		from += i
		before, after := text[max(0, from-2):from], text[from+len(part):]
		after = after[len(zeroCents.FindString(after)):]
		if (!isDigit(part[0]) || !numberGoesBack.MatchString(before)) && (!isDigit(part[len(part)-1]) || !numberGoesOn.MatchString(after)) {
			return true
		}
	}
	return false
}
