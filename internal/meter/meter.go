package meter

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"errand/internal/money"
)

// Config is what a Meter works with.
type Config struct {
	// Prices override the built-in ones, by model id with or without a provider.
	Prices map[string]Price
	// Budget bounds all accounts together. Zero means no bound.
	Budget money.USD
	// Getenv is the only source of keys and addresses.
	Getenv func(string) string
	// Transport reaches the providers. Nil means http.DefaultTransport.
	Transport http.RoundTripper
	// Backoff is the pause before the first retry, and doubles with each. Zero means 500 ms.
	Backoff time.Duration
}

// Meter holds the prices and the budget that the runs of a matrix share.
type Meter struct {
	cfg     Config
	builtIn map[string]Price
	paces   map[Provider]*pace

	mu       sync.Mutex // also guards the purse of each account
	purse    purse
	released chan struct{} // closed and replaced whenever a reservation ends
}

// New returns a meter that has spent nothing.
func New(cfg Config) *Meter {
	if cfg.Getenv == nil {
		cfg.Getenv = func(string) string { return "" }
	}
	if cfg.Transport == nil {
		cfg.Transport = http.DefaultTransport
	}
	cfg.Backoff = cmp.Or(cfg.Backoff, 500*time.Millisecond)
	m := &Meter{
		cfg:      cfg,
		builtIn:  builtInPrices(),
		paces:    map[Provider]*pace{},
		purse:    purse{limit: cfg.Budget},
		released: make(chan struct{}),
	}
	for _, p := range Providers() {
		m.paces[p] = new(pace)
	}
	return m
}

// Charge counts money that was spent elsewhere or earlier against the budget.
func (m *Meter) Charge(amount money.USD) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.purse.spend(amount, 0)
}

// Spent is the most that finished attempts have cost, with what was charged.
func (m *Meter) Spent() money.USD {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.purse.spent
}
