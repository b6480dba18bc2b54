package stats

import (
	"math"
	"slices"
	"sort"
)

// Differ returns Fisher's two-sided p-value for two rates being the same.
func Differ(a, b Rate) float64 {
	p, _ := exactTest([][2]Rate{{a, b}})
	return p
}

// exactTest returns the two-sided p-value for two agents having the same chance
// on each task, and which of them passed more than that predicts: positive for
// the first. Given a task's total passes, the first agent's share of them is
// hypergeometric; the test sums those shares. With one task it is Fisher's.
func exactTest(pairs [][2]Rate) (p, excess float64) {
	dist, observed := []float64{1}, 0
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		passes, runs := a.Passes+b.Passes, a.Runs+b.Runs
		lowest := max(passes-b.Runs, 0)
		shares := make([]float64, min(passes, a.Runs)-lowest+1)
		for i := range shares {
			shares[i] = math.Exp(logChoose(a.Runs, lowest+i) + logChoose(b.Runs, passes-lowest-i) - logChoose(runs, passes))
		}
		if len(shares) > 1 {
			dist = convolve(dist, shares)
			observed += a.Passes - lowest
			excess += float64(a.Passes) - float64(passes*a.Runs)/float64(runs)
		}
	}
	return min(2*min(sum(dist[:observed+1]), sum(dist[observed:])), 1), excess
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 {
		v, _ := math.Lgamma(float64(x + 1))
		return v
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

func convolve(a, b []float64) []float64 {
	out := make([]float64, len(a)+len(b)-1)
	for j, y := range b {
		for i, x := range a {
			out[i+j] += x * y
		}
	}
	return out
}

// rankTest returns the two-sided p-value for two agents having the same spread
// of values on each task, and which of them tends to be lower: positive for the
// first. It sums Mann-Whitney counts over tasks, and approximates with a normal
// curve. It does not correct for ties, and so errs towards naming no winner.
func rankTest(pairs [][2][]float64) (p, excess float64) {
	var variance float64
	for _, pair := range pairs {
		a, b := pair[0], slices.Sorted(slices.Values(pair[1]))
		for _, x := range a {
			below := sort.SearchFloat64s(b, x)
			above := len(b) - sort.Search(len(b), func(i int) bool { return b[i] > x })
			excess += float64(above-below) / 2
		}
		m, n := float64(len(a)), float64(len(b))
		variance += m * n * (m + n + 1) / 12
	}
	if variance == 0 {
		return 1, 0
	}
	z := max(math.Abs(excess)-0.5, 0) / math.Sqrt(variance)
	return math.Erfc(z / math.Sqrt2), excess
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func mean(values []float64) float64 { return sum(values) / float64(len(values)) }
