package teach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
)

// Session says what to record.
type Session struct {
	// Flow says which application it is. It has no parameters or steps.
	Flow bundles.Flow
	// Backend is attached to the application.
	Backend backends.Backend
	// Database is nil to record without one.
	Database verifier.Reader
	// Params names values: each, wherever it is typed or picked, becomes that parameter.
	Params map[string]string
	// Listening is called once nothing that the person does will be missed.
	Listening func()
}

const (
	// maxEvents is about an hour of steady typing.
	maxEvents = 20_000
	// readLimit bounds one reading of a frozen application, during which a click may be held.
	readLimit = 10 * time.Second
	// glimpseLimit is how late a reading of the focus is still worth making or waiting for.
	glimpseLimit = 100 * time.Millisecond
	// recentLooks is how far back an event may reach for its screen, when it is delivered late.
	recentLooks = 8
)

type recorder struct {
	Session
	tracker *learn.Tracker
	fail    context.CancelCauseFunc
	// reading lets one look be taken at a time, and mu guards the timeline.
	reading, mu sync.Mutex
	timeline
	picturing atomic.Pointer[picturing]
	encoding  sync.WaitGroup
}

// Record listens until the context ends or the application closes, and returns what was done.
func Record(ctx context.Context, s Session) (*Recording, error) {
	// Ending the recording must not cut short the handling of the events that came before.
	work, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	r := &recorder{Session: s, fail: fail}
	if s.Database != nil {
		var err error
		if r.tracker, err = learn.Track(ctx, s.Database); err != nil {
			return nil, err
		}
		defer r.tracker.Close()
	}
	if err := r.look(ctx); err != nil {
		return nil, err
	}
	listening, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(work, stop)
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(listening); stop() })
	err := s.Backend.Record(listening, func(e backends.Event) { r.handle(work, e) })
	stop()
	watching.Wait()
	if errors.Is(err, backends.ErrClosed) {
		err = nil
	}
	if err = errors.Join(err, context.Cause(work)); err != nil {
		return nil, fmt.Errorf("the recording failed: %w", err)
	}
	return r.finish(work)
}

func (r *recorder) finish(ctx context.Context) (*Recording, error) {
	var evidence *learn.Evidence
	if r.tracker != nil {
		var err error
		if evidence, err = r.tracker.Finish(ctx); err != nil {
			return nil, err
		}
	}
	_ = r.look(ctx) // The application may have closed, and the look before that then stands for its end.
	r.keep(r.looks[len(r.looks)-1])
	r.encoding.Wait()
	recording, secrets, err := interpret(&r.timeline, maps.Clone(r.Params))
	if err != nil {
		return nil, err
	}
	recording.Flow = r.Flow
	recording.Evidence = evidence
	if evidence != nil {
		evidence.Scrub(secrets...)
	}
	return recording, nil
}

func (r *recorder) handle(ctx context.Context, e backends.Event) {
	if e.Kind == backends.Listening {
		r.Listening()
		return
	}
	ev := event{Event: e, mark: len(r.marks)}
	// The second press of a double click must not wait, or the application would take it for a single one.
	n := len(r.events)
	again := n > 0 && r.events[n-1].Kind == backends.ButtonUp && near(r.events[n-1].At, e.At) &&
		e.Time.Sub(r.events[n-1].Time) < doubleClickTime/2
	acts := e.Kind == backends.ButtonDown && !again || e.Kind == backends.KeyDown && !edits(e)
	if acts && r.tracker != nil {
		if _, err := r.tracker.Mark(ctx); err != nil {
			r.fail(err)
		}
		r.marks = append(r.marks, time.Now())
	}
	moment := e.Time
	if e.Held && acts {
		if err := r.read(ctx, r.Backend.Kind() == backends.Tree); err != nil {
			r.fail(fmt.Errorf("the screen could not be read before a click: %w", err))
		}
		moment = endOfTime
	} else if e.Kind == backends.ButtonDown {
		r.awaitPicture(moment)
	}
	r.mu.Lock()
	ev.before = r.endedBy(moment)
	if acts || n == 0 || r.events[n-1].Kind != e.Kind && e.Kind != backends.ButtonUp {
		r.keep(ev.before)
	}
	r.events = append(r.events, ev)
	if len(r.events) > maxEvents {
		r.fail(fmt.Errorf("it has more than %d events", maxEvents))
	}
	r.mu.Unlock()
	if e.Field != nil {
		r.glimpses = append(r.glimpses, glimpse{span{e.Time, e.Time}, *e.Field})
		return
	}
	// When events have queued up, one reading serves all that came before it.
	if n := len(
		r.glimpses,
	); e.Kind == backends.KeyDown && (n == 0 || r.glimpses[n-1].start.Before(e.Time)) &&
		time.Since(e.Time) < glimpseLimit {
		r.glimpse(ctx)
	}
}
