package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"errand/internal/artifact"
	"errand/internal/grade"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/pattern"
	"errand/internal/task"
)

const gradingTime = 2 * time.Minute

// grade sets the verdict from the assertions.
func (r *run) grade(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, gradingTime)
	defer cancel()
	if r.record.Status == artifact.Timeout {
		// The limit may have cut an action's settling short.
		if err := r.session.Settle(ctx); err != nil {
			return err
		}
	}
	err := r.keepFinalPage(ctx)
	if err == nil {
		err = r.check(ctx)
	}
	if err == nil {
		err = r.checkLate(ctx)
	}
	if err != nil {
		return fmt.Errorf("the final page could not be graded: %w", err)
	}
	r.record.Verdict = artifact.Pass
	if firstFailure(r.record.Assertions) != nil {
		r.record.Verdict = artifact.Fail
	}
	return outage(r.session.Requests(), r.task.EntryURL, r.record.Verdict)
}

// lastLook is a page's picture, by its path, and its text. Either may be missing.
type lastLook struct{ picture, text string }

// keepFinalPage records the page that the run ended on. It looks only for what
// the agent's last look does not hold.
func (r *run) keepFinalPage(ctx context.Context) error {
	final := r.parting
	if final.picture == "" {
		final.picture = r.photograph(ctx)
	}
	r.record.FinalScreenshot = final.picture
	if r.record.Answer == "" {
		return nil
	}
	if final.text == "" {
		seen, err := r.session.Observe(ctx, page.Sight{Text: true})
		if err != nil {
			return err
		}
		final.text = seen.Text
	}
	r.record.FinalSnapshot = final.text
	return nil
}

func (r *run) photograph(ctx context.Context) (path string) {
	image, _ := r.session.Screenshot(ctx) // A broken browser shows in collecting the evidence.
	return r.keep(image)
}

// check records what the assertions make of the page as it is now.
func (r *run) check(ctx context.Context) error {
	r.record.FinalURL = r.session.URL()
	results, err := grade.Check(ctx, r.task.Assertions, r.session, r.record.Answer, r.secrets)
	if err == nil {
		r.record.Assertions = results
	}
	return err
}

// checkLate waits for work of the last action that settling left out, where that
// could change the verdict. A quick agent is then graded as a slow one would be:
// a late redirect can mend a failure, and a late request can break a count.
func (r *run) checkLate(ctx context.Context) error {
	counted := func(a task.Assertion) bool { return a.Count != nil }
	failed := firstFailure(r.record.Assertions) != nil
	if !failed && !slices.ContainsFunc(r.task.Assertions, counted) {
		return nil
	}
	if waited, err := r.session.Finish(ctx); !waited || err != nil {
		return err
	}
	if failed {
		// The snapshot stays: a replay checks the answer against the page that it was given on.
		r.record.FinalScreenshot = r.photograph(ctx)
		return r.check(ctx)
	}
	// What was true of the page stands: a toast may have gone meanwhile.
	for i, assertion := range r.task.Assertions {
		if counted(assertion) {
			results, err := grade.Check(ctx, []task.Assertion{assertion}, r.session, r.record.Answer, r.secrets)
			if err != nil {
				return err
			}
			r.record.Assertions[i] = results[0]
		}
	}
	return nil
}

func firstFailure(results []artifact.Assertion) *artifact.Assertion {
	if i := slices.IndexFunc(results, func(a artifact.Assertion) bool { return !a.OK }); i >= 0 {
		return &results[i]
	}
	return nil
}

// outage reports a site that could not be reached during the run. That explains
// a failure better than the agent does, and voids a pass that ended on the
// browser's error page.
func outage(log []page.Request, entryURL string, verdict artifact.Verdict) error {
	site, latest := pattern.Origin(entryURL), true
	for _, req := range slices.Backward(log) {
		document := req.IsDocument()
		if pattern.Origin(req.URL) != site || !req.CarriesData() {
			continue
		}
		if unreachable(req) && (verdict == artifact.Fail || document && latest) {
			return faultError{FaultSite, fmt.Errorf("the site could not be reached: %s %s gave %s", req.Method, req.URL, req.Failed)}
		}
		latest = latest && !document
	}
	return nil
}

func unreachable(req page.Request) bool {
	causes := []string{"CONNECTION_", "NAME_NOT_RESOLVED", "NAME_RESOLUTION", "INTERNET_DISCONNECTED", "ADDRESS_UNREACHABLE", "NETWORK_CHANGED", "EMPTY_RESPONSE", "TIMED_OUT"}
	return !req.Blocked && slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(req.Failed, cause) })
}

// gatewayDown reports an entry page that only a proxy in front of the site answered.
func gatewayDown(log []page.Request, url string) error {
	url, _, _ = strings.Cut(url, "#")
	for _, req := range slices.Backward(log) {
		if req.URL != url {
			continue
		}
		if req.Status >= http.StatusBadGateway && req.Status <= http.StatusGatewayTimeout {
			return fmt.Errorf("the site is down: %s answered %d %s", url, req.Status, http.StatusText(req.Status))
		}
		break
	}
	return nil
}

// judge lets the model judge turn a pass into a fail. A replay uses no model.
func (r *run) judge(ctx context.Context) error {
	if r.Judge == nil || r.task.Judge == "" || r.record.Verdict != artifact.Pass || r.job.Role == artifact.Replay {
		return nil
	}
	mask(r.record, r.secrets)
	opinion, err := r.Judge(ctx, r.account, r.task.Judge, r.record, r.draft.Read)
	if errors.Is(err, meter.ErrCap) {
		return fmt.Errorf("the cost cap of %s left too little for the judge", r.Limits.Cap(r.task))
	} else if err != nil {
		return faultError{FaultAgent, fmt.Errorf("the judge broke: %w", err)}
	}
	if r.record.Judge = opinion; !opinion.Pass {
		r.record.Verdict = artifact.Fail
	}
	return nil
}
