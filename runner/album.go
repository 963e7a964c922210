package runner

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/runner/report"
)

const (
	// backlog is how many pictures may wait to be encoded. Each is some megabytes.
	backlog = 1
	// captureLimit keeps a stuck capture from holding up a run.
	captureLimit = 2 * time.Second
	halfFrame    = 8 * time.Millisecond
)

// album takes a run's pictures, and works on them while the steps go on.
type album struct {
	backend backends.Backend
	pending chan func()
	taken   int
	encoded chan struct{}
	roll    report.Roll
	// previous is the frame that the roll compares the next one with.
	previous *backends.Frame
	// quick is set while pictures take much less time than an application needs to draw its answer to an
	// input, so that a step need not wait for its own.
	quick bool
}

func newAlbum(b backends.Backend) *album {
	a := &album{backend: b, pending: make(chan func(), backlog), encoded: make(chan struct{})}
	go a.encode()
	return a
}

// capture returns nil when it fails. A run goes on without its pictures.
func (a *album) capture(ctx context.Context, area backends.Rect) *backends.Frame {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	start := time.Now()
	frame, err := a.backend.Capture(ctx, area)
	a.quick = a.backend.Kind() == backends.Tree && time.Since(start) < halfFrame
	if err != nil || frame.Area.Empty() {
		return nil
	}
	return frame
}

// application gives the area of the application's windows, if it has any.
func (a *album) application(ctx context.Context) (area backends.Rect, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	windows, err := a.backend.Windows(ctx)
	ours := backends.Snapshot{Windows: slices.DeleteFunc(windows, func(w backends.Window) bool { return !w.Ours })}
	return ours.Bounds(), err == nil && len(ours.Windows) > 0
}

// warmUp takes a picture that is not kept. A backend's first is its slowest, and says whether steps need wait for theirs.
func (a *album) warmUp(ctx context.Context) {
	if a.backend.Kind() != backends.Tree {
		return
	}
	if area, ok := a.application(ctx); ok {
		a.capture(ctx, area).Recycle()
	}
}

// take returns the new picture and its position, or nil and -1.
func (a *album) take(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	frame := a.capture(ctx, area)
	if frame == nil {
		return nil, -1
	}
	return frame, a.add(func() {
		a.roll.Add(frame.Image)
		if a.backend.Kind() == backends.Tree { // One that sees only pixels keeps its frames.
			a.previous.Recycle()
			a.previous = frame
		}
	})
}

// snatch is take for a picture that a step waits for. It uses a backend's film where there is one, and
// the frame then has a size and no pixels.
func (a *album) snatch(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	if filmer, ok := a.backend.(backends.Filmer); ok {
		if still := filmer.Still(); still != nil {
			frame := &backends.Frame{Area: area, Image: &image.RGBA{Rect: image.Rect(0, 0, area.W, area.H)}}
			return frame, a.add(func() { a.roll.AddFile(still(), frame.Image.Rect.Size()) })
		}
	}
	return a.take(ctx, area)
}

func (a *album) add(picture func()) int {
	a.pending <- picture
	a.taken++
	return a.taken - 1
}

func (a *album) encode() {
	defer close(a.encoded)
	for picture := range a.pending {
		picture()
	}
}

// develop has the pictures so far encoded, now that no step is under way.
func (a *album) develop() {
	a.pending <- func() {
		if a.previous != nil {
			spare := backends.NewFrame(a.previous.Area)
			defer spare.Recycle()
			a.roll.Develop(spare.Image.Pix)
		} else {
			a.roll.Develop(nil)
		}
	}
}

func (a *album) close() []report.Picture {
	close(a.pending)
	<-a.encoded
	a.previous.Recycle()
	return a.roll.Develop(nil)
}
