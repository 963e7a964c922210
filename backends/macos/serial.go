//go:build darwin || linux

package macos

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/reprise/reprise/backends"
)

// reading is the application at one moment. Without a tree, a hash of its picture stands for its content.
type reading struct {
	backends.Snapshot
	pixels uint64
}

func sameReading(a, b reading) bool {
	return a.pixels == b.pixels && slices.Equal(a.Windows, b.Windows) && slices.Equal(a.Nodes, b.Nodes)
}

var seed = maphash.MakeSeed()

func (s *Screen) readPixels(ctx context.Context) (r reading, err error) {
	windows, err := call(ctx, s, s.own)
	if r.Windows = plain(windows); err != nil || len(r.Windows) == 0 {
		return r, err
	}
	frame, err := s.Capture(ctx, r.Bounds())
	if err == nil {
		r.pixels = maphash.Bytes(seed, frame.Image.Pix)
	}
	return r, err
}

// Snapshot gives the application as it is now.
func (s *Screen) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	r, serial, err := s.serial.Current(ctx)
	if err != nil {
		return nil, err
	}
	return &backends.Snapshot{Serial: serial, Windows: slices.Clone(r.Windows), Nodes: slices.Clone(r.Nodes)}, nil
}

// Serial counts changes by comparing readings, since many have no notification, such as a button being enabled.
func (s *Screen) Serial(ctx context.Context) (uint64, error) { return s.serial.Serial(ctx) }

// Wait returns once the serial exceeds after.
func (s *Screen) Wait(ctx context.Context, after uint64) error { return s.serial.Wait(ctx, after) }
