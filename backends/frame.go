package backends

import (
	"image"
	"sync"
)

// Frame is a picture of part of the screen. On a scaled display it has more pixels than its area has
// screen units.
type Frame struct {
	// Image has its origin at (0, 0).
	Image *image.RGBA
	// Area is the part of the screen that Image shows.
	Area Rect

	lent bool
}

// spare holds recycled pictures. Mapping a new one's megabytes takes longer than filling them.
var spare sync.Pool

// NewFrame gives a frame with one pixel to each unit of an area, for the caller to fill completely.
func NewFrame(area Rect) *Frame {
	size := image.Rect(0, 0, area.W, area.H)
	picture, ok := spare.Get().(*image.RGBA)
	if !ok || picture.Rect != size {
		picture = image.NewRGBA(size)
	}
	return &Frame{Image: picture, Area: area, lent: true}
}

// Recycle hands the picture back to NewFrame, if it came from there. Nobody may use it afterwards.
func (f *Frame) Recycle() {
	if f != nil && f.lent {
		spare.Put(f.Image)
	}
}

// Pixels gives the part of the picture that shows an area of the screen.
func (f *Frame) Pixels(r Rect) image.Rectangle {
	size := f.Image.Rect.Size()
	x := func(v int) int { return (v - f.Area.X) * size.X / f.Area.W }
	y := func(v int) int { return (v - f.Area.Y) * size.Y / f.Area.H }
	return image.Rect(x(r.X), y(r.Y), x(r.X+r.W), y(r.Y+r.H))
}

// Screen gives the area of the screen that a part of the picture shows.
func (f *Frame) Screen(r image.Rectangle) Rect {
	size := f.Image.Rect.Size()
	x := func(v int) int { return f.Area.X + v*f.Area.W/size.X }
	y := func(v int) int { return f.Area.Y + v*f.Area.H/size.Y }
	return Rect{x(r.Min.X), y(r.Min.Y), x(r.Max.X) - x(r.Min.X), y(r.Max.Y) - y(r.Min.Y)}
}

// Screencaster is a backend for which Capture takes longer than a step does, and that has a stream of
// pictures of its screen instead.
type Screencaster interface {
	// Still returns at once, with nil when the stream has no picture of this moment. The function that it gives
	// waits briefly for a JPEG of the application's windows as they were at the call, to within a frame or two.
	Still() func() []byte
}
