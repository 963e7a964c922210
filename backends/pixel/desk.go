package pixel

import (
	"context"
	"slices"

	"github.com/reprise/reprise/backends"
)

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
	if !b.announces() || b.recording.Load() {
		return b.Backend.Capture(ctx, area)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shoot(ctx) == nil { // An application that has gone still leaves a screen to picture.
		if i := slices.IndexFunc(b.shots, func(s *shot) bool { return s.frame.Area == area }); i >= 0 {
			return b.shots[i].frame, nil
		}
	}
	return b.Backend.Capture(ctx, area)
}
