package gate

import (
	"slices"
	"testing"

	"errand/internal/artifact"
)

func TestDiff(t *testing.T) {
	call := func(c artifact.GateCall, passes, runs int) *artifact.Gate {
		return &artifact.Gate{Call: c, BaselinePasses: passes, BaselineRuns: runs}
	}
	for _, c := range []struct {
		before, now string
		call        *artifact.Gate
		change      Change
		verdict     artifact.Verdict
	}{
		{"a:ppp", "a:ppp", nil, Unchanged, pass},
		{"a:ppf", "a:ppppff", nil, Unchanged, pass},
		{"a:ppp", "a:ppf", nil, Worse, pass},
		{"a:ppp", "a:pff", nil, Regressed, fail},
		{"a:ppp", "a:ffu", nil, Regressed, fail},
		{"a:ppf", "a:ppp", nil, Better, pass},
		{"a:fff", "a:pff", nil, Better, pass},
		{"a:pff", "a:fff", nil, Worse, pass},
		{"a:pff", "a:ppf", nil, Fixed, pass},
		{"a:ppp", "a:pfu", nil, Undecided, unmeasured},
		{"a:fff", "a:uuu", nil, Undecided, unmeasured},
		{"a:fff", "a:r", nil, Replayed, pass},
		{"a:ppp", "a:ppp b:ppf", nil, Added, pass},
		{"a:ppp", "a:ppp b:pff", nil, Added, fail},
		{"a:ppp", "a:ppp b:uuu", nil, Undecided, unmeasured},
		{"a:ppp b:ppp", "a:ppp", nil, Removed, unmeasured},
		{"a:ppp b:ppp", "b:fff", nil, Regressed, fail},

		{"a:ppp", "a:pff", call(artifact.Unchanged, 3, 3), Unchanged, pass},
		{"a:ppp", "a:ppf", call(artifact.Regressed, 3, 3), Regressed, fail},
		{"a:ppp", "a:fff", call(artifact.Inconclusive, 3, 3), Undecided, unmeasured},
		{"a:fff", "a:ppp", call(artifact.Unchanged, 0, 3), Fixed, pass},
		// This call was made against another baseline.
		{"a:ppp", "a:fff", call(artifact.Unchanged, 0, 3), Regressed, fail},
	} {
		b, _ := save(t, new(Baseline), matrix(1, c.before), false)
		now := matrix(2, c.now)
		now.Manifest.Cells[0].Gate = c.call
		if d := b.Diff(now); d.Cells[0].Change != c.change || d.Verdict != c.verdict {
			t.Errorf("from %s to %s with %+v: %s and %s, want %s and %s", c.before, c.now, c.call, d.Cells[0].Change, d.Verdict, c.change, c.verdict)
		}
	}
}

func TestAShardDoesNotMissTheOtherShardsCells(t *testing.T) {
	b, _ := save(t, new(Baseline), matrix(1, "a:ppp b:ppp"), false)
	now := matrix(2, "a:ppp")
	now.Manifest.Shard = &artifact.Shard{Index: 1, Count: 2}
	if d := b.Diff(now); d.Verdict != pass || d.Elsewhere != 1 {
		t.Errorf("%+v", d)
	}
}

func TestChangesApartFromTheSiteAreMarked(t *testing.T) {
	b, _ := save(t, new(Baseline), matrix(1, "a:ppp"), false)
	now := matrix(2, "a:fff")
	now.Manifest.Cells[0].Fingerprint = artifact.Fingerprint{Task: "edited", Model: "model-2", Prompt: "new", Browser: "newer"}
	if c := b.Diff(now).Cells[0]; c.Change != Regressed || !slices.Equal(c.Changed, []string{"task", "model", "harness", "browser"}) {
		t.Errorf("%+v", c)
	}
}

func TestAClearFallIsARegressionWhateverTheThreshold(t *testing.T) {
	for _, c := range []struct {
		before, now string
		required    int
		change      Change
	}{
		{"a:pppppppppf", "a:ffffffffff", 10, Regressed},
		{"a:pppppppppf", "a:ppppppffff", 10, Worse},
		{"a:pppppppppp", "a:ppffffffff", 1, Regressed},
		{"a:pppppppppp", "a:fffffffffu", 1, Regressed},
		{"a:ppf", "a:fff", 3, Worse},
		{"a:ppp", "a:pff", 1, Worse},
	} {
		before, now := matrix(1, c.before), matrix(2, c.now)
		before.Manifest.Cells[0].PassK.Required, now.Manifest.Cells[0].PassK.Required = c.required, c.required
		b, _ := save(t, new(Baseline), before, false)
		if d := b.Diff(now); d.Cells[0].Change != c.change || (d.Verdict == fail) != (c.change == Regressed) {
			t.Errorf("from %s to %s, needing %d: %s and %s, want %s", c.before, c.now, c.required, d.Cells[0].Change, d.Verdict, c.change)
		}
	}
}
