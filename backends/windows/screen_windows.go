package windows

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/kbinani/screenshot"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/watch"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// Screen is a backend of kind Pixels: windows, pictures and input, and no elements.
type Screen struct {
	backends.Treeless
	session uint32
	app     atomic.Pointer[application]
	hand    hand
	picture watch.Screen
	// stir is called whenever the application may have changed.
	stir func()
}

var _ backends.Backend = (*Screen)(nil)

var errService = errors.New(
	"this program runs in session 0, which has no desktop; start it in a signed-in user's session",
)

// OpenScreen connects to the desktop of this session.
func OpenScreen(ctx context.Context) (*Screen, error) {
	session, err := win32.Session()
	if err == nil && session == 0 {
		err = errService
	}
	if err := errors.Join(ctx.Err(), err, win32.UsePhysicalPixels()); err != nil {
		return nil, err
	}
	s := &Screen{session: session}
	s.hand.turn = make(chan struct{}, 1)
	s.hand.mark = uintptr(rand.Int32() | 1)
	s.picture = watch.NewScreen(s.look)
	s.stir = s.picture.Stir
	return s, nil
}

// Display names the session, whose desktops share one mouse and keyboard.
func (s *Screen) Display() string { return fmt.Sprint("windows session ", s.session) }

// Close stops listening, after any input that is on its way.
func (s *Screen) Close() error {
	s.hand.turn <- struct{}{}
	defer func() { <-s.hand.turn }()
	return s.app.Swap(nil).close()
}

// Capture takes a picture of as much of an area as lies on the screen.
func (*Screen) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	shown := area.Intersect(win32.Screen())
	if shown.Empty() {
		return nil, fmt.Errorf("the area %v lies off the screen", area)
	}
	// A device context must be released by the thread that took it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	image, err := screenshot.Capture(shown.X, shown.Y, shown.W, shown.H)
	if err != nil {
		return nil, fmt.Errorf("capture the screen, which must be unlocked and connected: %w", err)
	}
	return &backends.Frame{Image: image, Area: shown}, nil
}

func (s *Screen) look(ctx context.Context) (r watch.Reading, err error) {
	if r.Windows, err = s.own(ctx); err != nil {
		return r, err
	}
	// A screen that cannot be captured shows nothing. Desk tells whether that is because it is locked.
	if frame, err := s.Capture(ctx, r.Bounds()); err == nil {
		r.Pixels = watch.Digest(frame)
	}
	return r, ctx.Err()
}

// Snapshot holds the application's windows, and no nodes.
func (s *Screen) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	return s.picture.Snapshot(ctx)
}

// Serial counts changes to the application's windows and to what they show.
func (s *Screen) Serial(ctx context.Context) (uint64, error) { return s.picture.Serial(ctx) }

// Wait returns as soon as the serial exceeds after.
func (s *Screen) Wait(ctx context.Context, after uint64) error { return s.picture.Wait(ctx, after) }
