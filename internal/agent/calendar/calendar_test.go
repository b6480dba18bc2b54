package calendar_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"errand/internal/agent/calendar"
	"errand/internal/page"
)

var today = time.Date(2027, 11, 20, 23, 0, 0, 0, time.FixedZone("", -8*3600))

func TestFindReadsADateAndItsLayout(t *testing.T) {
	for text, want := range map[string]string{
		"2027-02-16": "2027-02-16", "2027/02/16": "2027-02-16",
		"February 16, 2027": "2027-02-16", "Tuesday, February 16, 2027": "2027-02-16",
		"16 Feb 2027": "2027-02-16", "Fri 05 Feb 2027": "2027-02-05",
		"03/04/2027": "2027-03-04", "13/04/2027": "2027-04-13", "3.4.2027": "2027-04-03",
		"Jan 5": "2028-01-05", "1 November": "2027-11-01", "Feb 29": "2028-02-29",
	} {
		found := calendar.Find("Leave on "+text+", please.", today)
		if len(found) != 1 || found[0].ISO() != want || found[0].Text != text || found[0].Day.Format(found[0].Layout) != text {
			t.Errorf("%s: got %+v, want %s", text, found, want)
		}
	}
	for text, want := range map[string]string{" march 3rd, 2028 ": "2028-03-03", "Tues, 5 Sept 2028": "2028-09-05", "Thurs 7 September": "2028-09-07"} {
		if m, ok := calendar.Parse(text, today); !ok || m.ISO() != want {
			t.Errorf("%s: got %+v, want %s", text, m, want)
		}
	}
	for _, text := range []string{"2027-13-45", "May 2027", "you may 40", "1.2.3", "Feb 30", "555-01-0199"} {
		if found := calendar.Find(text, today); found != nil {
			t.Errorf("%s is no date, but gave %+v", text, found)
		}
	}
}

func TestPickerPagesWithTheRightControl(t *testing.T) {
	var days []page.Element
	for d := 1; d <= 30; d++ {
		days = append(days, page.Element{Date: fmt.Sprintf("2027-04-%02d", d), Box: page.Rect{X: float64(d % 7 * 30), Y: float64(100 + d/7*30)}})
	}
	at := func(name string, y float64) page.Element { return page.Element{Name: name, Box: page.Rect{Y: y}} }
	for want, controls := range map[string][]page.Element{
		"Next month": {at("Next", 90), at("Next year", 50), at("Next month", 50)},
		"›":          {at("»", 60), at("›", 50), at("Next step", 350)},
		"":           {at("Next", 900)},
	} {
		var got string
		if pager := calendar.Open(&page.View{Elements: slices.Concat(controls, days)}).Towards("2027-06-01"); pager != nil {
			got = pager.Name
		}
		if got != want {
			t.Errorf("pages with %q, want %q", got, want)
		}
	}
	if calendar.Open(&page.View{Elements: days[:3]}) != nil {
		t.Error("three dated controls were taken for a calendar")
	}
}
