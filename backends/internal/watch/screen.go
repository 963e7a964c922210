package watch

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Reading is an application at one moment. Without a tree, a digest of its picture stands for its content.
type Reading struct {
	backends.Snapshot
	Pixels uint64
}

var seed = maphash.MakeSeed()

// Digest differs when a picture does.
func Digest(frame *backends.Frame) uint64 { return maphash.Bytes(seed, frame.Image.Pix) }

// Screen watches an application.
type Screen struct{ *Watcher[Reading] }

// NewScreen is New for readings of an application.
func NewScreen(read func(context.Context) (Reading, error)) Screen {
	return Screen{New(read, func(a, b Reading) bool {
		return a.Pixels == b.Pixels && slices.Equal(a.Windows, b.Windows) && slices.Equal(a.Nodes, b.Nodes)
	})}
}

// Snapshot gives the caller its own copy of the present reading.
func (s Screen) Snapshot(ctx context.Context) (*backends.Snapshot, error) {
	r, serial, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	return &backends.Snapshot{Serial: serial, Windows: slices.Clone(r.Windows), Nodes: slices.Clone(r.Nodes)}, nil
}
