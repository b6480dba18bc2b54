package gate

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/artifact"
)

const (
	pass       = artifact.Pass
	fail       = artifact.Fail
	unmeasured = artifact.Unmeasured
)

// cellOf is a cell that needs more than half of its k runs.
func cellOf(passes, lost, k int) artifact.Cell {
	p := artifact.PassK{K: k, Passes: passes, Unmeasured: lost, Required: k/2 + 1}
	p.Passed = p.Verdict() == pass
	return artifact.Cell{TaskID: "buy", Model: "agent", PassK: p, Verdict: p.Verdict()}
}

func baselineOf(passes, runs int) *Baseline {
	return &Baseline{entries: entriesOf(&artifact.Folder{Manifest: artifact.Manifest{Cells: []artifact.Cell{cellOf(passes, 0, runs)}}})}
}

// play makes extra trials for as long as the gate asks, as the runner does.
func play(b *Baseline, cell artifact.Cell, trial func() artifact.Verdict) (called artifact.Cell, extras int) {
	var verdicts []artifact.Verdict
	for len(verdicts) <= maxExtras {
		var more bool
		if cell.Gate, more = b.Call(cell, verdicts); !more {
			return cell, len(verdicts)
		}
		verdicts = append(verdicts, trial())
	}
	panic("the gate asked for too many trials")
}

func always(v artifact.Verdict) func() artifact.Verdict { return func() artifact.Verdict { return v } }

// simulate draws a baseline of 10 runs at one rate, and gates k runs at another.
func simulate(random *rand.Rand, before, now float64, k int) (outcome artifact.Verdict, runs int) {
	draw := func(rate float64, n int) (passes int) {
		for range n {
			if random.Float64() < rate {
				passes++
			}
		}
		return passes
	}
	cell, extras := play(baselineOf(draw(before, 10), 10), cellOf(draw(now, k), 0, k), func() artifact.Verdict {
		return []artifact.Verdict{fail, pass}[draw(now, 1)]
	})
	return cell.Outcome(), k + extras
}

// TestSimulation prints the figures of docs/ci.md.
func TestSimulation(t *testing.T) {
	const builds, cells = 4000, 20
	for _, k := range []int{1, 2, 3, 5, 10} {
		t.Run(fmt.Sprint("k=", k), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, uint64(k)))
			// healthy returns the share of builds that do not exit 0, and the runs a cell.
			healthy := func(rate func() float64) (alarms, runs float64) {
				for range builds {
					alarmed := false
					for range cells {
						p := rate()
						outcome, n := simulate(random, p, p, k)
						alarmed, runs = alarmed || outcome != pass, runs+float64(n)
					}
					if alarmed {
						alarms++
					}
				}
				return alarms / builds, runs / builds / cells
			}
			steady, steadyRuns := healthy(func() float64 { return 0.9 })
			mixed, mixedRuns := healthy(func() float64 { return 0.5 + random.Float64()/2 })
			var caught, fallRuns float64
			for range builds {
				outcome, n := simulate(random, 0.9, 0.3, k)
				if fallRuns += float64(n) / builds; outcome == fail {
					caught += 1.0 / builds
				}
			}
			t.Logf("false alarms %.1f%% at 90%% and %.1f%% mixed; a fall to 30%% caught %.0f%%; runs a cell %.1f at 90%%, %.1f mixed and %.1f fallen",
				100*steady, 100*mixed, 100*caught, steadyRuns, mixedRuns, fallRuns)

			if steady > 0.03 || mixed > 0.08 || steadyRuns > float64(k)+1.5 {
				t.Error("want false alarms of at most 3% and 8%, and at most 1.5 extra trials a cell at 90%")
			}
			// With fewer runs, too many fallen cells pass them all and are never suspect.
			if k >= 3 && caught < 0.75 {
				t.Error("want at least 75% of falls caught")
			}
		})
	}
}

func TestATotalBreakIsAlwaysCaught(t *testing.T) {
	for k := 1; k <= 10; k++ {
		for _, before := range [][2]int{{8, 10}, {9, 10}, {10, 10}, {6, 10}, {3, 3}, {2, 3}, {1, 1}, {800, 1000}} {
			cell, extras := play(baselineOf(before[0], before[1]), cellOf(0, 0, k), always(fail))
			if cell.Gate == nil || cell.Gate.Call != artifact.Regressed {
				t.Errorf("k = %d from %d of %d: %+v", k, before[0], before[1], cell.Gate)
			}
			if k == 3 {
				t.Logf("from %d of %d: %d runs", before[0], before[1], k+extras)
			}
		}
	}
}

func TestRatio(t *testing.T) {
	// From 3 of 3, two failures have the chance 1/5 * 2/6, and the fallen rate is 4/15.
	want := (0.25 + 0.75*(11.0/15)*(11.0/15)) * 15
	if got := ratio(count{3, 0}, count{0, 2}); math.Abs(got-want) > 1e-9 {
		t.Errorf("the ratio is %v, want %v", got, want)
	}
	if _, err := json.Marshal(ratio(count{1e6, 0}, count{0, 1000})); err != nil {
		t.Error(err)
	}
}

func TestCalls(t *testing.T) {
	replayed, lenient := cellOf(0, 0, 3), baselineOf(1, 10)
	replayed.Replayed, replayed.Verdict = true, pass
	entry := lenient.entries[replayed.Key()]
	entry.PassK.Required, entry.PassK.Passed = 1, true
	lenient.entries[entry.Key()] = entry

	for _, c := range []struct {
		name     string
		baseline *Baseline
		cell     artifact.Cell
		extra    artifact.Verdict
		called   bool
		outcome  artifact.Verdict
		extras   int
	}{
		{"all passed", baselineOf(9, 10), cellOf(3, 0, 3), fail, true, pass, 0},
		{"below its threshold by chance", baselineOf(9, 10), cellOf(1, 0, 3), pass, true, pass, 4},
		{"failing all along", baselineOf(0, 10), cellOf(0, 0, 3), fail, true, pass, 0},
		{"no measured run", baselineOf(9, 10), cellOf(0, 3, 3), pass, true, unmeasured, 0},
		{"no measured run, failing before", baselineOf(0, 10), cellOf(0, 3, 3), pass, true, unmeasured, 0},
		{"too few measured runs", baselineOf(9, 10), cellOf(1, 2, 3), pass, true, unmeasured, 0},
		{"extra trials break", baselineOf(9, 10), cellOf(1, 0, 3), unmeasured, true, unmeasured, maxUnmeasured},
		{"replayed", baselineOf(9, 10), replayed, fail, false, pass, 0},
		{"new and failing", new(Baseline), cellOf(1, 0, 3), pass, false, fail, 0},
		{"a baseline that passed on too little", lenient, cellOf(0, 0, 3), pass, false, fail, 0},
	} {
		cell, extras := play(c.baseline, c.cell, always(c.extra))
		if (cell.Gate != nil) != c.called || cell.Outcome() != c.outcome || extras != c.extras {
			t.Errorf("%s: %s after %d extra trials, by %+v; want %s after %d", c.name, cell.Outcome(), extras, cell.Gate, c.outcome, c.extras)
		}
	}
}

func TestTheGateEndsAndIsInconclusiveOnlyForWantOfRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs, k := rapid.IntRange(1, 200).Draw(t, "runs"), rapid.IntRange(1, 10).Draw(t, "k")
		lost := rapid.IntRange(0, k).Draw(t, "lost")
		var made []artifact.Verdict
		cell, _ := play(baselineOf(rapid.IntRange(0, runs).Draw(t, "before"), runs), cellOf(rapid.IntRange(0, k-lost).Draw(t, "passes"), lost, k), func() artifact.Verdict {
			made = append(made, rapid.SampledFrom([]artifact.Verdict{pass, fail, fail, unmeasured}).Draw(t, "extra"))
			return made[len(made)-1]
		})
		if cell.Outcome() == unmeasured && lost == 0 && !slices.Contains(made, unmeasured) {
			t.Errorf("inconclusive with every run measured: %+v", cell.Gate)
		}
		if cell.Outcome() == pass && lost == k {
			t.Errorf("clean with no run measured: %+v", cell.Gate)
		}
	})
}
