package paint

import (
	"context"
	"image"
	"image/draw"
	"sync"

	"github.com/reprise/reprise/backends"
)

// Monitor is a backend with no tree that shows one made-up screen at a time.
type Monitor struct {
	backends.Treeless
	// Sent is all input so far. React, if set, is called with each.
	Sent  []backends.Input
	React func(backends.Input)

	mu      sync.Mutex
	picture *image.RGBA
	serial  uint64
}

// Show replaces the screen.
func (d *Monitor) Show(s *Screen) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.picture = s.RGBA
	d.serial++
}

func (d *Monitor) window() backends.Window {
	d.mu.Lock()
	defer d.mu.Unlock()
	return backends.Window{
		ID:     1,
		Kind:   backends.MainWindow,
		Title:  "Painted",
		Ours:   true,
		Bounds: backends.Rect{W: d.picture.Rect.Dx(), H: d.picture.Rect.Dy()},
	}
}

func (d *Monitor) Windows(context.Context) ([]backends.Window, error) {
	return []backends.Window{d.window()}, nil
}

func (d *Monitor) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	serial, err := d.Serial(ctx)
	return &backends.Snapshot{Serial: serial, Windows: []backends.Window{d.window()}}, err
}

func (d *Monitor) Capture(_ context.Context, area backends.Rect) (*backends.Frame, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	img := image.NewRGBA(image.Rect(0, 0, area.W, area.H))
	draw.Draw(img, img.Rect, d.picture, image.Pt(area.X, area.Y), draw.Src)
	return &backends.Frame{Image: img, Area: area}, nil
}

func (d *Monitor) Serial(context.Context) (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.serial, nil
}

// Wait lasts to the context's end on a screen that has not changed, since only input changes it.
func (d *Monitor) Wait(ctx context.Context, after uint64) error {
	if serial, _ := d.Serial(ctx); serial <= after {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (d *Monitor) Desk(context.Context, backends.Point) (backends.Desk, error) {
	return backends.Desk{Front: d.window(), Top: d.window()}, nil
}

func (d *Monitor) Send(_ context.Context, in backends.Input) error {
	d.Sent = append(d.Sent, in)
	if d.React != nil {
		d.React(in)
	}
	return nil
}

func (*Monitor) Attach(context.Context, backends.WindowID) error    { return nil }
func (*Monitor) Activate(context.Context, backends.WindowID) error  { return nil }
func (*Monitor) Record(context.Context, func(backends.Event)) error { return nil }
func (*Monitor) Display() string                                    { return "painted" }
func (*Monitor) Close() error                                       { return nil }
