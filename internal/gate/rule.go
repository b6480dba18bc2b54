// Package gate compares a matrix with a baseline, and tells a regression from
// noise by a sequential test that spends extra trials only on suspect cells.
package gate

import (
	"math"

	"errand/internal/artifact"
)

// The rule is fixed in advance. TestSimulation holds it to its error rates.
const (
	// A cell has regressed when its likelihood ratio reaches alarm, and is
	// unchanged when the ratio falls to allClear.
	alarm    = 75
	allClear = 1.0 / 8

	// A regression is a total break with probability breakShare, and otherwise a
	// fall to fallenShare of the baseline's rate.
	breakShare  = 1.0 / 4
	fallenShare = 1.0 / 3

	// maxExtras bounds the extra trials of one cell.
	maxExtras = 30
	// maxUnmeasured is how many extra trials may come to nothing before the gate gives up.
	maxUnmeasured = 3
)

// count is a number of passes and of failures.
type count struct{ passes, fails int }

// ratio says how much likelier now is after a regression than with the rate that
// the baseline shows. That rate is unknown, and has a beta posterior from a flat prior.
func ratio(before, now count) float64 {
	a, b := float64(before.passes+1), float64(before.fails+1)
	passes, fails := float64(now.passes), float64(now.fails)
	logSame := logBeta(a+passes, b+fails) - logBeta(a, b)

	fallen := fallenShare * a / (a + b)
	r := (1 - breakShare) * math.Exp(passes*math.Log(fallen)+fails*math.Log1p(-fallen)-logSame)
	if now.passes == 0 {
		r += breakShare * math.Exp(-logSame)
	}
	return min(r, math.MaxFloat64) // JSON has no infinity.
}

func logBeta(a, b float64) float64 {
	logGamma := func(x float64) float64 {
		v, _ := math.Lgamma(x)
		return v
	}
	return logGamma(a) + logGamma(b) - logGamma(a+b)
}

// canAlarm reports whether the alarm would sound if so many more trials all failed.
func canAlarm(before, now count, more int) bool {
	return ratio(before, count{now.passes, now.fails + more}) >= alarm
}

// decide applies the rule. It is inconclusive only while trials are left.
func decide(before, now count, left int) artifact.GateCall {
	switch r := ratio(before, now); {
	case now.fails == 0:
		return artifact.Unchanged
	case r >= alarm:
		return artifact.Regressed
	case r <= allClear || !canAlarm(before, now, left):
		return artifact.Unchanged
	default:
		return artifact.Inconclusive
	}
}

// Call weighs a cell's samples and extra trials against the baseline, and says
// whether it wants one more trial. It makes no call on a cell that is new or
// replayed, or whose baseline passed on too little for any result to show a fall.
// The cell's own verdict then stands.
func (b *Baseline) Call(cell artifact.Cell, extras []artifact.Verdict) (call *artifact.Gate, more bool) {
	entry, known := b.entries[cell.Key()]
	if !known || cell.Replayed {
		return nil, false
	}
	before, now := countOf(entry.PassK), countOf(cell.PassK)
	if entry.PassK.Passed && !canAlarm(before, count{}, cell.PassK.K+maxExtras) {
		return nil, false
	}
	unmeasured := 0
	for _, verdict := range extras {
		switch verdict {
		case artifact.Pass:
			now.passes++
		case artifact.Fail:
			now.fails++
		default:
			unmeasured++
		}
	}

	call = &artifact.Gate{
		Call:           decide(before, now, max(maxExtras-len(extras), 0)),
		BaselinePasses: entry.PassK.Passes, BaselineRuns: entry.PassK.K,
		Passes: now.passes, Runs: now.passes + now.fails, Ratio: ratio(before, now),
	}
	more = call.Call == artifact.Inconclusive && unmeasured < maxUnmeasured
	// What was not measured is no evidence of health.
	if call.Call == artifact.Unchanged && cell.Verdict == artifact.Unmeasured && call.Runs < cell.PassK.K {
		call.Call = artifact.Inconclusive
	}
	return call, more
}

func countOf(p artifact.PassK) count { return count{p.Passes, p.K - p.Unmeasured - p.Passes} }
