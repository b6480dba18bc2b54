package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/agent/text"
	"errand/internal/testkit/brain"
	"errand/internal/testkit/must"
)

// hardSite serves testdata/hard. swap has the page that waits for it replace its
// button, and returns once it has.
func hardSite(t *testing.T, seed int64) (url string, swap func()) {
	script := must.Get(os.ReadFile("testdata/hard/page.js"))
	asked, swapped := make(chan struct{}), make(chan struct{})
	nothing := func(http.ResponseWriter, *http.Request) {}
	site := serve(t, routes{
		"/":        http.FileServer(http.Dir("testdata/hard")).ServeHTTP,
		"/page.js": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "const SEED = %d;\n%s", seed, script) },
		"/right":   nothing,
		"/wrong":   nothing,
		"/slow":    func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) },
		"/swapped": func(http.ResponseWriter, *http.Request) { close(swapped) },
		"/swap": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			select {
			case <-asked:
				fmt.Fprint(w, "data: now\n\n")
			case <-r.Context().Done():
			}
		},
	})
	return site.URL, sync.OnceFunc(func() {
		close(asked)
		select {
		case <-swapped:
		case <-t.Context().Done():
		}
	})
}

// hardTask is how to work the page of the same name.
type hardTask struct {
	script []brain.Intent
	// goal is added to the goal, more to the task file, and assertion to its assertions.
	goal, more, assertion string
}

// told goes on with next only if the request says these words.
func told(words string, op text.Op, next brain.Intent) brain.Intent {
	return brain.Work(op, func(s text.State) brain.Intent {
		if !strings.Contains(s.Page+strings.Join(s.History, "\n"), words) {
			return brain.Click("anything, without being told " + words)
		}
		return next
	})
}

func hardTasks(swap func()) map[string]hardTask {
	click, fill := brain.Click, brain.Fill
	do := func(script ...brain.Intent) []brain.Intent { return script }
	return map[string]hardTask{
		"multi-select": {script: do(click("Linz"), told("Chosen: Linz", text.Click, click("Oslo")), click("Save"))},
		"suggestions":  {script: do(fill("City", "Li"), click("Linz")), goal: `Type "Li".`},
		"late-menu":    {script: do(click("Cities"), click("Linz"))},
		"restless":     {script: do(click("Open"), click("Linz"))},
		"swapped":      {script: do(brain.Work(text.Click, func(text.State) brain.Intent { swap(); return click("Confirm") }))},
		"form": {
			script: do(brain.Select("Country", "Land 271"), fill("Name", "$name"), fill("Day", "$day"), fill("Hour", "$hour"),
				fill("Volume", "$volume"), fill("Colour", "$colour"), click("Send")),
			more: `inputs: {name: Ann, day: "March 9, 2031", hour: "14:30", volume: "70", colour: "#336699"}`,
		},
		"calendar": {script: do(click("Arrival"), brain.Day(1)), goal: "Arrive on 9 August 2031."},
		"editors": {
			script: do(fill("Phone", "$phone"), fill("Note", "$note"), told(`value:"Ring twice"`, text.Click, click("Save"))),
			more:   `inputs: {phone: "5550199", note: Ring twice}`,
		},
		"roleless":  {script: do(click("Express"), click("Gift wrap"), click("cart"))},
		"hover":     {script: do(brain.Hover("Cities"), click("Linz"))},
		"drop":      {script: do(brain.Upload("Drop a file", "note.txt"), brain.Drag("Parcel", "Van")), more: "files: [../note.txt]"},
		"cards":     {script: do(click("Accept"), click("Add to cart").Near("Lamp 47"))},
		"far":       {script: do(click("Agree"))},
		"virtual":   {script: do(click("Order 1042"))},
		"thousands": {script: do(click("Seat 2873")), goal: "Take seat 2873."},
		"toast": {
			script: do(click("Redeem"), brain.Done(`K-\d+`)), more: "viewport: {width: 390, height: 844, scale: 2, mobile: true}",
			assertion: "  - {type: answer, contains: K-417}",
		},
		"shadow": {script: do(click("Linz"))},
		"frames": {script: do(click("Linz"))},
		"tabs":   {script: do(click("Pay"), click("Approve"), click("Finish"))},
		"dialogs": {
			script: do(told("Welcome", text.Click, click("Rename")), told("Delete the rest?", text.DismissDialog, brain.Do(text.DismissDialog, "")),
				brain.Do(text.AcceptDialog, "Ann")),
			goal: `Call it "Ann".`,
		},
		"download": {script: do(click("Export"), told("report.csv", text.Done, brain.Done(`Export`)))},
		"elsewhere": {script: do(brain.Work(text.Click, func(s text.State) brain.Intent {
			if strings.Contains(strings.Join(s.History, ""), "localhost") {
				return click("Stay")
			}
			return click("Partner")
		}))},
	}
}
