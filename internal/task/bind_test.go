package task

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"errand/internal/secret"
	"errand/internal/testkit/must"
)

func TestDates(t *testing.T) {
	today := time.Date(2028, time.January, 31, 23, 30, 0, 0, time.FixedZone("west", -8*3600))
	for name, want := range map[string]string{
		"today": "2028-01-31", "today+30d": "2028-03-01", "today - 1w": "2028-01-24", "today+1m": "2028-02-29",
		"today+1m+1y": "2029-02-28", "today-2m": "2027-11-30", "today+1d:MMM D, YYYY": "Feb 1, 2028",
		"today:dddd [the] Do [of] MMMM": "Monday the 31st of January", "today+12d:ddd Do M/DD/YY": "Sat 12th 2/12/28",
		"today:YYYYMMDD": "20280131", "today:YYYY年M月D日": "2028年1月31日",
	} {
		equal(t, fillDates(asProse, "{{"+name+"}}", today), want)
	}
}

func TestBindFillsACopy(t *testing.T) {
	task := everything()
	bound := must.Get(task.Bind(Binding{Today: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)}))
	equal(t, task, everything())
	equal(t, bound.Digest, task.Digest)
	equal(t, bound.Goal, "Return the kettle by Mar 15, 2027, to the café in Zürich.")
	equal(t, bound.Assertions[4].Matches, `1\.3\.|get`)
	equal(t, bound.Assertions[6].Content.Text, `{"due":"2027-03-15"}`)
	equal(t, bound.Login.EntryURL, "https://shop.test/login")
	equal(t, bound.Setup[0].Request.URL, "https://shop.test/api/orders")
}

func TestEntryURL(t *testing.T) {
	for _, c := range []struct {
		entry   string
		binding Binding
		want    string
	}{
		{"/a?b#c", Binding{BaseURL: "http://x.test/app"}, "http://x.test/a?b#c"},
		{"./a", Binding{BaseURL: "http://x.test/app"}, "http://x.test/app/a"},
		{"https://shop.test/a", Binding{BaseURL: "http://x.test"}, "https://shop.test/a"},
		{"HTTPS://Shop.test:443?a", Binding{BaseURL: "http://x.test/app", Override: true}, "http://x.test?a"},
		{"https://shop.test./a", Binding{BaseURL: "http://x.test", Override: true}, "http://x.test/a"},
		{"https://bücher.test#a", Binding{BaseURL: "http://x.test", Override: true}, "http://x.test#a"},
		{"http://localhost:3000", Binding{BaseURL: "http://localhost:30001", Override: true}, "http://localhost:30001"},
	} {
		equal(t, must.Get(parse(t, strings.Replace(minimal, "https://shop.test", c.entry, 1)).Bind(c.binding)).EntryURL, c.want)
	}
	for base, want := range map[string]string{"": "--base-url", "x.test": "http or https"} {
		if _, err := (&Task{EntryURL: "/"}).Bind(Binding{BaseURL: base}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("base %q: %v", base, err)
		}
	}
}

func TestOverrideLeavesNothingOnProduction(t *testing.T) {
	for _, entry := range []string{"https://shop.test/orders", "/orders"} {
		task := everything()
		task.EntryURL, task.AllowedDomains = entry, append(task.AllowedDomains, "*.test")
		bound := must.Get(task.Bind(Binding{BaseURL: "http://localhost:8080", Override: true}))
		equal(t, bound.AllowedDomains, []string{"localhost", "*.carrier.test"})
		equal(t, bound.BlockRequests, []string{"**/metrics**", "http://localhost:8080/api/pay**", "https://shop.test/api/pay**"})
		equal(t, bound.Reset[1].Command, "curl http://localhost:8080/seed https://shop.test.example/seed")
		bound.BlockRequests, bound.BaseURL = nil, ""
		equal(t, regexp.MustCompile(`//shop\.test[/"]\S{0,20}`).FindAllString(string(must.Get(json.Marshal(bound))), -1), nil)
	}
}

func TestOverrideMovesPatterns(t *testing.T) {
	task := parse(t, minimal+`blockRequests: ["**shop.test/a", "*://shop.test/b", "http://shop.test/c", "**myshop.test/d"]`)
	got := must.Get(task.Bind(Binding{BaseURL: "https://x.test:81", Override: true})).BlockRequests
	equal(t, got[:4], []string{"**x.test:81/a", "*://x.test:81/b", "https://x.test:81/c", "**myshop.test/d"})
}

func TestSecretsAreEscapedForTheirPlace(t *testing.T) {
	secrets := secret.New([]secret.Value{{Name: "PW", Value: `a"b&c.`, Origins: []string{"https://shop.test"}}})
	request := Request{URL: "https://shop.test/?p={{PW}}", Headers: map[string]string{"X": "{{PW}}"}, Body: `{"p":"{{PW}}"}`, JSON: true}
	equal(t, must.Get(request.Filled(secrets)), Request{URL: "https://shop.test/?p=a%22b%26c.", Headers: map[string]string{"X": `a"b&c.`}, Body: `{"p":"a\"b&c."}`, JSON: true})
	equal(t, must.Get(Reveal([]Assertion{{Text: "{{PW}}", Matches: "{{PW}}"}}, secrets)), []Assertion{{Text: `a"b&c.`, Matches: `a"b&c\.`}})
	equal(t, must.Get(Script(`f("{{PW}}")`, "https://shop.test/", secrets)), `f("a\"b\u0026c.")`)

	request.URL = "https://other.test/"
	_, inRequest := Reveal([]Assertion{{Request: &request}}, secrets)
	_, inScript := Script("{{PW}}", request.URL, secrets)
	if inRequest == nil || inScript == nil {
		t.Errorf("another origin must not get the secret: %v, %v", inRequest, inScript)
	}
}
