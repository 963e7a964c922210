//go:build darwin || linux

package macos

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/watch"
)

func (s *Screen) readPixels(ctx context.Context) (r watch.Reading, err error) {
	windows, err := call(ctx, s, s.own)
	r.Windows = plain(windows)
	if err != nil || len(r.Windows) == 0 {
		return r, err
	}
	frame, err := s.Capture(ctx, r.Bounds())
	if err == nil {
		r.Pixels = watch.Digest(frame)
	}
	return r, err
}

// Snapshot gives the application as it is now.
func (s *Screen) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	return s.serial.Snapshot(ctx)
}

// Serial counts changes by comparing readings, since many have no notification, such as a button being enabled.
func (s *Screen) Serial(ctx context.Context) (uint64, error) { return s.serial.Serial(ctx) }

// Wait returns once the serial exceeds after.
func (s *Screen) Wait(ctx context.Context, after uint64) error { return s.serial.Wait(ctx, after) }
