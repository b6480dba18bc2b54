package meter

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"
	"sync"

	"errand/internal/artifact"
	"errand/internal/money"
	"errand/internal/secret"
)

// Terms are the conditions of one run's account.
type Terms struct {
	// Cap bounds what the account may spend. Zero means no bound.
	Cap money.USD
	// Journal makes an entry durable. Each attempt is entered before it is sent, where
	// an error refuses it, and again when it is settled.
	Journal func(artifact.Spend) error
	// Secrets are masked in every request.
	Secrets *secret.Set
	// Waiting is called around queueing and back-off, so that the run can stop its clock.
	Waiting func() (done func())
	// Lease, if set, stands for a budget that other processes share, in place of the
	// meter's. It is called with no attempt in flight and with what the account has
	// spent. It waits until it can allow most on top of that, or all that is left, and
	// returns ErrBudget if that is below least. Each answer replaces the one before.
	Lease func(ctx context.Context, spent, least, most money.USD) (allowed money.USD, err error)
}

// Account meters the calls of one run.
type Account struct {
	meter    *Meter
	terms    Terms
	purse    purse  // guarded by meter.mu
	budget   *purse // the meter's, or what is leased; guarded by meter.mu
	leasing  sync.Mutex
	history  history
	inFlight sync.WaitGroup

	journalMu sync.Mutex
	attempts  int

	mu      sync.Mutex
	calls   []artifact.Call
	refusal error
	refused chan struct{} // closed once refusal is final
	closed  bool
}

// Open starts the account of one run.
func (m *Meter) Open(terms Terms) *Account {
	if terms.Journal == nil {
		terms.Journal = func(artifact.Spend) error { return nil }
	}
	if terms.Waiting == nil {
		terms.Waiting = func() func() { return func() {} }
	}
	budget := &m.purse
	if terms.Lease != nil {
		budget = new(purse)
	}
	return &Account{
		budget:  budget,
		meter:   m,
		terms:   terms,
		purse:   purse{limit: terms.Cap},
		history: history{seed: maphash.MakeSeed(), stored: map[string]counted{}},
		refused: make(chan struct{}),
	}
}

// Connection is what a vendor's SDK needs to call through an account.
type Connection struct {
	BaseURL string
	// Key is a stand-in. Client adds the real one, so no SDK can log or leak it.
	Key    string
	Client *http.Client
}

// Connect returns a way to a provider on which every call is metered, capped,
// retried and masked. Any answer but a success comes back as an error.
func (a *Account) Connect(p Provider, purpose artifact.Purpose) Connection {
	t := &transport{a, a.meter.endpoint(p), purpose}
	return Connection{BaseURL: t.endpoint.base, Key: "metered", Client: &http.Client{Transport: t}}
}

// Calls returns the finished calls, in the order in which they ended.
func (a *Account) Calls() []artifact.Call {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.calls)
}

// Refusal returns the first cap or budget refusal or fatal error. A request that
// the provider found invalid counts only until a later call succeeds.
func (a *Account) Refusal() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refusal
}

// Close refuses new calls and waits for those in flight.
func (a *Account) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.inFlight.Wait()
}

// begin admits a call, which must then end.
func (a *Account) begin() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return errors.New("the run is over")
	}
	a.inFlight.Add(1)
	return nil
}

// end files a call's record, if it made an attempt, and what it failed of, unless
// its caller gave it up.
func (a *Account) end(record *artifact.Call, err error, abandoned bool) {
	defer a.inFlight.Done()
	a.mu.Lock()
	defer a.mu.Unlock()
	if record != nil {
		a.calls = append(a.calls, *record)
	}
	if abandoned || a.refusal != nil && !mendable(a.refusal) {
		return
	}
	a.refusal = err
	if err != nil && !mendable(err) {
		close(a.refused)
	}
}

// announce journals a reservation and returns its entry.
func (a *Account) announce(reserved money.USD) (artifact.Spend, error) {
	a.journalMu.Lock()
	defer a.journalMu.Unlock()
	a.attempts++
	entry := artifact.Spend{Call: a.attempts, Reserved: reserved}
	if err := a.terms.Journal(entry); err != nil {
		return entry, fmt.Errorf("the call was not made, because its cost could not be journalled: %w", err)
	}
	return entry, nil
}

// settle replaces a reservation with what the attempt used.
func (a *Account) settle(entry artifact.Spend, used artifact.Usage) {
	a.release(entry.Reserved, used)
	a.journalMu.Lock()
	defer a.journalMu.Unlock()
	entry.Settled = &used
	// If this entry is lost, the one before it still bounds the bill, and the reply is paid for.
	_ = a.terms.Journal(entry)
}

func (a *Account) isClosed() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.closed
}
