package meter_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/testkit/must"
)

func TestALeaseIsRenewedOnlyWhenACallOutgrowsIt(t *testing.T) {
	w := script(said(10, 800, "end_turn")) // two cents each
	var asked []money.USD
	waits := 0
	account := newMeter(meter.Config{}, w).Open(meter.Terms{
		Waiting: func() func() { return func() { waits++ } },
		Lease: func(_ context.Context, spent, least, _ money.USD) (money.USD, error) {
			asked = append(asked, spent)
			if left := usd(0.061) - spent; left >= least {
				return min(left, usd(0.05)), nil
			}
			return 0, meter.ErrBudget
		},
	})
	for range 3 {
		must.OK(t, claude(t, account, ask(1000)))
	}
	if err := claude(t, account, ask(1000)); !errors.Is(err, meter.ErrBudget) {
		t.Errorf("with nothing left: %v", err)
	}
	if len(asked) != 3 || asked[1] != usd(0.0401) || waits < 3 {
		t.Errorf("asked after spending %v, and stopped the clock %d times", asked, waits)
	}
	if limit := gjson.Get(w.sent()[2], "max_tokens").Int(); limit >= 1000 || len(w.sent()) != 3 {
		t.Errorf("the last of %d calls had a limit of %d", len(w.sent()), limit)
	}
}
