package demo

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The shop's only account. Each visitor who signs in to it has orders of their own.
const (
	Username = "demo"
	Password = "glazed-teapot-42"
)

const (
	// outletID is the shop whose checkout is always broken.
	outletID   = "outlet"
	firstOrder = 1001
)

var postcode = regexp.MustCompile(`^\d{5}$`)

type order struct {
	Number   int    `json:"number"`
	Street   string `json:"street"`
	Postcode string `json:"postcode"`
	Delivery string `json:"delivery"`
	Lines    cart   `json:"lines"`
	Count    int    `json:"count"`
}

func deliveries() []string { return []string{"Standard", "Express", "Collect in store"} }

func mountShop(s *site) {
	products := catalog{
		{Name: "Speckled Mug", Icon: "mug", Note: "Stoneware, 350 ml", Price: 1800},
		{Name: "Breakfast Bowl", Icon: "bowl", Note: "Stoneware, 15 cm", Price: 2200},
		{Name: "Oil Bottle", Icon: "bottle", Note: "Smoked glass, 500 ml", Price: 2600},
		{Name: "Table Lantern", Icon: "lamp", Note: "Brass and glass", Price: 6400},
		{Name: "Espresso Mug", Icon: "mug", Note: "Porcelain, 90 ml", Price: 1200},
		{Name: "Serving Bowl", Icon: "bowl", Note: "Stoneware, 28 cm", Price: 4800},
		{Name: "Recipe Journal", Icon: "book", Note: "Linen cover, 120 pages", Price: 1600},
		{Name: "Dinner Bell", Icon: "bell", Note: "Cast brass", Price: 3100},
	}.seeded(s.server.seed)
	s.Links = []link{{"Account", "account"}}
	s.sell(products)
	s.page("login", "login", nil)
	s.handle("POST", "login", signIn)
	s.handle("POST", "logout", func(v *visit) {
		v.State.SignedIn = false
		v.redirect("login")
	})
	s.handle("GET", "{$}", private(func(v *visit) { v.render("products", products) }))
	s.handle("GET", "account", private(func(v *visit) { v.render("account", nil) }))
	s.handle("GET", "checkout", private(func(v *visit) { v.render("checkout", deliveries()) }))
	s.handle("GET", "orders/{number}", withOrder(func(v *visit, o order) { v.render("order", o) }))
	s.handle("GET", "orders/{number}/receipt", withOrder(sendReceipt))
	s.handle("POST", "api/orders", private(placeOrder))
	s.handle("GET", "api/orders", private(func(v *visit) {
		v.json(http.StatusOK, object{"count": len(v.State.Orders), "orders": append([]order{}, v.State.Orders...)})
	}))
}

func signIn(v *visit) {
	if v.Form("username") != Username || v.Form("password") != Password {
		v.Problem = "That username and password do not match."
		v.renderStatus(http.StatusUnauthorized, "login", nil)
		return
	}
	v.State.SignedIn = true
	v.redirect("")
}

// private keeps a page or an API behind the login.
func private(serve func(*visit)) func(*visit) {
	return func(v *visit) {
		switch {
		case v.State.SignedIn:
			serve(v)
		case strings.HasPrefix(v.r.URL.Path, v.Site.Root()+"api/"):
			v.refuse(http.StatusUnauthorized, "Sign in first.")
		default:
			v.redirect("login")
		}
	}
}

func withOrder(serve func(*visit, order)) func(*visit) {
	return private(func(v *visit) {
		for _, o := range v.State.Orders {
			if strconv.Itoa(o.Number) == v.r.PathValue("number") {
				serve(v, o)
				return
			}
		}
		v.notFound()
	})
}

func placeOrder(v *visit) {
	o := order{
		Number: firstOrder + len(v.State.Orders),
		Street: v.Form("street"), Postcode: v.Form("postcode"), Delivery: v.Form("delivery"),
		Lines: v.State.Cart, Count: v.State.Cart.Count(),
	}
	if problem := o.problem(); problem != "" {
		v.refuse(http.StatusUnprocessableEntity, problem)
		return
	}
	if v.Site.ID == outletID {
		v.refuse(http.StatusInternalServerError, "tax service: no rate table is loaded")
		return
	}
	v.State.Orders, v.State.Cart = append(v.State.Orders, o), nil
	v.json(http.StatusCreated, object{"order": o})
}

func (o order) problem() string {
	switch {
	case o.Count == 0:
		return "Your cart is empty."
	case o.Street == "":
		return "Enter a street address."
	case !postcode.MatchString(o.Postcode):
		return "A postcode has five digits."
	case !slices.Contains(deliveries(), o.Delivery):
		return "Choose a delivery."
	case o.Number >= firstOrder+maxRecords:
		return "This account has too many orders."
	}
	return ""
}

func sendReceipt(v *visit, o order) {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\nReceipt for order %d\n\n", v.Site.Name, o.Number)
	for _, l := range o.Lines {
		fmt.Fprintf(&text, "%d x %s  %s\n", l.Quantity, l.Name, l.Amount)
	}
	fmt.Fprintf(&text, "\nTotal %s\n%s delivery: %s, %s\n", o.Lines.Total(), o.Delivery, o.Street, o.Postcode)
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="receipt-%d.txt"`, o.Number))
	v.send(http.StatusOK, "text/plain; charset=utf-8", text.String())
}
