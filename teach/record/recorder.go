package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

const (
	// maxEvents is about an hour of steady typing.
	maxEvents = 20_000
	// focusLimit is how late a reading of the focus is still worth making or waiting for.
	focusLimit = 100 * time.Millisecond
	// secondPressTime is how soon after a release a press is let through at once. Were the second press of
	// a double click to wait, the application would take it for a single one.
	secondPressTime = backends.DoubleClickTime / 2
)

// Session says what to record.
type Session struct {
	// Flow says which application it is. It has no parameters or steps.
	Flow bundles.Flow
	// Backend is attached to the application.
	Backend backends.Backend
	// Database is nil to record without one.
	Database source.Reader
	// Params names values: each, wherever it is typed or picked, becomes that parameter.
	Params map[string]string
	// Downloads is the folder for the files that a page downloads. With none, they are no part of the task.
	Downloads string
	// Listening is called once nothing that the person does will be missed.
	Listening func()
}

// Record listens until the context ends or the application closes, and returns what was done. It refuses a
// flow that holds a password, with a [*bundles.PasswordError]. When it fails part-way, it returns what was done
// until then as well as the error.
func Record(ctx context.Context, s Session) (*Recording, error) {
	if err := errors.Join(s.Flow.CheckNoPassword(), CheckParams(s.Params)); err != nil {
		return nil, err
	}
	// Ending the recording must not cut short the handling of the events that came before.
	work, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	r := &recorder{session: s, screens: newScreenWatcher(s.Backend), fail: fail}
	r.timeline.IsFile = olderFile(time.Now())
	if page, ok := s.Backend.(backends.Downloader); ok && s.Downloads != "" {
		if err := page.KeepDownloads(ctx, s.Downloads); err != nil {
			return nil, err
		}
	}
	if s.Database != nil {
		tracker, err := learn.Track(ctx, s.Database)
		if err != nil {
			return nil, err
		}
		defer tracker.Close()
		r.tracker = tracker
	}
	if err := r.screens.readIfChanged(ctx); err != nil {
		return nil, err
	}
	err := r.listen(ctx, work)
	recording, unfinished := r.finish(context.WithoutCancel(ctx))
	if err != nil {
		return recording, fmt.Errorf("the recording failed: %w", err)
	}
	return recording, unfinished
}

// recorder collects a timeline. Only the backend's handler touches it; the screen is watched beside it.
type recorder struct {
	session Session
	screens *screenWatcher
	// tracker is nil with no database.
	tracker *learn.Tracker
	fail    context.CancelCauseFunc
	// timeline gets its screens at the end.
	timeline Timeline
}

// listen handles events until ctx ends, work fails or the application closes.
func (r *recorder) listen(ctx, work context.Context) error {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(work, stop)
	var watching sync.WaitGroup
	watching.Go(func() {
		r.screens.watch(listening)
		stop()
	})
	err := r.session.Backend.Record(listening, func(e backends.Event) { r.handle(work, e) })
	stop()
	watching.Wait()
	if errors.Is(err, backends.ErrClosed) {
		err = nil
	}
	return errors.Join(err, context.Cause(work))
}

func (r *recorder) handle(ctx context.Context, e backends.Event) {
	if e.Kind == backends.Listening {
		r.session.Listening()
		return
	}
	if len(r.timeline.Events) == maxEvents {
		r.fail(fmt.Errorf("it has more than %d events", maxEvents))
		return
	}
	r.screens.beginEvent()
	defer r.screens.endEvent()
	interval := len(r.timeline.DatabaseReads)
	acts := r.mayAct(e)
	if acts {
		r.readDatabase(ctx)
	}
	before, read := r.screenBefore(ctx, e, acts)
	r.timeline.Events = append(r.timeline.Events, Event{Event: e, Before: before, Interval: interval, Unread: !read})
	r.screens.typing.Store(edits(e))
	r.followFocus(ctx, e)
}

// previous is the last event so far, or nil.
func (r *recorder) previous() *Event {
	if n := len(r.timeline.Events); n > 0 {
		return &r.timeline.Events[n-1]
	}
	return nil
}

// mayAct reports whether an event may set something off, as typing, the wheel and a release do not.
func (r *recorder) mayAct(e backends.Event) bool {
	if e.Kind != backends.ButtonDown {
		return e.Kind != backends.ButtonUp && e.Kind != backends.Wheel && !edits(e)
	}
	up := r.previous()
	second := up != nil && up.Kind == backends.ButtonUp && near(up.At, e.At) && e.Time.Sub(up.Time) < secondPressTime
	return !second
}

// readDatabase begins a new interval of the database's changes.
func (r *recorder) readDatabase(ctx context.Context) {
	if r.tracker == nil {
		return
	}
	if _, err := r.tracker.Mark(ctx); err != nil {
		r.fail(err)
	}
	r.timeline.DatabaseReads = append(r.timeline.DatabaseReads, time.Now())
}

// screenBefore gives the screen that an event met, and reports false if that may be out of date. Its picture is
// kept if the event may begin an action.
func (r *recorder) screenBefore(ctx context.Context, e backends.Event, acts bool) (s *ScreenReading, read bool) {
	moment := e.Time
	read = true
	switch {
	case e.Held && acts:
		read = r.screens.readHeld(ctx) == nil
		moment = endOfTime
	case e.Kind == backends.ButtonDown || acts:
		r.screens.awaitPicture(moment)
	}
	previous := r.previous()
	begins := acts || previous == nil || previous.Kind != e.Kind && e.Kind != backends.ButtonUp
	return r.screens.endedBy(moment, begins), read
}

// followFocus notes the field that has the focus: as the event tells it, or else by reading it after a key.
func (r *recorder) followFocus(ctx context.Context, e backends.Event) {
	focus := &r.timeline.Focus
	if e.Field != nil {
		*focus = append(*focus, NodeReading{Span{e.Time, e.Time}, *e.Field})
		return
	}
	// When events have queued up, one reading serves all that came before it.
	served := len(*focus) > 0 && !(*focus)[len(*focus)-1].Start.Before(e.Time)
	if e.Kind != backends.KeyDown || served || time.Since(e.Time) >= focusLimit {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, focusLimit)
	defer cancel()
	if reading, err := readFocus(ctx, r.session.Backend); err == nil {
		*focus = append(*focus, reading)
	}
}

func readFocus(ctx context.Context, b backends.Backend) (NodeReading, error) {
	start := time.Now()
	n, err := b.Focused(ctx)
	n.State |= backends.Focused
	return NodeReading{Span{start, time.Now()}, n}, err
}

// finish makes the recording. It does so also when the database fails, and then returns that error with it.
func (r *recorder) finish(ctx context.Context) (*Recording, error) {
	var unread error
	if r.tracker != nil {
		unread = r.tracker.End(ctx)
	}
	r.timeline.Screens = r.screens.finish(ctx)
	recording, secrets, err := r.interpret()
	if err != nil || r.tracker == nil {
		return recording, err
	}
	var evidence *learn.Capture
	if unread == nil {
		evidence, unread = r.tracker.Finish(ctx, SoughtTexts(recording, secrets...)...)
	}
	if unread != nil {
		return recording, fmt.Errorf("the database could not be read, so the recording has no record check: %w", unread)
	}
	// What was written tells a value from its format, and from a password.
	r.timeline.Written = evidence.Actions
	if recording, secrets, err = r.interpret(); err != nil {
		return nil, err
	}
	evidence.Scrub(secrets...)
	recording.Evidence = evidence
	return recording, nil
}

func (r *recorder) interpret() (*Recording, []string, error) {
	recording, secrets, err := Interpret(&r.timeline, maps.Clone(r.session.Params))
	if err == nil {
		recording.Flow = r.session.Flow
	}
	return recording, secrets, err
}

// EmptyParamError says that a parameter was named with no value.
type EmptyParamError struct{ Name string }

func (e *EmptyParamError) Error() string {
	return e.Name + " needs the value that the demonstration uses"
}

// CheckParams checks the values that a person names for a demonstration. The error may be an [*EmptyParamError].
func CheckParams(params map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !bundles.ValidName(name) {
			return fmt.Errorf("%q is not a parameter name; use letters, digits and underscores", name)
		}
		if params[name] == "" {
			return &EmptyParamError{Name: name}
		}
	}
	return nil
}
