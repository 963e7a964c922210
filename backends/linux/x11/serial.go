//go:build linux

package x11

import (
	"context"

	"github.com/reprise/reprise/backends"
)

// Bump counts a change that the display itself does not show.
func (s *Screen) Bump() {
	s.serial.Add(1)
	s.stirred.add()
}

// Serial counts changes to the application's windows and, after WatchPixels, to what they show.
func (s *Screen) Serial(ctx context.Context) (uint64, error) {
	snapshot, err := s.Snapshot(ctx, backends.Showing)
	if err != nil {
		return 0, err
	}
	return snapshot.Serial, nil
}

// Wait returns as soon as the serial exceeds after.
func (s *Screen) Wait(ctx context.Context, after uint64) error {
	return s.until(ctx, func() (bool, error) {
		if s.serial.Load() > after {
			return true, nil
		}
		serial, err := s.Serial(ctx)
		return serial > after, err
	})
}

// until tries a condition now and after each event, until it holds.
func (s *Screen) until(ctx context.Context, holds func() (bool, error)) error {
	for {
		_, stirred := s.stirred.watch()
		if ok, err := holds(); ok || err != nil {
			return err
		}
		select {
		case <-stirred:
		case <-s.done:
			return errDisconnected
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Snapshot holds the application's windows, and no nodes.
func (s *Screen) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	// The first list counts any change to the windows. The serial is taken before the second, so it
	// never counts a change that the snapshot lacks.
	windows, err := s.own(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.pixels.compare(ctx, s, windows); err != nil {
		return nil, err
	}
	snapshot := &backends.Snapshot{Serial: s.serial.Load()}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range ours(s.windows) {
		snapshot.Windows = append(snapshot.Windows, w.Window)
	}
	return snapshot, nil
}

// Read fails with ErrNoTree.
func (*Screen) Read(context.Context, backends.Ref) (backends.Node, error) {
	return backends.Node{}, backends.ErrNoTree
}

// Focused fails with ErrNoTree.
func (*Screen) Focused(context.Context) (backends.Node, error) {
	return backends.Node{}, backends.ErrNoTree
}

// Column fails with ErrNoTree.
func (*Screen) Column(context.Context, backends.Ref, int) ([]string, error) {
	return nil, backends.ErrNoTree
}

// Reveal fails with ErrNoTree.
func (*Screen) Reveal(context.Context, backends.Ref, int) error { return backends.ErrNoTree }
