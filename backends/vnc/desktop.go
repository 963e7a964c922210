package vnc

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/backends"
)

// desktopID is the one window.
const desktopID = 1

// Windows lists the desktop as one window.
func (b *Backend) Windows(ctx context.Context) ([]backends.Window, error) {
	s, err := b.session(ctx)
	if err != nil {
		return nil, err
	}
	size := s.now().size
	return []backends.Window{
		{
			ID:     desktopID,
			Kind:   backends.MainWindow,
			Title:  cmp.Or(b.opts.Title, s.name),
			Bounds: backends.Rect{W: size.X, H: size.Y},
			Ours:   true,
		},
	}, nil
}

// Attach has nothing to pin.
func (b *Backend) Attach(ctx context.Context, w backends.WindowID) error { return b.Activate(ctx, w) }

// Activate has nothing to raise.
func (b *Backend) Activate(_ context.Context, w backends.WindowID) error {
	if w != desktopID {
		return backends.ErrGone
	}
	return nil
}

// Snapshot holds the one window.
func (b *Backend) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	serial, _ := b.watch()
	windows, err := b.Windows(ctx)
	return &backends.Snapshot{Serial: serial, Windows: windows}, err
}

// Desk has the desktop in front. The protocol does not say when someone else uses it.
func (b *Backend) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	windows, err := b.Windows(ctx)
	if err != nil {
		return backends.Desk{}, err
	}
	desk := backends.Desk{Front: windows[0]}
	if windows[0].Bounds.Contains(at) {
		desk.Top = windows[0]
	}
	return desk, nil
}

// Display is the server's address.
func (b *Backend) Display() string { return "vnc://" + b.address }
