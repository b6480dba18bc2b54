package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 5e-5) {
		t.Errorf("%s = %.6f, want %.6f", what, got, want)
	}
}

func TestWilsonInterval(t *testing.T) {
	for _, c := range []struct {
		passes, runs int
		low, high    float64
	}{
		{3, 3, 0.43850, 1}, {0, 3, 0, 0.56150}, {5, 10, 0.23659, 0.76341}, {81, 263, 0.25529, 0.36621}, {0, 0, 0, 1},
	} {
		r := NewRate(c.passes, c.runs)
		near(t, "low", r.Low, c.low)
		near(t, "high", r.High, c.high)
	}
}

func TestEstimatesAreOrdered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := rapid.IntRange(1, 2000).Draw(t, "runs")
		r, k := NewRate(rapid.IntRange(0, runs).Draw(t, "passes"), runs), rapid.IntRange(1, runs).Draw(t, "k")
		if !(0 <= r.Low && r.Low <= r.Value && r.Value <= r.High && r.High <= 1) {
			t.Errorf("interval out of order: %+v", r)
		}
		if !(r.PassAll(k) <= r.Value+1e-12 && r.Value <= r.PassAt(k)+1e-12) {
			t.Errorf("pass^k %v, rate %v and pass@k %v are out of order", r.PassAll(k), r.Value, r.PassAt(k))
		}
	})
}

func TestRepeatEstimatesAreUnbiased(t *testing.T) {
	const runs, k, p = 7, 3, 0.6
	var at, all float64
	for passes := range runs + 1 {
		chance := math.Exp(logChoose(runs, passes)) * math.Pow(p, float64(passes)) * math.Pow(1-p, float64(runs-passes))
		at += chance * NewRate(passes, runs).PassAt(k)
		all += chance * NewRate(passes, runs).PassAll(k)
	}
	near(t, "expected pass@3", at, 1-0.4*0.4*0.4)
	near(t, "expected pass^3", all, 0.6*0.6*0.6)
}

func TestExactTest(t *testing.T) {
	pair := func(a, b, runs int) [2]Rate { return [2]Rate{NewRate(a, runs), NewRate(b, runs)} }
	for _, c := range []struct {
		name  string
		pairs [][2]Rate
		p     float64
	}{
		{"one task is Fisher's test", [][2]Rate{pair(3, 0, 3)}, 2.0 / 20},
		{"the tea-tasting table", [][2]Rate{pair(3, 1, 4)}, 34.0 / 70},
		{"two tasks multiply", [][2]Rate{pair(3, 0, 3), pair(3, 0, 3)}, 2.0 / 400},
		{"single runs make a sign test", [][2]Rate{pair(1, 0, 1), pair(1, 0, 1), pair(1, 0, 1), pair(1, 1, 1), pair(0, 0, 1)}, 2.0 / 8},
		{"opposite leads cancel", [][2]Rate{pair(3, 0, 3), pair(0, 3, 3)}, 1},
	} {
		p, _ := exactTest(c.pairs)
		near(t, c.name, p, c.p)
	}
}

func TestEqualAgentsRarelyGetAWinner(t *testing.T) {
	const rounds, tasks, k = 10_000, 10, 3
	random := rand.New(rand.NewPCG(1, 2))
	var bySuccess, byValue int
	for range rounds {
		rates, values := make([][2]Rate, tasks), make([][2][]float64, tasks)
		for i := range tasks {
			chance, scale := random.Float64(), 1+100*random.Float64() // Tasks differ; the agents do not.
			for side := range 2 {
				passes := 0
				for range k {
					if random.Float64() < chance {
						passes++
					}
					values[i][side] = append(values[i][side], scale*random.ExpFloat64())
				}
				rates[i][side] = NewRate(passes, k)
			}
		}
		if p, _ := exactTest(rates); p < Significance {
			bySuccess++
		}
		if p, _ := rankTest(values); p < Significance {
			byValue++
		}
	}
	t.Logf("false winners in %d rounds: %d on success, %d on cost or time", rounds, bySuccess, byValue)
	if max(bySuccess, byValue) > rounds*Significance || min(bySuccess, byValue) == 0 {
		t.Errorf("false winners: %d and %d in %d rounds, want some, and at most 5%%", bySuccess, byValue, rounds)
	}
}
