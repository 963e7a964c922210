package waa

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"image"
	"strings"
	"sync/atomic"

	"github.com/reprise/reprise/backends"
)

// desktop is Windows Agent Arena's guest as pixels, all in one window.
type desktop struct {
	backends.Treeless
	*Guest
	readings[*image.RGBA]
	title        string
	showsPointer bool
	// latest gives the size of the screen.
	latest atomic.Pointer[image.RGBA]
}

const desktopID = 1

func newDesktop(g *Guest, title string) *desktop {
	d := &desktop{Guest: g, title: cmp.Or(title, "Desktop")}
	same := func(a, b *image.RGBA) bool { return a.Rect == b.Rect && bytes.Equal(a.Pix, b.Pix) }
	d.readings = newReadings(g, d.read, same)
	return d
}

// screenshotScript prints a screenshot that lacks the pointer. It costs a start of Python.
const screenshotScript = "import base64, io; from PIL import ImageGrab; b = io.BytesIO(); " +
	"ImageGrab.grab().save(b, 'PNG', compress_level=1); print(base64.b64encode(b.getvalue()).decode())"

// read reads the screen without the pointer, which would cover the very thing that was clicked. A guest
// whose Python cannot do that at the first try is read with the pointer.
func (d *desktop) read(ctx context.Context) (screen *image.RGBA, err error) {
	if !d.showsPointer {
		var text string
		if text, err = d.Execute(ctx, "python", "-c", screenshotScript); err == nil {
			screen, err = decodePNG(base64.StdEncoding.DecodeString(text))
		}
		d.showsPointer = err != nil && d.latest.Load() == nil
	}
	if d.showsPointer {
		screen, err = d.Screenshot(ctx)
	}
	if err == nil {
		d.latest.Store(screen)
	}
	return screen, err
}

func (d *desktop) window(ctx context.Context) (w backends.Window, err error) {
	screen := d.latest.Load()
	if screen == nil {
		if screen, _, err = d.current(ctx); err != nil {
			return w, err
		}
	}
	bounds := backends.Rect{W: screen.Rect.Dx(), H: screen.Rect.Dy()}
	return backends.Window{
		ID:     desktopID,
		Kind:   backends.MainWindow,
		Title:  d.title,
		App:    "desktop",
		Bounds: bounds,
		Ours:   true,
	}, nil
}

func (d *desktop) Windows(ctx context.Context) ([]backends.Window, error) {
	w, err := d.window(ctx)
	return []backends.Window{w}, err
}

func (d *desktop) Attach(ctx context.Context, w backends.WindowID) error { return d.Activate(ctx, w) }

func (d *desktop) Activate(_ context.Context, w backends.WindowID) error {
	if w != desktopID {
		return backends.ErrGone
	}
	return nil
}

func (d *desktop) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	serial, err := d.Serial(ctx)
	if err != nil {
		return nil, err
	}
	windows, err := d.Windows(ctx)
	return &backends.Snapshot{Serial: serial, Windows: windows}, err
}

func (d *desktop) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	screen, _, err := d.current(ctx)
	if err != nil {
		return nil, err
	}
	return frame(screen, area)
}

func (d *desktop) Desk(ctx context.Context, at backends.Point) (desk backends.Desk, err error) {
	if desk.Front, err = d.window(ctx); err != nil {
		return desk, err
	}
	if desk.Front.Bounds.Contains(at) {
		desk.Top = desk.Front
	}
	desk.Touched, err = d.touched(ctx)
	return desk, err
}

func (d *desktop) Send(ctx context.Context, in backends.Input) error {
	defer d.invalidate()
	return d.Guest.Send(ctx, in)
}

func (d *desktop) Record(ctx context.Context, handle func(backends.Event)) error {
	return d.listen(ctx, handle)
}

// Copied calls copy, which makes the application copy some text, and waits for that text.
func (d *desktop) Copied(ctx context.Context, copy func() error) (string, error) {
	_, failure := d.python(ctx, scriptCall{Do: "clear"})
	if err := cmp.Or(copy(), failure); err != nil {
		return "", err
	}
	for {
		a, err := d.python(ctx, scriptCall{Do: "clipboard"})
		if err != nil || a.Text != "" {
			return strings.ReplaceAll(a.Text, "\r\n", "\n"), err
		}
		if err := pause(ctx, pollEvery); err != nil {
			return "", err
		}
	}
}
