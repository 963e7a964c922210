package shadow

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
)

// longestUnanswered is how long an unanswered write keeps its window open.
const longestUnanswered = 2 * time.Minute

// A write is a request that may change the system of record.
type write struct {
	config   *Config
	timeline *timeline
	isFHIR   bool

	request *http.Request
	body    capture
	started time.Time
	record  Record // as it went into the journal
	window  *window
	overdue *time.Timer

	finishing sync.Once
	status    int
	ended     time.Time

	observed *verifier.Observed
}

// noStatus stands for a reply that never came.
const noStatus = 0

// readBeforeDelete has the baseline read the resource that a FHIR delete is about, which no search will find afterwards.
func (w *write) readBeforeDelete() {
	if w.window.from.err != nil {
		return
	}
	ctx, cancel := context.WithDeadline(context.Background(), w.started.Add(w.timeline.hold))
	baseline := w.window.from.snapshot.retain()
	go func() {
		defer cancel()
		defer baseline.Close()
		_, _, _ = w.expect(ctx) // The snapshot remembers what it found, and the check meets any failure again.
	}()
	<-ctx.Done()
}

// end notes upstream's answer. It does nothing for a read, whose write is nil.
func (w *write) end(status int) {
	if w != nil {
		w.overdue.Stop()
		w.finish(status)
	}
}

// finish takes the write out of flight. Only its first call counts.
func (w *write) finish(status int) {
	w.finishing.Do(func() {
		w.status = status
		w.ended = time.Now()
		w.timeline.leave(w.window)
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

var errNoContract = errors.New("no route gives it a contract")

// observe works out, once, what the write should do.
func (w *write) observe(ctx context.Context) verifier.Observed {
	if w.observed != nil {
		return *w.observed
	}
	o := verifier.Observed{Label: w.record.Request, Started: w.started, Refused: w.refused()}
	c, params, err := w.expect(ctx)
	if err != nil {
		o.Contract = w.config.frame
		o.Doubt = "The write went through unchecked: " + err.Error() + "."
	} else {
		o.Contract = c
		o.Params = params
	}
	w.observed = &o
	return o
}

// expect gives the contract of the first route that applies, or else one that is built from a FHIR request.
func (w *write) expect(ctx context.Context) (*contract.Contract, contract.Params, error) {
	if err := w.window.from.err; err != nil {
		return nil, contract.Params{}, errors.New("it had no baseline, because " + err.Error())
	}
	f := newFields(w.request, &w.body)
	for i := range w.config.Routes {
		route := &w.config.Routes[i]
		path, ok := route.match(w.request)
		if !ok || route.Ignore {
			continue
		}
		f.path = path
		applies, err := route.applies(f)
		if err != nil {
			return nil, contract.Params{}, err
		}
		if applies {
			params, err := route.params(f)
			return route.contract, params, err
		}
	}
	if !w.isFHIR {
		return nil, contract.Params{}, errNoContract
	}
	b := newFHIRWrite(w.window.from.snapshot)
	err := b.request(ctx, f, w.config.upstream.Path)
	return w.config.fhirContract(b.effects), contract.Params{Values: b.params}, err
}
