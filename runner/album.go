package runner

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/report"
)

const (
	// backlog is how many pictures may wait to be encoded. Each is some megabytes.
	backlog = 3
	// captureLimit keeps a stuck capture from holding up a run.
	captureLimit = 2 * time.Second
)

// album takes a run's pictures, and encodes them while the steps go on.
type album struct {
	backend  backends.Backend
	pending  chan func() report.Picture
	taken    int
	encoded  chan struct{}
	pictures []report.Picture
	buffer   *png.EncoderBuffer
}

func newAlbum(b backends.Backend) *album {
	a := &album{backend: b, pending: make(chan func() report.Picture, backlog), encoded: make(chan struct{})}
	go a.encode()
	return a
}

// take returns the new picture and its position, or nil and -1. A run goes on without its pictures.
func (a *album) take(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	frame, err := a.backend.Capture(ctx, area)
	if err != nil || frame.Area.Empty() {
		return nil, -1
	}
	return frame, a.add(func() report.Picture {
		var b bytes.Buffer
		encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: a}
		_ = encoder.Encode(&b, frame.Image) // Only an empty picture fails, and those are refused above.
		return report.Picture{Data: b.Bytes(), Size: frame.Image.Rect.Size()}
	})
}

// snatch is take for a picture that a step waits for. It uses a backend's film where there is one, and
// the frame then has a size and no pixels.
func (a *album) snatch(ctx context.Context, area backends.Rect) (*backends.Frame, int) {
	if filmer, ok := a.backend.(backends.Filmer); ok {
		if still := filmer.Still(); still != nil {
			frame := &backends.Frame{Area: area, Image: &image.RGBA{Rect: image.Rect(0, 0, area.W, area.H)}}
			return frame, a.add(func() report.Picture { return report.Picture{Data: still(), Size: frame.Image.Rect.Size()} })
		}
	}
	return a.take(ctx, area)
}

func (a *album) add(picture func() report.Picture) int {
	a.pending <- picture
	a.taken++
	return a.taken - 1
}

func (a *album) encode() {
	defer close(a.encoded)
	for picture := range a.pending {
		a.pictures = append(a.pictures, picture())
	}
}

// Get and Put let the encoder keep its megabyte of working memory from one picture to the next.
func (a *album) Get() *png.EncoderBuffer  { return a.buffer }
func (a *album) Put(b *png.EncoderBuffer) { a.buffer = b }

func (a *album) close() []report.Picture {
	close(a.pending)
	<-a.encoded
	return a.pictures
}
