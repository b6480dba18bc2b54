// Package must ends a test whose set-up fails.
package must

import "testing"

// Get returns the value of a call, and panics at its error. It takes no test,
// since Go spreads a call's results only over all of the parameters.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// OK ends the test at an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
