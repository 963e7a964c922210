package runner

import (
	"bytes"
	"context"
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
	frames   chan *backends.Frame
	taken    int
	encoded  chan struct{}
	pictures []report.Picture
	buffer   *png.EncoderBuffer
}

func newAlbum(b backends.Backend) *album {
	a := &album{backend: b, frames: make(chan *backends.Frame, backlog), encoded: make(chan struct{})}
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
	a.frames <- frame
	a.taken++
	return frame, a.taken - 1
}

func (a *album) encode() {
	defer close(a.encoded)
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: a}
	for frame := range a.frames {
		var b bytes.Buffer
		_ = encoder.Encode(&b, frame.Image) // Only an empty picture fails, and take has refused those.
		a.pictures = append(a.pictures, report.Picture{PNG: b.Bytes(), Size: frame.Image.Rect.Size()})
	}
}

// Get and Put let the encoder keep its megabyte of working memory from one picture to the next.
func (a *album) Get() *png.EncoderBuffer  { return a.buffer }
func (a *album) Put(b *png.EncoderBuffer) { a.buffer = b }

func (a *album) close() []report.Picture {
	close(a.frames)
	<-a.encoded
	return a.pictures
}
