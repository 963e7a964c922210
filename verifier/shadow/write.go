package shadow

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/source"
)

// longestFlight is how long an unanswered write keeps its window open.
const longestFlight = 2 * time.Minute

// write is a request that may change the system of record.
type write struct {
	proxy   *Proxy
	number  int
	request *http.Request
	body    capture
	started time.Time
	window  *window
	overdue *time.Timer

	ending sync.Once
	status int // 0 with no reply
	ended  time.Time

	observed *verifier.Observed
}

// admit holds a write for its baseline, and puts it in the journal before any of it is sent. It gives
// nil once the proxy is stopping.
func (p *Proxy) admit(request *http.Request) *write {
	w := &write{proxy: p, request: request, started: time.Now()}
	if !p.timeline.join(w) {
		return nil
	}
	if request.Method == http.MethodDelete && p.moments.Dialect() == source.FHIR {
		w.readDoomed()
	}
	w.number = p.journal.add(
		Record{At: w.started, Request: p.config.label(request), HeldMS: milliseconds(time.Since(w.started))},
	)
	w.overdue = time.AfterFunc(longestFlight, func() { w.land(0) })
	return w
}

// readDoomed has the baseline read what a FHIR delete is about, which no search will find afterwards.
func (w *write) readDoomed() {
	if w.window.from.err != nil {
		return
	}
	ctx, cancel := context.WithDeadline(context.Background(), w.started.Add(w.proxy.timeline.hold))
	baseline := w.window.from.moment.keep()
	go func() {
		defer cancel()
		defer baseline.Close()
		_, _, _ = w.expect(ctx) // The snapshot remembers what it found, and the check meets any failure again.
	}()
	<-ctx.Done()
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// end notes upstream's answer. It does nothing for a read, whose write is nil.
func (w *write) end(status int) {
	if w != nil {
		w.overdue.Stop()
		w.land(status)
	}
}

func (w *write) land(status int) {
	w.ending.Do(func() {
		w.status = status
		w.ended = time.Now()
		w.proxy.timeline.leave(w.window)
	})
}

// refused reports whether upstream told the agent that the write was not made. A gateway's 502 and 504
// say only that it does not know.
func (w *write) refused() bool {
	switch w.status {
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return false
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return w.status >= http.StatusBadRequest
}

// plainSegment is a part of a path that is surely no token: words, or a short id.
var plainSegment = pattern.Lazy(`^(\$?[a-z_-]{1,24}|([A-Z][a-z]+){1,6}|[\w.-]{1,10})$`)

// label names a request with nothing of it that may be a credential.
func (c *Config) label(request *http.Request) string {
	for i := range c.Routes {
		if _, ok := c.Routes[i].match(request); ok {
			return c.Routes[i].Request
		}
	}
	parts := segments(request.URL.EscapedPath())
	for i, part := range parts {
		if !plainSegment().MatchString(part) {
			parts[i] = "*"
		}
	}
	label := request.Method + " /" + strings.Join(parts, "/")
	return label[:min(len(label), 200)]
}

var errNoContract = errors.New("no route gives it a contract")

// observe works out, once, what the write should do.
func (w *write) observe(ctx context.Context) verifier.Observed {
	if w.observed == nil {
		o := verifier.Observed{Label: w.proxy.config.label(w.request), Started: w.started, Refused: w.refused()}
		var err error
		if o.Contract, o.Params, err = w.expect(ctx); err != nil {
			o.Contract = w.proxy.config.frame
			o.Params = verifier.Params{}
			o.Doubt = "The write went through unchecked: " + err.Error() + "."
		}
		w.observed = &o
	}
	return *w.observed
}

func (w *write) expect(ctx context.Context) (*verifier.Contract, verifier.Params, error) {
	config := w.proxy.config
	f := newFields(w.request, &w.body)
	if err := w.window.from.err; err != nil {
		return nil, verifier.Params{}, errors.New("it had no baseline, because " + err.Error())
	}
	for i := range config.Routes {
		route, ok := &config.Routes[i], false
		if f.path, ok = route.match(w.request); !ok || route.Ignore {
			continue
		}
		if ok, err := route.applies(f); err != nil {
			return nil, verifier.Params{}, err
		} else if ok {
			params, err := route.params(f)
			return route.contract, params, err
		}
	}
	if w.proxy.moments.Dialect() != source.FHIR {
		return nil, verifier.Params{}, errNoContract
	}
	b := &fhirWrite{baseline: w.window.from.moment, params: source.Row{}, placeholders: map[string]string{}}
	err := b.request(ctx, f, config.upstream.Path)
	return config.fhirContract(b.effects), verifier.Params{Values: b.params}, err
}
