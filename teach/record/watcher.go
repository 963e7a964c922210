package record

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

const (
	// readLimit bounds one reading of a frozen application, during which a click may be held.
	readLimit = 10 * time.Second
	// retryPause follows a reading that brought nothing new or failed, as when the tree changed under it.
	retryPause = 20 * time.Millisecond
	// recentScreens is how many readings keep their pictures, for events that are delivered late.
	recentScreens = 8
	// busyScreens is how many keep them while events may be queued. In full HD they take about 270 MB.
	busyScreens = 32
)

// screenWatcher reads the screen whenever it changes, and keeps the readings that may matter.
type screenWatcher struct {
	backend backends.Backend
	// desktopTree is set for a backend whose serial may lag behind the screen, and whose tree may leave
	// out the field that has the focus.
	desktopTree bool
	// typing is set while the person's last event was typing.
	typing atomic.Bool

	// reading lets one reading be made at a time.
	reading  sync.Mutex
	pending  atomic.Pointer[pendingPicture]
	encoding sync.WaitGroup

	mu sync.Mutex
	// readings has only its Screens.
	readings Timeline
	// busyUntil is when the recorder finished its last event, or the end of time while it handles one.
	busyUntil time.Time
}

// pendingPicture stands for a reading that has its tree and not yet its picture. The reading is added
// before done is closed.
type pendingPicture struct {
	treeRead time.Time
	done     chan struct{}
}

func newScreenWatcher(b backends.Backend) *screenWatcher {
	return &screenWatcher{backend: b, desktopTree: b.Kind() == backends.Tree}
}

// watch keeps the latest reading current. It returns when the context ends or the application closes.
func (w *screenWatcher) watch(ctx context.Context) {
	for ctx.Err() == nil {
		err := w.readNextChange(ctx)
		if errors.Is(err, backends.ErrClosed) {
			return
		}
		if err != nil {
			pause(ctx)
		}
	}
}

func (w *screenWatcher) readNextChange(ctx context.Context) error {
	if w.backend.Kind() == backends.Browser {
		return w.pollPage(ctx)
	}
	if err := w.backend.Wait(ctx, w.latest().Screen.Serial); err != nil {
		return err
	}
	return w.readIfChanged(ctx)
}

// pollPage is readNextChange for a web page, whose serial comes of a whole reading. To ask for that first would
// throw two readings away for each that is kept, just when the page is busiest.
func (w *screenWatcher) pollPage(ctx context.Context) error {
	last := w.latest()
	if err := w.readIfChanged(ctx); err != nil || w.latest() != last {
		return err
	}
	pause(ctx)
	return nil
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(retryPause):
	}
}

func (w *screenWatcher) latest() *ScreenReading {
	w.mu.Lock()
	defer w.mu.Unlock()
	if n := len(w.readings.Screens); n > 0 {
		return w.readings.Screens[n-1]
	}
	return nil
}

func (w *screenWatcher) readIfChanged(ctx context.Context) error { return w.read(ctx, true) }

// readHeld reads the screen that a held click is about to meet.
func (w *screenWatcher) readHeld(ctx context.Context) error { return w.read(ctx, !w.desktopTree) }

// read adds a reading. When it trusts the serial, and that has not changed, the latest reading stands.
func (w *screenWatcher) read(ctx context.Context, trustSerial bool) error {
	w.reading.Lock()
	defer w.reading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	last := w.latest()
	compares := last != nil && trustSerial
	if compares && w.backend.Kind() != backends.Browser {
		serial, err := w.backend.Serial(ctx)
		if err != nil || serial == last.Screen.Serial {
			return err
		}
	}
	start := time.Now()
	snapshot, err := w.backend.Snapshot(ctx, backends.Showing)
	if compares && err == nil && snapshot.Serial == last.Screen.Serial {
		return nil
	}
	if compares && last.Outdated.IsZero() {
		last.Outdated = start
	}
	if err != nil {
		return err
	}
	s := &ScreenReading{Span: Span{start, time.Now()}, Screen: &target.Screen{Snapshot: snapshot}}
	pending := &pendingPicture{treeRead: s.End, done: make(chan struct{})}
	w.pending.Store(pending)
	defer close(pending.done)
	if s.frame, err = w.capture(ctx, snapshot.Bounds()); err != nil {
		return err
	}
	s.Unlisted = w.unlistedFocus(ctx, snapshot)
	w.add(s)
	return nil
}

// unlistedFocus reads the field with the focus when a tree does not list it. That may cost a second
// reading of the screen, so it is done only while the person types.
func (w *screenWatcher) unlistedFocus(ctx context.Context, s *backends.Snapshot) *NodeReading {
	focused := func(n backends.Node) bool { return n.Is(backends.Focused) }
	if !w.desktopTree || !w.typing.Load() || slices.ContainsFunc(s.Nodes, focused) {
		return nil
	}
	focus, err := readFocus(ctx, w.backend)
	isField := target.TakesText(&focus.Node) || focus.Node.Role == backends.RoleCombobox
	if err != nil || !isField || s.Find(focus.Node.Ref) >= 0 {
		return nil
	}
	return &focus
}

// capture takes a picture, from the backend's screencast where it has one, so that the next reading is not held up.
func (w *screenWatcher) capture(ctx context.Context, area backends.Rect) (func() (image.Image, error), error) {
	if caster, ok := w.backend.(backends.Screencaster); ok {
		if still := caster.Still(); still != nil {
			return func() (image.Image, error) { return jpeg.Decode(bytes.NewReader(still())) }, nil
		}
	}
	if area.Empty() {
		return nil, nil
	}
	frame, err := w.backend.Capture(ctx, area)
	return func() (image.Image, error) { return frame.Image, nil }, err
}

// beginEvent and endEvent bracket the recorder's handling of an event. Further events may be queued behind
// it, so the person counts as idle only from its end, however long ago it happened.
func (w *screenWatcher) beginEvent() { w.setBusyUntil(endOfTime) }
func (w *screenWatcher) endEvent()   { w.setBusyUntil(time.Now()) }

func (w *screenWatcher) setBusyUntil(moment time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busyUntil = moment
}

// add appends a reading, and forgets an older one that only a clock or an animation brought about.
func (w *screenWatcher) add(s *ScreenReading) {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := append(w.readings.Screens, s)
	pictures := recentScreens
	if s.Start.Before(w.busyUntil) {
		pictures = busyScreens
	}
	for i := len(all) - 1 - pictures; i >= max(len(all)-1-busyScreens, 1); i-- {
		all[i].frame = nil
	}
	if i := len(all) - 1 - recentScreens; i >= 1 {
		old, previous := all[i], all[i-1]
		idle := previous.Start.After(w.busyUntil.Add(valueLag))
		if idle && !old.kept && old.sameShape(previous) {
			all = slices.Delete(all, i, i+1)
		}
	}
	w.readings.Screens = all
}

// endedBy returns the last reading that had ended by a moment, and keeps its picture if asked to.
func (w *screenWatcher) endedBy(moment time.Time, keepPicture bool) *ScreenReading {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.readings.endedBy(moment)
	if keepPicture {
		w.keep(s)
	}
	return s
}

// keep encodes a reading's picture, off the path of the person's input.
func (w *screenWatcher) keep(s *ScreenReading) {
	frame := s.frame
	if s.kept || frame == nil {
		return
	}
	s.kept = true
	w.encoding.Go(func() {
		picture, err := frame()
		if err != nil {
			return
		}
		var file bytes.Buffer
		encoder := png.Encoder{CompressionLevel: png.BestSpeed}
		if encoder.Encode(&file, picture) == nil {
			s.encoded = file.Bytes()
		}
	})
}

// awaitPicture waits for a reading whose tree was read before a moment and whose picture is still being taken.
func (w *screenWatcher) awaitPicture(moment time.Time) {
	if pending := w.pending.Load(); pending != nil && !pending.treeRead.After(moment) {
		<-pending.done
	}
}

// finish reads the last screen and returns all readings. The watch has ended by then.
func (w *screenWatcher) finish(ctx context.Context) []*ScreenReading {
	_ = w.readIfChanged(ctx) // The application may have closed, and the reading before that then stands for its end.
	w.keep(w.latest())
	w.encoding.Wait()
	return w.readings.Screens
}
