package diagnose

import (
	"fmt"
	"slices"

	"errand/internal/artifact"
	"errand/internal/words"
)

func (t *trace) loopFindings() []finding {
	i := slices.IndexFunc(t.Steps, func(s artifact.Step) bool { return s.Cycle > 0 })
	if i < 0 && t.Status != artifact.Looping {
		return nil
	}
	f := at(len(t.Steps)-1, nil, Loop, Agent)
	f.Message = "The agent went round in a loop"
	if i >= 0 && len(t.Steps[i].Actions) > 0 {
		a := &t.Steps[i].Actions[0]
		f = at(i, a, Loop, Agent)
		f.Message = "The agent kept repeating the action " + Describe(a)
		if n := t.Steps[i].Cycle; n > 1 {
			f.Message = fmt.Sprintf("The agent went round a loop of %d steps, ending in the action %s", n, Describe(a))
		}
	}
	f.headline, f.detail, f.perAgent = t.Agent+" went round in a loop", f.Message, true
	f.Advice = "See what the page showed in reply. A clear sign of success or failure breaks most loops."
	f.rank = passing
	if t.failed {
		f.rank = symptom
	}
	return []finding{f}
}

// wholeRun is the step of a finding that is about no single step.
const wholeRun = -1

// endFindings says how a run that did not pass ended.
func (t *trace) endFindings() []finding {
	if t.Verdict == artifact.Pass {
		return nil
	}
	f := at(wholeRun, nil, Stopped, Agent)
	f.rank = ending
	var did string
	reason := t.Error
	switch {
	case t.Verdict == artifact.Unmeasured:
		f.Kind, f.Owner, f.rank, f.subject = Unmeasured, Infrastructure, broken, withoutIDs(t.Error)
		f.Message = because("The run could not be measured", t.Error)
		f.Advice = "This counts against neither the site nor the agent. Remove the cause, then run again with --resume."
		return []finding{f}
	case t.Status == artifact.Looping:
		return nil
	case t.Status == artifact.MaxSteps:
		f.Kind, f.Owner, did, reason = LimitReached, Limit, "ran out of steps", ""
		f.Advice = "Raise maxSteps if the agent was still making progress."
	case t.Status == artifact.BudgetExceeded:
		f.Kind, f.Owner, did = LimitReached, Limit, "ran out of money"
		f.Advice = "Raise maxCostUsd or --max-cost if the agent was still making progress."
	case t.Status == artifact.Timeout:
		f.Kind, f.Owner, did = LimitReached, Limit, "ran out of time"
		f.Advice = "Raise the timeout, or find the slow step in the trace."
	case t.Status == artifact.Refused:
		did, f.Advice = "refused the task", "Reword the goal so that it is plainly a test on your own site."
	case t.Status == artifact.NeedsConfirmation:
		did, f.Advice = "stopped to ask for confirmation", "Allow it in the task, if the action is safe on this site."
	case t.Status != artifact.Completed:
		did, f.Advice = "gave up", "See whether what it looked for was on the page, and under which name."
	case !t.acted():
		f.Kind, did, reason = NoAttempt, "ended without acting", ""
		f.Advice = "This says nothing about the site. It is what the idle agent is for."
	default:
		f.Kind, did, reason = FalseDone, "said that it was done, but was graded as failed", t.Failure()
		f.Advice = "Compare the last picture with the failed check. If the page looks right, the check may be too strict."
	}
	f.Message = because("The agent "+did, reason)
	f.headline, f.detail, f.subject, f.perAgent = t.Agent+" "+did, words.Line(reason, 300), did, true
	return []finding{f}
}

// acted reports whether the agent did or answered anything. A plain command reports
// no actions, so only the page tells of them.
func (t *trace) acted() bool {
	return t.Answer != "" || slices.ContainsFunc(t.Steps, func(s artifact.Step) bool { return len(s.Actions) > 0 || s.Change != "" })
}
