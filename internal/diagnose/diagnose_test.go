package diagnose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/artifact"
	"errand/internal/diagnose"
	"errand/internal/page"
	"errand/internal/testkit/runtest"
)

func shopper() *runtest.Builder { return runtest.New("buy", "model") }

func button(name string, amend func(*page.Element)) page.Element {
	e := runtest.Button(name)
	amend(&e)
	return e
}

func addToCart(product string) page.Element {
	return button("Add to cart", func(e *page.Element) { e.Alike, e.Near = 59, product })
}

func covered(name string) page.Element {
	return button(name, func(e *page.Element) { e.CoveredBy = `dialog "Cookies"` })
}

func note(kind page.NoteKind, subject string) func(*artifact.Step) {
	return func(s *artifact.Step) { s.Notes = []page.Note{{Kind: kind, Subject: subject}} }
}

// outline gives each finding as kind/owner@step.
func outline(findings []artifact.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprintf("%s/%s@%d", f.Kind, f.Owner, f.Step))
	}
	return strings.Join(parts, " ")
}

func TestACleanRunHasNoFindings(t *testing.T) {
	get := func(url, kind string, status int) page.Request {
		return page.Request{Method: "GET", URL: url, ResourceType: kind, Status: status}
	}
	for name, b := range map[string]func() *runtest.Builder{
		"missing favicon and image": func() *runtest.Builder {
			return shopper().Request(get(runtest.Site+"/favicon.ico", "other", 404)).Clicks("Buy").Request(get(runtest.Site+"/a.png", "image", 500))
		},
		"aborted by navigation": func() *runtest.Builder {
			return shopper().Clicks("Buy").Request(page.Request{URL: runtest.Site + "/poll", ResourceType: "fetch", Failed: "net::ERR_ABORTED"})
		},
		"blocked on purpose": func() *runtest.Builder {
			return shopper().Clicks("Pay").Request(page.Request{URL: runtest.Site + "/pay", ResourceType: "fetch", Blocked: true, Failed: "net::ERR_BLOCKED_BY_CLIENT"})
		},
		"analytics down": func() *runtest.Builder {
			return shopper().Clicks("Buy").Request(get("https://stats.example/hit", "xhr", 503))
		},
		"the right twin":   func() *runtest.Builder { return shopper().Click(addToCart("Blue mug")) },
		"a click to focus": func() *runtest.Builder { return shopper().Click(runtest.Field("Search")).Dead() },
		"a tab that was already chosen": func() *runtest.Builder {
			return shopper().Click(button("Details", func(e *page.Element) { e.States = []string{"selected"} })).Dead()
		},
		"a wait and a scroll at the end of the page": func() *runtest.Builder {
			return shopper().Act(page.Action{Kind: page.Wait}, nil).Dead().Act(page.Action{Kind: page.Scroll}, nil).Dead()
		},
	} {
		if got := outline(diagnose.Run(b().Pass())); got != "" {
			t.Errorf("%s: a passing run has findings: %s", name, got)
		}
		if got := outline(diagnose.Run(b().Fail())); got != "false_done/agent@-1" {
			t.Errorf("%s: it is blamed for a failure: %s", name, got)
		}
	}
	for name, r := range map[string]*artifact.Run{
		"a confirmation":           shopper().Clicks("Add").Alert("Added to your cart").Pass(),
		"two confirmations":        shopper().Fill("Item", "a").Clicks("Add").Alert("Added a").Fill("Item", "b").Clicks("Add").Alert("Added b").Pass(),
		"a silent click that sent": shopper().Clicks("Save").Dead().Post("/save", 204).Pass(),
		"not logged in yet":        shopper().Post("/api/me", 401).Throw("ads is not defined").Clicks("Buy").Pass(),
		"an icon that worked":      shopper().Click(button("cart", func(e *page.Element) { e.Unnamed = true })).Pass(),
	} {
		if got := outline(diagnose.Run(r)); got != "" {
			t.Errorf("%s: a passing run has findings: %s", name, got)
		}
	}
}

func TestRunPutsTheCauseFirst(t *testing.T) {
	speck := button("close", func(e *page.Element) { e.Box.Width, e.Box.Height = 12, 12 })
	aimed := page.Action{Kind: page.Click, Target: page.At(321, 401)}
	optional := page.Request{Method: "GET", URL: runtest.Site + "/extras.json", ResourceType: "xhr", Status: 404}
	loops := func(s *artifact.Step) { s.Cycle = 1 }
	for _, c := range []struct {
		name    string
		run     *artifact.Run
		want    string
		message string
	}{
		{"a server error behind a dead click and a loop",
			shopper().Clicks("Pay").Dead().Post("/orders/17", 500).Throw("TypeError: no order\n at pay.js").Clicks("Pay").Dead().Post("/orders/18", 500).Step(loops).Stop(artifact.Looping),
			"request_failed/site@0 script_error/site@0 no_effect/site@0 loop/agent@1", "POST /orders/17 returned 500 after a click on “Pay”"},
		{"a server error on an earlier page", shopper().Clicks("Add").Post("/cart", 500).Clicks("Cart").To("/cart").Fail(),
			"request_failed/site@0 false_done/agent@-1", "POST /cart"},
		{"another site's server, when the page shows it", shopper().Clicks("Pay").Dead().Request(page.Request{Method: "POST", URL: "https://pay.example/v", ResourceType: "xhr", Failed: "net::ERR_FAILED"}).Fail(),
			"request_failed/site@0 no_effect/site@0 false_done/agent@-1", "pay.example/v failed with net::ERR_FAILED"},
		{"an address that the agent made up", shopper().Act(page.Action{Kind: page.Navigate, URL: "/deals"}, nil).To("/deals").Request(page.Request{Method: "GET", URL: runtest.Site + "/deals", ResourceType: "document", Status: 404}).Fail(),
			"request_failed/agent@0 false_done/agent@-1", "GET /deals returned 404"},
		{"covered", shopper().Click(covered("Add to cart")).Refused(page.Covered, "").Stop(artifact.MaxSteps),
			"covered/site@0 limit/limit@-1", `“Add to cart” was covered by dialog "Cookies"`},
		{"covered, in a run that got past it", shopper().Click(covered("Buy")).Refused(page.Covered, "").Clicks("Accept", "Buy").Pass(), "covered/site@0", "covered"},
		{"a cover that was dealt with is not the cause", shopper().Click(covered("Buy")).Refused(page.Covered, "").Clicks("Accept", "Buy").Fill("Card", "1").Refused(page.ValueLost, "").Fail(),
			"value_lost/site@3 false_done/agent@-1 covered/site@0", "“Card” did not keep"},
		{"the message says more than the status", shopper().Clicks("Pay").Post("/orders", 422).Alert("Enter a postcode").Fail(),
			"validation/site@0 request_failed/site@0 false_done/agent@-1", "“Enter a postcode”"},
		{"a corrected field", shopper().Clicks("Pay").Alert("Enter a postcode").Fill("Postcode", "94016").Clicks("Pay").To("/thanks").Pass(), "validation/site@0", "postcode"},
		{"disabled", shopper().Clicks("Pay").Refused(page.Disabled, "").Stop(artifact.Stuck), "disabled/site@0 stopped/agent@-1", "disabled"},
		{"a click that only moved the focus", shopper().Clicks("Pay").Step(func(s *artifact.Step) { s.FocusOnly = true }).Fail(),
			"no_effect/site@0 false_done/agent@-1", "changed nothing"},
		{"tiny", shopper().Act(aimed, &speck).Dead().Fail(), "no_effect/site@0 tiny/site@0 false_done/agent@-1", "changed nothing"},
		{"a miss", shopper().Act(aimed, nil).Dead().Fail(), "no_effect/agent@0 false_done/agent@-1", "click at 321, 401 hit no control"},
		{"unnamed", shopper().Click(button("trash", func(e *page.Element) { e.Unnamed = true })).Fail(), "unnamed/site@0 false_done/agent@-1", "no accessible name"},
		{"alike, with nothing to tell them apart", shopper().Click(addToCart("")).Fail(), "ambiguous/site@0 false_done/agent@-1", "one of 60"},
		{"a bot wall", shopper().Clicks("Verify").Step(note(page.NoteBotWall, "")).Dead().Stop(artifact.Stuck), "bot_wall/site@0 no_effect/site@0 stopped/agent@-1", "bot wall"},
		{"a blocked host", shopper().Clicks("Log in").Act(page.Action{Kind: page.Wait}, nil).Step(note(page.NoteBlockedHost, "https://sso.example/in")).Fail(),
			"blocked_host/limit@0 false_done/agent@-1", "sso.example"},
		{"a stale target", shopper().Clicks("Buy").Refused(page.Stale, "e4 is gone").Stop(artifact.Timeout), "bad_action/agent@0 limit/limit@-1", "e4 is gone"},
		{"what goes wrong at every load is not the cause",
			shopper().Request(optional).Throw("ads is not defined").Clicks("Next").To("/next").Request(optional).Throw("ads is not defined").
				With(func(r *artifact.Run) { r.Error = "no checkbox is named Milk" }).Stop(artifact.Stuck),
			"stopped/agent@-1 request_failed/site@0 script_error/site@0", "no checkbox is named Milk"},
		{"data that failed to load", shopper().Request(page.Request{Method: "GET", URL: runtest.Site + "/api/items", ResourceType: "xhr", Status: 500}).Stop(artifact.Stuck),
			"request_failed/site@-1 stopped/agent@-1", "as the page loaded"},
		{"the cost cap", shopper().Clicks("Pay").With(func(r *artifact.Run) { r.Error = "the run's cost cap was reached" }).Stop(artifact.BudgetExceeded),
			"limit/limit@-1", "ran out of money: the run's cost cap was reached"},
		{"doing nothing", shopper().Fail(), "no_attempt/agent@-1", "without acting"},
		{"a plain command, whose actions errand does not see", shopper().Clicks("Pay").Step(func(s *artifact.Step) { s.Actions, s.Change = nil, "went to /cart" }).Fail(),
			"false_done/agent@-1", "graded as failed"},
		{"a wrong answer, with no metered call", shopper().With(func(r *artifact.Run) { r.Answer = "$9" }).Fail(), "false_done/agent@-1", "graded as failed"},
		{"unmeasured", shopper().Clicks("Pay").Dead().Break("the provider answered 529"), "unmeasured/infrastructure@-1 no_effect/site@0", "529"},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := diagnose.Run(c.run)
			if got := outline(findings); got != c.want {
				t.Fatalf("got  %s\nwant %s", got, c.want)
			}
			if !strings.Contains(findings[0].Message, c.message) {
				t.Errorf("the message %q lacks %q", findings[0].Message, c.message)
			}
			for _, f := range findings {
				if f.Advice == "" || (f.Element == "") != (f.Box == nil) {
					t.Errorf("incomplete finding: %+v", f)
				}
			}
		})
	}
}

func TestFolderFindsWhereARunLeftThePassingPath(t *testing.T) {
	pass := shopper().Clicks("Accept").Click(addToCart("Blue mug")).Alert("Added").Fill("Name", "Ada").Fill("Postcode", "94016").Clicks("Pay", "Confirm").Pass()
	start := func() *runtest.Builder { return shopper().Clicks("Reject").Click(addToCart("Blue mug")).Alert("Added") }
	for _, c := range []struct {
		name          string
		run           *artifact.Run
		want, message string
	}{
		{"the wrong twin, not the other way to close the banner",
			shopper().Clicks("Reject").Click(addToCart("Red mug")).Fill("Name", "Ada").Fill("Postcode", "94016").Clicks("Pay").Fail(),
			"ambiguous/site@1 false_done/agent@-1", "“Red mug”, not “Blue mug”"},
		{"the wrong value, not the page that turned it down",
			start().Fill("Name", "Ada").Fill("Postcode", "940").Clicks("Pay").Alert("Five digits").Fail(),
			"diverged/agent@3 validation/agent@4 false_done/agent@-1", "with “940”, where a passing run chose to fill “Postcode” with “94016”"},
		{"a step left out", start().Fill("Name", "Ada").Clicks("Pay", "Confirm").Fail(), "diverged/agent@3 false_done/agent@-1", "first chose to fill “Postcode”"},
		{"a step left out, which the page rightly turned down", start().Fill("Name", "Ada").Clicks("Pay").Alert("Enter a postcode").Fail(),
			"diverged/agent@3 validation/agent@3 false_done/agent@-1", "first chose to fill “Postcode”"},
		{"stopping short, with the fields in another order", start().Fill("Postcode", "94016").Fill("Name", "Ada").Fail(),
			"diverged/agent@-1 false_done/agent@-1", "went on to click “Pay”"},
		{"a dead button outranks a detour", start().Fill("Name", "Ada").Fill("Postcode", "94016").Clicks("Pay").Dead().Fail(),
			"no_effect/site@4 diverged/agent@-1 false_done/agent@-1", "changed nothing"},
		{"a confirmation of the wrong thing", shopper().Clicks("Accept").Click(addToCart("Red mug")).Alert("Added Red mug").Fail(),
			"ambiguous/site@1 false_done/agent@-1", "wrong one"},
		{"a server error outranks a detour", start().Clicks("Help").Fill("Name", "Ada").Fill("Postcode", "94016").Clicks("Pay").Post("/orders", 500).Fail(),
			"request_failed/site@5 diverged/agent@-1 false_done/agent@-1", "500"},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := diagnose.Folder(runtest.Folder([]*artifact.Run{new(*pass), c.run})).Runs[c.run]
			if got := outline(findings); got != c.want || !strings.Contains(findings[0].Message, c.message) {
				t.Errorf("got  %s: %s\nwant %s: %s", got, findings[0].Message, c.want, c.message)
			}
		})
	}
}

func TestFolderBlamesAControlThatIsHardToPick(t *testing.T) {
	speck := button("close", func(e *page.Element) { e.Box.Width, e.Box.Height = 12, 12 })
	icon := button("basket", func(e *page.Element) { e.Unnamed = true })
	miss := func(x float64) *artifact.Run {
		return shopper().Act(page.Action{Kind: page.Click, Target: page.At(x, 405)}, nil).Dead().Fail()
	}
	for _, c := range []struct {
		needed page.Element
		failed *artifact.Run
		want   string
	}{
		{speck, miss(340), "tiny/site@0"},
		{speck, miss(900), "diverged/agent@0"},
		{icon, shopper().Clicks("Help").Fail(), "unnamed/site@0"},
	} {
		findings := diagnose.Folder(runtest.Folder([]*artifact.Run{shopper().Click(c.needed).Pass(), c.failed})).Runs[c.failed]
		if got := outline(findings[:1]); got != c.want {
			t.Errorf("got %s, want %s: %s", got, c.want, findings[0].Message)
		}
	}
}

func TestFindForkSkipsAHarmlessDifference(t *testing.T) {
	fork := diagnose.FindFork(shopper().Clicks("Accept").Click(addToCart("Red mug")).Fail(), shopper().Clicks("Reject").Click(addToCart("Blue mug")).Pass())
	want := &diagnose.Fork{Steps: [2]int{1, 1}, Moves: [2]string{"click “Add to cart” (Red mug)", "click “Add to cart” (Blue mug)"}}
	if diff := cmp.Diff(want, fork); diff != "" {
		t.Error(diff)
	}
}

func TestWhatPassingRunsMetTooIsNoCause(t *testing.T) {
	noisy := func() *runtest.Builder {
		return shopper().Post("/api/offers", 500).Clicks("Buy").Throw("tracker is not defined")
	}
	failed := noisy().Fail()
	if got := outline(diagnose.Folder(runtest.Folder([]*artifact.Run{noisy().Pass(), failed})).Runs[failed]); got != "false_done/agent@-1" {
		t.Errorf("got %s", got)
	}
}

func TestGroupsPutCausesBeforeCommonerSymptoms(t *testing.T) {
	var batches [][]*artifact.Run
	for _, task := range []string{"a", "b", "c", "checkout"} {
		batches = append(batches, runtest.Times(3, runtest.New(task, "idle").Fail()), runtest.Times(3, runtest.New(task, "keyword").Clicks("Home").Stop(artifact.MaxSteps)))
	}
	broken := runtest.New("checkout", "solution").Clicks("Pay").Dead().Post("/orders", 500).Throw("no order").Fail()
	extra := new(*broken)
	extra.Role = artifact.Extra
	batches = append(batches, runtest.Times(3, broken), runtest.Times(5, extra),
		runtest.Times(5, runtest.New("grid", "model").Click(covered("Add")).Refused(page.Covered, "").Fail()),
		runtest.Times(1, runtest.New("grid", "model").Click(covered("Add")).Refused(page.Covered, "").Clicks("Accept", "Add").Pass()),
		runtest.Times(1, runtest.New("a", "model").Break("the browser crashed")))

	var got []string
	for _, g := range diagnose.Folder(runtest.Folder(batches...)).Groups {
		got = append(got, g.Sentence())
	}
	want := []string{
		"POST /orders returned 500 after a click on “Pay”, in 3 of 9 failed runs of checkout",
		"The run could not be measured: the browser crashed, in 1 unmeasured run of a",
		`“Add” was covered by dialog "Cookies", in 5 of 5 failed runs and 1 passing run of grid`,
		"keyword ran out of steps, in 12 of its 12 failed runs, on 4 tasks",
		"idle ended without acting, in 12 of its 12 failed runs, on 4 tasks",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFindForkLooksPastHowAnAgentTypes(t *testing.T) {
	text := shopper().Fill("Search", "Mug").Act(page.Action{Kind: page.Press, Key: "Enter"}, nil).Clicks("Blue mug").Pass()
	pixel := func() *runtest.Builder {
		return shopper().Act(page.Action{Kind: page.Screenshot}, nil).Click(runtest.Field("Search")).
			Act(page.Action{Kind: page.Type, Text: "mug"}, nil).Act(page.Action{Kind: page.Press, Key: "Return"}, nil)
	}
	if fork := diagnose.FindFork(text, pixel().Clicks("Blue mug").Pass()); fork != nil {
		t.Errorf("the same path has a fork: %+v", fork)
	}
	want := &diagnose.Fork{Steps: [2]int{2, 4}, Moves: [2]string{"click “Blue mug”", "click “Red mug”"}}
	if diff := cmp.Diff(want, diagnose.FindFork(text, pixel().Clicks("Red mug").Fail())); diff != "" {
		t.Error(diff)
	}
}
