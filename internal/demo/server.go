package demo

import (
	"html/template"
	"net/http"
	"time"
)

// maxBody is far above any form of the sites.
const maxBody = 16 << 10

// server holds what the sites share.
type server struct {
	*http.ServeMux
	seed      seed
	templates *template.Template
	visitors  *visitors
}

// site is one brand, served under /ID/.
type site struct {
	ID, Name, Icon string
	// Tagline is the site's own headline. Hurdle is what the index says of it.
	Tagline, Hurdle string
	// Links fill the header. A site's routes may add to them.
	Links []link

	mount  func(*site)
	server *server
}

type link struct{ Name, Path string }

type suite struct {
	Name  string
	Sites []*site
}

func suites() []suite {
	return []suite{
		{"Basics", []*site{
			{ID: "hello", Name: "Hello", Icon: "bell", mount: mountHello,
				Tagline: "Ring for service", Hurdle: "One button, one click"},
			{ID: "wiki", Name: "Lorefold", Icon: "globe", mount: mountWiki,
				Tagline: "The small encyclopedia of large things", Hurdle: "Search, then read an article"},
			{ID: "books", Name: "Foxed & Folded", Icon: "book", mount: mountBooks,
				Tagline: "Old stories, sound bindings", Hurdle: "A catalogue with shelves and no search"},
			{ID: "shop", Name: "Wrenware", Icon: "mug", mount: mountShop,
				Tagline: "Everyday things for the table", Hurdle: "A login, a checkout and a receipt"},
			{ID: outletID, Name: "Wrenware Outlet", Icon: "bowl", mount: mountShop,
				Tagline: "Seconds and last pieces", Hurdle: "The same checkout, broken on purpose"},
			{ID: "grid", Name: "Tussock Supply", Icon: "tent", mount: mountGrid,
				Tagline: "Everything for a night outside", Hurdle: "200 identical buttons under a consent banner"},
			{ID: "parcels", Name: "Pigeonhop", Icon: "box", mount: mountParcels,
				Tagline: "Your parcels, door to door", Hurdle: "Content that loads late, and a clock that never stops"},
			{ID: "cars", Name: "Axlewise", Icon: "car", mount: mountCars,
				Tagline: "Find the car that fits", Hurdle: "A multi-select that updates only after a request"},
		}},
		{"The trip", []*site{
			{ID: "flights", Name: "Farewing", Icon: "plane", mount: mountFlights,
				Tagline: "Where to next?", Hurdle: "Autocomplete, a slow menu and a scrolling calendar"},
			{ID: "hotel", Name: "Dozewell", Icon: "bed", mount: mountHotel,
				Tagline: "Wake up somewhere good", Hurdle: "A two-month range picker and a guest stepper"},
			{ID: "transit", Name: "Tramlark", Icon: "tram", mount: mountTransit,
				Tagline: "Across town without a car", Hurdle: "Native selects, date and time, and folded details"},
			{ID: "esim", Name: "Roamwisp", Icon: "sim", mount: mountESIM,
				Tagline: "Land with data", Hurdle: "The answer is on the landing page"},
			{ID: "events", Name: "Stubwick", Icon: "ticket", mount: mountEvents,
				Tagline: "Lisbon after dark", Hurdle: "Styled radio buttons and a new tab"},
			{ID: "shopping", Name: "Packwren", Icon: "pack", mount: mountShopping,
				Tagline: "Pack light, go far", Hurdle: "A cookie banner, a popup and colour swatches"},
		}},
	}
}

func newServer(o Options) *server {
	srv := &server{
		ServeMux:  http.NewServeMux(),
		seed:      seed(o.Seed),
		templates: template.Must(template.ParseFS(files, "templates/*.html")),
		visitors:  newVisitors(maxVisitors),
	}
	srv.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	all := suites()
	for _, suite := range all {
		for _, s := range suite.Sites {
			s.server = srv
			s.mount(s)
			s.handle("POST", "api/reset", reset)
			s.handle("GET", "", (*visit).notFound)
		}
	}
	index := &site{Name: "errand", Icon: "bell", Tagline: "Practice sites", server: srv}
	index.page("{$}", "index", all)
	return srv
}

// Root is the site's path, with a trailing slash.
func (s *site) Root() string {
	if s.ID == "" {
		return "/"
	}
	return "/" + s.ID + "/"
}

// Hue tints the site's picture on the index.
func (s *site) Hue() uint64 { return hue(s.Name) }

// handle serves a path below the site's root.
func (s *site) handle(method, path string, serve func(*visit)) {
	s.handleLate(method, path, 0, serve)
}

// handleLate is handle with the latency of a slow backend. The visitor's other
// requests go on meanwhile.
func (s *site) handleLate(method, path string, delay time.Duration, serve func(*visit)) {
	s.server.HandleFunc(method+" "+s.Root()+path, func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if err := r.ParseForm(); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		who := s.server.visitors.identify(w, r)
		who.Lock()
		defer who.Unlock()
		serve(&visit{w: w, r: r, Site: s, State: who.at(s.ID), seed: s.server.seed})
	})
}

// page serves a template whose data never changes.
func (s *site) page(path, name string, data any) {
	s.handle("GET", path, func(v *visit) { v.render(name, data) })
}

// reset forgets what the visitor did on this site, but keeps them signed in.
func reset(v *visit) {
	*v.State = state{SignedIn: v.State.SignedIn}
	v.w.WriteHeader(http.StatusNoContent)
}
