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
