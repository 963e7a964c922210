package browser

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

// Windows lists the application's front tab and its dialog. The browser's other tabs are nobody's business.
func (b *Backend) Windows(ctx context.Context) ([]backends.Window, error) {
	if err := b.untilReadable(ctx); err != nil {
		return nil, err
	}
	s, err := b.Snapshot(ctx, backends.Showing)
	if err != nil {
		return nil, err
	}
	return s.Windows, nil
}

// Attach only checks the window, since Open has chosen the application.
func (b *Backend) Attach(ctx context.Context, id backends.WindowID) error {
	b.mu.Lock()
	b.touched = time.Time{}
	b.mu.Unlock()
	return b.Activate(ctx, id)
}

// Activate only checks the window, since a page takes our input wherever the browser is.
func (b *Backend) Activate(ctx context.Context, id backends.WindowID) error {
	windows, err := b.Windows(ctx)
	if err == nil && !slices.ContainsFunc(windows, func(w backends.Window) bool { return w.ID == id }) {
		return backends.ErrGone
	}
	return err
}
