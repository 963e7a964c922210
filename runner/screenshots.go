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
	// halfFrame is half the time between two of an application's paintings.
	halfFrame = 8 * time.Millisecond
)

// screenshots takes a run's pictures, and works on them while the steps go on.
type screenshots struct {
	backend backends.Backend
	pending chan func()
	taken   int
	encoded chan struct{}
	encoder report.Encoder
	// previous is the frame that the encoder compares the next one with.
	previous *backends.Frame
	// quick is set while pictures take much less time than an application needs to draw its answer to an
	// input, so that a step need not wait for its own.
	quick bool
	// desktop is set for a backend that takes a new picture at each call. The others keep or share their frames.
	desktop bool
}

func newScreenshots(b backends.Backend) *screenshots {
	s := &screenshots{pending: make(chan func(), backlog), encoded: make(chan struct{})}
	s.use(b)
	go s.work()
	return s
}

// use has the pictures from now on taken by another backend.
func (s *screenshots) use(b backends.Backend) {
	s.backend = b
	s.desktop = b.Kind() == backends.Tree
	s.quick = false
}

// capture returns nil when it fails. A run goes on without its pictures.
func (s *screenshots) capture(ctx context.Context, area backends.Rect) *backends.Frame {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	start := time.Now()
	frame, err := s.backend.Capture(ctx, area)
	s.quick = s.desktop && time.Since(start) < halfFrame
	if err != nil || frame.Area.Empty() {
		return nil
	}
	return frame
}

// application gives the area of the application's windows, if it has any.
func (s *screenshots) application(ctx context.Context) (area backends.Rect, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	windows, err := s.backend.Windows(ctx)
	ours := backends.Snapshot{Windows: slices.DeleteFunc(windows, func(w backends.Window) bool { return !w.Ours })}
	return ours.Bounds(), err == nil && len(ours.Windows) > 0
}

// warmUp takes a picture that is not kept. A backend's first is its slowest, and says whether steps need wait for theirs.
func (s *screenshots) warmUp(ctx context.Context) {
	if !s.desktop {
		return
	}
	if area, ok := s.application(ctx); ok {
		s.capture(ctx, area).Recycle()
	}
}

// take returns the new picture and its position, or nil and -1.
func (s *screenshots) take(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	frame := s.capture(ctx, area)
	if frame == nil {
		return nil, -1
	}
	ours := s.desktop
	return frame, s.add(func() {
		s.encoder.Add(frame.Image)
		if ours {
			s.previous.Recycle()
			s.previous = frame
		}
	})
}

// takeNow is take for a picture that a step waits for. It uses a backend's screencast where there is one, and
// the frame then has a size and no pixels.
func (s *screenshots) takeNow(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	if caster, ok := s.backend.(backends.Screencaster); ok {
		if still := caster.Still(); still != nil {
			frame := &backends.Frame{Area: area, Image: &image.RGBA{Rect: image.Rect(0, 0, area.W, area.H)}}
			return frame, s.add(func() { s.encoder.AddFile(still(), frame.Image.Rect.Size()) })
		}
	}
	return s.take(ctx, area)
}

func (s *screenshots) add(picture func()) int {
	s.pending <- picture
	s.taken++
	return s.taken - 1
}

func (s *screenshots) work() {
	defer close(s.encoded)
	for picture := range s.pending {
		picture()
	}
}

// encodeSoon has the pictures so far encoded, now that no step is under way.
func (s *screenshots) encodeSoon() {
	s.pending <- func() {
		if s.previous != nil {
			spare := backends.NewFrame(s.previous.Area)
			defer spare.Recycle()
			s.encoder.Flush(spare.Image.Pix)
		} else {
			s.encoder.Flush(nil)
		}
	}
}

func (s *screenshots) close() []report.Picture {
	close(s.pending)
	<-s.encoded
	s.previous.Recycle()
	return s.encoder.Flush(nil)
}
