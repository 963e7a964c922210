package pixel

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
)

// Clipboard is a platform that can tell what was copied, exactly.
type Clipboard interface {
	// Copied calls copy, which makes the application copy some text, and waits for that text.
	Copied(ctx context.Context, copy func() error) (string, error)
}

const (
	// answerTime is how long a read waits for the screen to answer a click or a key, beyond the time
	// that sending it took. Pixels cannot tell when the application has taken it.
	answerTime = 100 * time.Millisecond
	// copyTime is the same for copied text.
	copyTime = 500 * time.Millisecond
	// maxMisses is how many copies in a row may go unanswered before the clipboard counts as blocked.
	maxMisses = 2
	// typingTime is how long a person's held click or key waits for what they typed before it.
	typingTime = time.Second
	// quietTime is how long the screen must rest before a person's held click is paired with it.
	quietTime = 40 * time.Millisecond
	// maxQuiets is how many changes a held click waits through, since an animation never rests.
	maxQuiets = 12
)

// pollEvery is how often pixels are compared on a platform that does not announce them.
const pollEvery = 15 * time.Millisecond

var copyChord = backends.Chord{Mods: backends.Primary, Key: "c"}

// Backend sees another backend's application as pixels only.
type Backend struct {
	// Backend is the platform's. Its tree, if it has one, is never read.
	backends.Backend

	mu     sync.Mutex
	reader *vision.Reader
	serial uint64
	// changed is when the pixels or the input last did.
	changed time.Time
	// seen is the platform's serial at the time of the shots.
	seen  uint64
	shots []*shot
	unit  int
	scene scene
	input inputTracker
	// unanswered is the serial after an input that the screen has until answerBy to answer.
	unanswered uint64
	answerBy   time.Time
	// missedCopies counts the copies in a row that the clipboard has not answered.
	missedCopies int
	// recording is set while a person's input is followed.
	recording atomic.Bool
}

// New wraps a backend, and closes it with itself or on failure.
func New(platform backends.Backend) (*Backend, error) {
	reader, err := vision.NewReader()
	if err != nil {
		platform.Close()
		return nil, err
	}
	return &Backend{Backend: platform, reader: reader, unit: layout.UsualUnit}, nil
}

// Check tries to load Tesseract and its languages.
func Check() backends.Ability {
	const name = "text on pixels"
	reader, err := vision.NewReader()
	if err != nil {
		return backends.Ability{
			Name:     name,
			Optional: true,
			Detail:   "only the pixel and vnc backends need it",
			Fix:      err.Error(),
		}
	}
	defer reader.Close()
	return backends.Ability{
		Name:     name,
		OK:       true,
		Optional: true,
		Detail:   "Tesseract " + reader.Version() + ", language " + reader.Language,
	}
}

// Kind is Pixels.
func (b *Backend) Kind() backends.Kind { return backends.Pixels }

// Close frees Tesseract and closes the platform's backend.
func (b *Backend) Close() error {
	b.mu.Lock()
	b.reader.Close()
	b.mu.Unlock()
	return b.Backend.Close()
}

// Snapshot reads the application's windows. Only what shows can be read, whatever the scope.
func (b *Backend) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	b.awaitAnswer(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refresh(ctx); err != nil {
		return nil, err
	}
	for _, s := range b.shots {
		if s.page != nil {
			continue
		}
		page := layout.Read(s.frame.Image, b.unit)
		var err error
		if s.page, err = readText(ctx, b.reader, page); err != nil {
			return nil, err
		}
		if s == b.shots[0] {
			b.unit = page.Unit
		}
	}
	snapshot := b.scene.compose(b.shots, &b.input)
	snapshot.Serial = b.serial
	return snapshot, nil
}

// Read finds an element in a new snapshot.
func (b *Backend) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	return b.first(ctx, func(n backends.Node) bool { return n.Ref == ref })
}

// Focused reads the field that shows the caret, or that answered the last click. A recording gets
// none, since reading a picture for each key would fall behind a typist.
func (b *Backend) Focused(ctx context.Context) (backends.Node, error) {
	if b.recording.Load() {
		return backends.Node{}, backends.ErrGone
	}
	return b.first(ctx, func(n backends.Node) bool { return n.Is(backends.Focused) })
}

func (b *Backend) first(ctx context.Context, test func(backends.Node) bool) (backends.Node, error) {
	s, err := b.Snapshot(ctx, backends.Showing)
	if err != nil {
		return backends.Node{}, err
	}
	i := slices.IndexFunc(s.Nodes, test)
	if i < 0 {
		return backends.Node{}, backends.ErrGone
	}
	n := s.Nodes[i]
	n.Parent = -1
	return n, nil
}

// Column fails with ErrNoTree: rows out of view cannot be read without scrolling.
func (b *Backend) Column(context.Context, backends.Ref, int) ([]string, error) {
	return nil, backends.ErrNoTree
}

// Reveal does nothing, since every node is in view.
func (b *Backend) Reveal(context.Context, backends.Ref, int) error { return nil }

// Desk counts the dialogs and menus that are drawn inside a window as windows of their own.
func (b *Backend) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	desk, err := b.Backend.Desk(ctx, at)
	desk.Cover = ""
	front, top := desk.Front.ID, desk.Top.ID
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range b.scene.drawn {
		if d.host == front && d.Kind == backends.DialogWindow {
			desk.Front = d.Window
		}
		if d.host == top && d.Bounds.Contains(at) {
			desk.Top = d.Window
		}
	}
	return desk, err
}

// Activate raises a window, or the one in which it is drawn.
func (b *Backend) Activate(ctx context.Context, w backends.WindowID) error {
	b.mu.Lock()
	if i := slices.IndexFunc(b.scene.drawn, func(d drawnWindow) bool { return d.ID == w }); i >= 0 {
		w = b.scene.drawn[i].host
	}
	b.mu.Unlock()
	return b.Backend.Activate(ctx, w)
}

// Capture gives the picture that is being read when that is of the same area, which saves megabytes
// for each of a run's pictures. The caller must not draw on it. A recording does not wait for a reading.
func (b *Backend) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	if !b.platformWatchesPixels() || b.recording.Load() {
		return b.Backend.Capture(ctx, area)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.refresh(ctx) == nil { // An application that has gone still leaves a screen to picture.
		if i := slices.IndexFunc(b.shots, func(s *shot) bool { return s.frame.Area == area }); i >= 0 {
			return b.shots[i].frame, nil
		}
	}
	return b.Backend.Capture(ctx, area)
}

// Send delivers input and remembers it, since what was typed is known better than OCR can read it.
// Copying a field's text makes that text its value.
func (b *Backend) Send(ctx context.Context, in backends.Input) error {
	start := time.Now()
	b.mu.Lock()
	serial, limit := b.serial, copyTime+4*b.input.lag
	clipboard, copies := b.Backend.(Clipboard)
	copies = copies && in == backends.Input(copyChord) && b.missedCopies < maxMisses
	b.mu.Unlock()
	if copies {
		return b.copy(ctx, clipboard, limit)
	}
	err := b.Backend.Send(ctx, in)
	if backends.MaybeSent(err) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.serial++
		b.input.lag = time.Since(start)
		if b.input.note(in, &b.scene) && serial+1 == b.serial {
			b.unanswered = b.serial
			b.answerBy = time.Now().Add(answerTime + b.input.lag)
		}
	}
	return err
}

func (b *Backend) copy(ctx context.Context, clipboard Clipboard, limit time.Duration) error {
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var sendErr error
	text, err := clipboard.Copied(waiting, func() error {
		sendErr = b.Backend.Send(ctx, copyChord)
		return sendErr
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.missedCopies++
	if err == nil {
		b.missedCopies = 0
		b.input.copied(text)
	}
	return sendErr
}

// awaitAnswer gives the screen a moment to show the effect of the last input.
func (b *Backend) awaitAnswer(ctx context.Context) {
	b.mu.Lock()
	serial, by := b.unanswered, b.answerBy
	b.mu.Unlock()
	if time.Now().Before(by) {
		ctx, cancel := context.WithDeadline(ctx, by)
		defer cancel()
		_ = b.Wait(ctx, serial) // The read that follows reports any fault.
	}
}

// Record passes on the platform's events, and follows them as Send does its own input.
func (b *Backend) Record(ctx context.Context, handle func(backends.Event)) error {
	b.recording.Store(true)
	defer b.recording.Store(false)
	return b.Backend.Record(ctx, func(e backends.Event) {
		if e.Held {
			b.awaitTyping(context.WithoutCancel(ctx))
			b.awaitQuiet(context.WithoutCancel(ctx))
			handle(e)
		}
		b.mu.Lock()
		if e.Kind != backends.ButtonUp {
			b.serial++
			b.changed = time.Now()
		}
		switch {
		case e.Kind == backends.ButtonDown:
			b.input.note(backends.Click{At: e.At}, &b.scene)
			if !b.input.field.Empty() {
				b.input.digest++ // A person needs no proof before they type.
			}
		case e.Kind == backends.KeyDown && e.Text != "":
			b.input.note(backends.Text(e.Text), &b.scene)
		case e.Kind == backends.KeyDown:
			b.input.note(e.Chord, &b.scene)
		}
		b.mu.Unlock()
		if !e.Held {
			handle(e)
		}
	})
}

// awaitTyping lets the last run of typing show, whole or masked, unless it never does.
func (b *Backend) awaitTyping(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, typingTime)
	defer cancel()
	for {
		s, err := b.Snapshot(ctx, backends.Showing)
		b.mu.Lock()
		pending := b.input.pending()
		b.mu.Unlock()
		if err != nil || !pending || b.Wait(ctx, s.Serial) != nil {
			return
		}
	}
}

// awaitQuiet lets the screen finish drawing what the person has done so far.
func (b *Backend) awaitQuiet(ctx context.Context) {
	for range maxQuiets {
		serial, _ := b.Serial(ctx) // The recorder's own read reports any fault.
		b.mu.Lock()
		ctx, cancel := context.WithDeadline(ctx, b.changed.Add(quietTime))
		b.mu.Unlock()
		err := b.Wait(ctx, serial)
		cancel()
		if err != nil {
			break
		}
	}
}

// Quirks are GTK's, since a picture does not say which toolkit drew it.
func (*Backend) Quirks() backends.Quirks { return backends.GTKQuirks() }

// platformWatchesPixels reports whether the platform's serial follows pixels. A tree's follows its elements.
func (b *Backend) platformWatchesPixels() bool { return b.Backend.Kind() == backends.Pixels }

// refresh brings the pictures up to date. The lock is held.
func (b *Backend) refresh(ctx context.Context) error {
	var seen uint64
	if b.platformWatchesPixels() {
		var err error
		if seen, err = b.Backend.Serial(ctx); err != nil || seen == b.seen && b.shots != nil {
			return err
		}
	}
	windows, err := b.Windows(ctx)
	if err != nil {
		return err
	}
	var shots []*shot
	for _, w := range windows {
		if !w.Ours || w.Bounds.Empty() {
			continue
		}
		frame, err := b.Backend.Capture(ctx, w.Bounds)
		if err != nil {
			return err
		}
		s := &shot{window: w, frame: frame}
		same := func(old *shot) bool { return old.window == w && bytes.Equal(old.frame.Image.Pix, frame.Image.Pix) }
		if i := slices.IndexFunc(b.shots, same); i >= 0 {
			s = b.shots[i]
		}
		shots = append(shots, s)
	}
	if !slices.Equal(shots, b.shots) {
		b.serial++
		b.changed = time.Now()
	}
	b.seen = seen
	b.shots = shots
	return nil
}

// Serial grows when the application's pixels change.
func (b *Backend) Serial(ctx context.Context) (uint64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.refresh(ctx)
	return b.serial, err
}

// Wait returns once the application's pixels have changed.
func (b *Backend) Wait(ctx context.Context, after uint64) error {
	for {
		b.mu.Lock()
		err := b.refresh(ctx)
		serial, seen := b.serial, b.seen
		b.mu.Unlock()
		if err != nil || serial > after {
			return err
		}
		if b.platformWatchesPixels() && !b.recording.Load() { // A person's input counts as a change too.
			err = b.Backend.Wait(ctx, seen)
		} else {
			select {
			case <-time.After(pollEvery):
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
}

// shot is a picture of one window, and what has been read from it.
type shot struct {
	window backends.Window
	frame  *backends.Frame
	page   *textPage
}
