package demo

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// guest is a browser without scripts, with cookies of its own.
type guest struct {
	t      *testing.T
	site   *Site
	client *http.Client
}

type reply struct {
	status     int
	path, body string
	header     http.Header
}

func start(t *testing.T, seed int64) *guest {
	t.Helper()
	site, err := Start(Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { site.Close() })
	return (&guest{t: t, site: site}).another()
}

func (g *guest) another() *guest {
	jar, _ := cookiejar.New(nil)
	return &guest{g.t, g.site, &http.Client{Jar: jar}}
}

func (g *guest) get(path string) reply { return g.read(g.client.Get(g.site.URL + path)) }

func (g *guest) post(path, form string) reply {
	return g.read(g.client.Post(g.site.URL+path, "application/x-www-form-urlencoded", strings.NewReader(form)))
}

func (g *guest) read(response *http.Response, err error) reply {
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		g.t.Fatal(err)
	}
	return reply{response.StatusCode, response.Request.URL.Path, string(body), response.Header}
}

func (g *guest) expect(r reply, status int, text string) {
	g.t.Helper()
	if r.status != status || !strings.Contains(r.body, text) {
		_, shown, isPage := strings.Cut(r.body, "<main>")
		if !isPage {
			shown = r.body
		}
		g.t.Errorf("%s: got %d %.600s\nwant %d with %q", r.path, r.status, shown, status, text)
	}
}

func (g *guest) fillCart(shop string) {
	g.t.Helper()
	g.expect(g.post(shop+"login", "username="+Username+"&password="+Password), 200, "Speckled Mug")
	g.expect(g.post(shop+"api/cart", "id=speckled-mug"), 200, `"count":1`)
}

const address = "street=12+Kiln+Lane&postcode=94016&delivery=Express"

func day(ahead int) string { return time.Now().AddDate(0, 0, ahead).Format(time.DateOnly) }

func flightQuery() string {
	return "trip=one-way&from=london-gatwick&to=lisbon-portela&depart=" + day(30)
}

func hotelQuery() string {
	return "city=lisbon-portugal&adults=2&children=1&checkin=" + day(60) + "&checkout=" + day(64)
}

func TestEveryLinkLeadsToAPageOfTheSameOrigin(t *testing.T) {
	t.Parallel()
	g := start(t, 7)
	g.fillCart("/shop/")
	g.post("/shop/api/orders", address)
	g.fillCart("/shop/")
	queue := []string{
		"/", "/shop/login", "/shopping/search?q=daypack", "/cars/comparison", "/events/results?date=" + day(7),
		"/flights/results?" + flightQuery(), "/hotel/results?" + hotelQuery(),
		"/transit/results?from=airport&to=old-town&time=14:30&date=" + day(30),
	}
	links := regexp.MustCompile(`(?:href|src)="([^"#]+)"`)
	for i := 0; i < len(queue); i++ {
		r := g.get(queue[i])
		g.expect(r, 200, "")
		for _, match := range links.FindAllStringSubmatch(r.body, -1) {
			to, err := (&url.URL{Path: r.path}).Parse(match[1])
			if err != nil || to.Host != "" {
				t.Errorf("%s refers to %s", r.path, match[1])
			} else if to.Scheme == "" && !slices.Contains(queue, to.String()) {
				queue = append(queue, to.String())
			}
		}
	}
	for _, deep := range []string{"/shop/orders/1001/receipt", "/shop/checkout", "/books/item/the-moonstone", "/static/hotel.js"} {
		if !slices.Contains(queue, deep) {
			t.Errorf("no link leads to %s", deep)
		}
	}
}

func TestCheckoutBelongsToOneVisitor(t *testing.T) {
	t.Parallel()
	g := start(t, 0)
	g.expect(g.get("/shop/account"), 200, "Welcome back")
	g.expect(g.get("/shop/api/orders"), 401, "Sign in first")
	g.expect(g.post("/shop/login", "username=demo&password=guess"), 401, "do not match")
	g.fillCart("/shop/")
	g.expect(g.post("/shop/api/orders", "street=Lane&postcode=9&delivery=Express"), 422, "five digits")
	g.expect(g.post("/shop/api/orders", address), 201, `"number":1001`)
	g.expect(g.post("/shop/api/orders", address), 422, "cart is empty")
	receipt := g.get("/shop/orders/1001/receipt")
	g.expect(receipt, 200, "1 x Speckled Mug  $18.00")
	if got := receipt.header.Get("Content-Disposition"); got != `attachment; filename="receipt-1001.txt"` {
		t.Errorf("the receipt comes as %q", got)
	}

	other := g.another()
	other.fillCart("/shop/")
	g.expect(other.get("/shop/api/orders"), 200, `{"count":0,"orders":[]}`)
	g.expect(other.get("/shop/orders/1001"), 404, "Page not found")

	g.expect(g.get("/shop/api/orders"), 200, `{"count":1,`)
	g.expect(g.post("/shop/api/reset", ""), 204, "")
	g.expect(g.get("/shop/account"), 200, "No orders yet")
	g.expect(other.get("/shop/api/cart"), 200, `"count":1`)
}

func TestTheOutletsCheckoutIsBroken(t *testing.T) {
	t.Parallel()
	g := start(t, 0)
	g.fillCart("/outlet/")
	g.expect(g.post("/outlet/api/orders", address), 500, "tax service")
}

func TestBadInputIsRefused(t *testing.T) {
	t.Parallel()
	g := start(t, 0)
	for query, problem := range map[string]string{
		"/flights/results?from=London":                               "Choose where you fly from",
		"/flights/results?trip=round-trip&" + flightQuery():          "Choose a return date",
		"/flights/results?depart=" + day(-3) + "&" + flightQuery():   "Choose a departure date",
		"/hotel/results?checkout=" + day(60) + "&" + hotelQuery():    "must be after check-in",
		"/hotel/results?adults=0&" + hotelQuery():                    "one to eight adults",
		"/transit/results?from=airport&to=airport":                   "two different stops",
		"/wiki/search?q=" + url.QueryEscape("<script>go()</script>"): "“&lt;script&gt;go()",
	} {
		g.expect(g.get(query), 200, problem)
	}
	g.expect(g.post("/flights/book", flightQuery()+"&offer=none"), 200, "no longer available")
	g.expect(g.get("/flights/api/bookings"), 200, `"count":0`)
	g.expect(g.post("/shopping/api/cart", "id=harbour-daypack"), 422, "Choose a colour")
	g.expect(g.post("/grid/api/cart", "id=alder-tent&colour=any"), 422, "Choose a colour")
	g.expect(g.post("/grid/api/cart", "id=none"), 404, "no such product")
	g.expect(g.post("/grid/api/cart", "id="+strings.Repeat("x", maxBody)), 400, "too large")
}

func TestASecondClickUndoesAComparison(t *testing.T) {
	t.Parallel()
	g := start(t, 0)
	g.expect(g.post("/cars/api/compare", "id=brevik-holm"), 200, `"chosen":["brevik-holm"]`)
	g.expect(g.post("/cars/api/compare", "id=brevik-holm"), 200, `"chosen":[]`)
}

func TestBookingsAreBounded(t *testing.T) {
	t.Parallel()
	g := start(t, 0)
	for range maxRecords {
		g.expect(g.post("/hotel/book", hotelQuery()+"&offer=quayside-lofts"), 200, "Confirmed")
	}
	g.expect(g.post("/hotel/book", hotelQuery()+"&offer=quayside-lofts"), 200, "too many bookings")
}

func TestTheLeastRecentVisitorIsForgotten(t *testing.T) {
	t.Parallel()
	all := newVisitors(2)
	arrive := func(id string) *visitor {
		r := httptest.NewRequest("GET", "/", nil)
		r.AddCookie(&http.Cookie{Name: visitorCookie, Value: id})
		return all.identify(httptest.NewRecorder(), r)
	}
	first, second := arrive("unknown"), arrive("unknown")
	arrive(first.id)
	arrive("")
	if arrive(first.id) != first || arrive(second.id) == second || len(all.byID) != 2 {
		t.Errorf("wanted the first visitor kept and the second forgotten, with 2 in all; have %d", len(all.byID))
	}
}

func TestSeedsMoveTheCheapestOfferButNeverChangeIt(t *testing.T) {
	t.Parallel()
	offers := regexp.MustCompile(`(?s)class="tag">([^<]+)</span> <b class="price">\$(\d+).*?name="offer" value="([^"]+)"`)
	searches := []struct{ path, terms, cheapest string }{
		{"/flights/results?" + flightQuery(), "Nonstop", "cirrovia"},
		{"/hotel/results?" + hotelQuery(), "Free cancellation", "casa-marmelo-azul"},
	}
	places, prices := map[int]bool{}, map[int]bool{}
	for seed := range int64(25) {
		g := start(t, seed)
		for _, search := range searches {
			body := g.get(search.path).body
			if body != g.another().get(search.path).body {
				t.Errorf("seed %d shows two visitors different pages", seed)
			}
			cheapest, least, place := "", 0, 0
			for i, offer := range offers.FindAllStringSubmatch(body, -1) {
				if price, _ := strconv.Atoi(offer[2]); offer[1] == search.terms && (cheapest == "" || price < least) {
					cheapest, least, place = offer[3], price, i
				}
			}
			if cheapest != search.cheapest {
				t.Errorf("seed %d: the cheapest is %q, want %q", seed, cheapest, search.cheapest)
			}
			places[place], prices[least] = true, true
		}
	}
	if len(places) < 5 || len(prices) < 10 {
		t.Errorf("the cheapest offers took only the places %v and the prices %v", places, prices)
	}
}
