package pixel

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

// shot is a picture of one window, and what has been read from it.
type shot struct {
	window backends.Window
	frame  *backends.Frame
	sheet  *sheet
}

// announces reports whether the platform's serial follows pixels. A tree's follows its elements.
func (b *Backend) announces() bool { return b.Backend.Kind() == backends.Pixels }

// shoot brings the pictures up to date. The lock is held.
func (b *Backend) shoot(ctx context.Context) error {
	var seen uint64
	if b.announces() {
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
		if i := slices.IndexFunc(
			b.shots,
			func(old *shot) bool { return old.window == w && bytes.Equal(old.frame.Image.Pix, frame.Image.Pix) },
		); i >= 0 {
			s = b.shots[i]
		}
		shots = append(shots, s)
	}
	if !slices.Equal(shots, b.shots) {
		b.serial = b.serial + 1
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
	err := b.shoot(ctx)
	return b.serial, err
}

// pollEvery is how often pixels are compared on a platform that does not announce them.
const pollEvery = 15 * time.Millisecond

// Wait returns once the application's pixels have changed.
func (b *Backend) Wait(ctx context.Context, after uint64) error {
	for {
		b.mu.Lock()
		err := b.shoot(ctx)
		serial, seen := b.serial, b.seen
		b.mu.Unlock()
		if err != nil || serial > after {
			return err
		}
		if b.announces() && !b.recording.Load() { // A person's input counts as a change too.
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
