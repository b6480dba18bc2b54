package meter

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/sjson"

	"errand/internal/artifact"
)

// Statuses that net/http has no name for.
const (
	statusProxyTimeout = 524
	statusOverloaded   = 529
)

// Why an attempt was cancelled.
var (
	errHung      = errors.New("hung")
	errAbandoned = errors.New("the caller closed the reply before its end")
)

// attempt is one exchange with the provider, under one reservation.
type attempt struct {
	*call
	grant  grant
	entry  artifact.Spend
	report report

	ctx      context.Context
	cancel   context.CancelCauseFunc
	started  time.Time
	silence  time.Duration // how long the provider may send nothing before the attempt counts as hung
	watchdog *time.Timer
}

// failure is an attempt that gave no reply.
type failure struct {
	err       error
	transient bool          // another attempt may succeed
	throttled bool          // the provider wants fewer calls
	hung      bool          // it stayed silent for too long
	pause     time.Duration // what it asked for
}

// after returns the error of a call that ends with this failure.
func (f *failure) after(attempts int) error {
	if e, ok := errors.AsType[*ProviderError](f.err); ok && attempts > 1 {
		e.Message += fmt.Sprintf(" (%d attempts)", attempts)
	}
	return f.err
}

func (c *call) newAttempt(ctx context.Context, g grant, entry artifact.Spend) *attempt {
	c.attempts++
	at := &attempt{call: c, grant: g, entry: entry, report: report{dialect: c.request.dialect}, started: time.Now()}
	at.ctx, at.cancel = context.WithCancelCause(ctx)
	at.silence = 4 * time.Minute
	if c.request.dialect == decisions {
		at.silence = time.Minute
	}
	at.watchdog = time.AfterFunc(at.silence, func() { at.cancel(errHung) })
	return at
}

// do sends the request. It settles the attempt, unless it returns a stream that will.
func (at *attempt) do() (*http.Response, *failure) {
	resp, reached, err := at.post()
	if err != nil {
		defer at.settle(reached)
		return nil, at.broken(err)
	}
	body, err := decompress(resp.Header, resp.Body)
	if err == nil && resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return at.stream(resp, body)
	}
	defer resp.Body.Close()
	var data []byte
	if err == nil {
		data, err = readAll(body)
	}
	if resp.StatusCode/100 != 2 {
		// A proxy that gave up waiting does not know whether the model ran.
		defer at.settle(resp.StatusCode == http.StatusGatewayTimeout || resp.StatusCode == statusProxyTimeout)
		return nil, at.refused(resp.StatusCode, resp.Header, string(data))
	}
	at.report.readWhole(data)
	if f := at.conclude(err); f != nil {
		return nil, f
	}
	at.end(nil)
	return withBody(resp, io.NopCloser(bytes.NewReader(data))), nil
}

// post sends the request. On an error, reached says whether it may have arrived.
func (at *attempt) post() (resp *http.Response, reached bool, err error) {
	body := at.request.body
	if at.grant.cutOff != nil {
		if body, err = sjson.Set(body, at.request.limitPath, at.grant.limit); err != nil {
			return nil, false, err
		}
	}
	var connecting atomic.Bool
	ctx := httptrace.WithClientTrace(at.ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connecting.Store(false) },
	})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, at.http.URL.String(), strings.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	for name, values := range at.http.Header {
		// With an idempotency key, net/http would send the request again unmetered.
		if name != "Content-Encoding" && name != "Accept-Encoding" && !strings.HasSuffix(name, "Idempotency-Key") {
			req.Header[name] = values
		}
	}
	at.endpoint.authorize(req.Header)
	resp, err = at.account.meter.cfg.Transport.RoundTrip(req)
	return resp, !connecting.Load(), err
}

// conclude settles an attempt whose 200 has been read as far as it goes, and
// returns what is wrong with the reply.
func (at *attempt) conclude(readErr error) *failure {
	defer at.settle(true)
	r := &at.report
	switch {
	case r.problem.Exists():
		f := at.refused(problemStatus(r.problem), nil, r.problem.Raw)
		f.transient = f.transient || problemStatus(r.problem) == http.StatusOK
		return f
	case readErr != nil && !r.ended:
		return at.broken(readErr)
	case !r.ended:
		return at.broken(errors.New("the reply is empty, cut short or not JSON"))
	}
	at.record.DurationMs = time.Since(at.started).Milliseconds()
	if r.atLimit && at.grant.cutOff != nil {
		return &failure{err: at.grant.cutOff}
	}
	return nil
}

// settle ends the reservation. billable says whether the model may have run.
func (at *attempt) settle(billable bool) {
	at.watchdog.Stop()
	at.cancel(nil)
	if at.request.free {
		return
	}
	var used artifact.Usage
	if billable {
		used = at.usage(&at.report, at.grant.reserved)
		at.account.history.learn(at.prompt, &at.report)
	}
	at.record.Model = cmp.Or(at.report.model, at.record.Model)
	at.record.Usage.Add(used)
	at.account.settle(at.entry, used)
}

// broken describes an exchange that did not get to its end.
func (at *attempt) broken(err error) *failure {
	if err := at.http.Context().Err(); err != nil {
		return &failure{err: err}
	}
	if errors.Is(context.Cause(at.ctx), errAbandoned) {
		return &failure{err: errAbandoned}
	}
	hung := errors.Is(context.Cause(at.ctx), errHung)
	if hung {
		err = fmt.Errorf("no answer for %s", at.silence)
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return &failure{
		err:       &ProviderError{Provider: at.endpoint.provider, Message: at.endpoint.scrub(err.Error())},
		transient: !untrusted,
		hung:      hung,
	}
}

// refused describes an error that the provider sent.
func (at *attempt) refused(status int, h http.Header, body string) *failure {
	body = at.endpoint.scrub(body)
	e := &ProviderError{Provider: at.endpoint.provider, Status: status, Code: errorCode(body), Message: explain(body), body: body}
	f := &failure{err: e, pause: retryAfter(h)}
	switch {
	case status == http.StatusUnauthorized:
		e.Message += " (check " + at.endpoint.keyVar + ")"
	case h.Get("X-Should-Retry") == "false", strings.Contains(body, "insufficient_quota"):
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, status == statusOverloaded:
		f.transient, f.throttled = true, true
	case status == http.StatusPaymentRequired:
		f.transient = f.pause > 0 // OpenRouter's way to say that credit is held by calls in flight
	default:
		f.transient = status == http.StatusRequestTimeout || status >= 500
	}
	return f
}

// withBody gives a response the plain body that the meter has read or is reading.
func withBody(resp *http.Response, body io.ReadCloser) *http.Response {
	resp.Header.Del("Content-Encoding")
	resp.Header.Del("Content-Length")
	resp.Body, resp.ContentLength = body, -1
	return resp
}
