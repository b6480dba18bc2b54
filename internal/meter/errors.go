package meter

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// The refusals. An error that wraps one gives the amounts.
var (
	ErrCap    = errors.New("the run's cost cap was reached")
	ErrBudget = errors.New("the budget was used up")
)

// ProviderError is a call that failed for good: its retries were used up, or
// another try would not have helped. It never holds a key.
type ProviderError struct {
	Provider Provider
	Status   int    // zero when no answer came
	Code     string // the provider's own name for the error, if it gave one
	Message  string

	body string // the provider's own answer, for the gateway to pass on
}

func (e *ProviderError) Error() string {
	if e.Status == 0 || e.Status == http.StatusOK {
		return fmt.Sprintf("%s: %s", e.Provider, e.Message)
	}
	return fmt.Sprintf("%s answered %d: %s", e.Provider, e.Status, e.Message)
}

// mendable reports whether err blames one request, so that the caller may get
// further with another.
func mendable(err error) bool {
	e, ok := errors.AsType[*ProviderError](err)
	return ok && (e.Status == http.StatusBadRequest || e.Status == http.StatusRequestEntityTooLarge ||
		e.Status == http.StatusUnprocessableEntity)
}

// Unwrap strips what an SDK and net/http wrap around the error of a call through a
// Connection, which already says all that a user needs.
func Unwrap(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
