package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// Capture takes a picture of the front tab. While a JavaScript dialog is open the page gives none, and
// the picture is a sketch of the dialog.
func (b *Backend) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	t, err := b.front()
	if err != nil {
		return nil, err
	}
	shooting, done := b.unblocked(ctx, t)
	defer done()
	var shot page.CaptureScreenshotResult
	if err = context.Cause(shooting); err == nil {
		// The whole viewport is taken, since asking for a part makes the page lay itself out again.
		shot, err = devtools.Call(
			shooting,
			t.Session,
			page.CaptureScreenshot,
			page.CaptureScreenshotParams{OptimizeForSpeed: new(true)},
		)
	}
	if r := b.underDialog(t); r != nil && errors.Is(err, errBlocked) {
		return sketch(r, area), nil
	}
	if err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return nil, err
	}
	scale, err := b.scale(ctx)
	if err != nil {
		return nil, err
	}
	size := picture.Bounds().Size()
	whole := &backends.Frame{
		Image: &image.RGBA{Rect: picture.Bounds()},
		Area:  rectOf(0, 0, float64(size.X)/scale, float64(size.Y)/scale),
	}
	frame := &backends.Frame{Area: area.Intersect(whole.Area)}
	if frame.Area.Empty() {
		return nil, fmt.Errorf("the area %+v lies outside the page", area)
	}
	part := whole.Pixels(frame.Area)
	frame.Image = image.NewRGBA(part.Sub(part.Min))
	draw.Draw(frame.Image, frame.Image.Rect, picture, part.Min, draw.Src)
	return frame, nil
}

// scale is how many pixels make a CSS pixel. A page that opened with a dialog has not been read yet.
func (b *Backend) scale(ctx context.Context) (float64, error) {
	b.mu.Lock()
	r := b.latest
	b.mu.Unlock()
	if r == nil {
		var err error
		if r, err = b.current(ctx); err != nil {
			return 0, err
		}
	}
	return cmp.Or(r.probes[r.tab.root].Scale, 1), nil
}

func sketch(r *reading, area backends.Rect) *backends.Frame {
	frame := &backends.Frame{Image: image.NewRGBA(image.Rect(0, 0, area.W, area.H)), Area: area}
	fill := func(box image.Rectangle, shade uint8) {
		draw.Draw(frame.Image, box, image.NewUniform(color.Gray{shade}), image.Point{}, draw.Src)
	}
	fill(frame.Image.Rect, 0xC8)
	for _, n := range r.Nodes {
		if n.Window != r.Windows[len(r.Windows)-1].ID {
			continue
		}
		box := frame.Pixels(n.Bounds)
		if n.Role != backends.RoleLabel {
			fill(box, 0x60)
			fill(box.Inset(1), 0xFF)
		}
		if n.Role != backends.RoleDialog {
			pen := font.Drawer{
				Dst:  frame.Image,
				Src:  image.Black,
				Face: basicfont.Face7x13,
				Dot:  fixed.P(box.Min.X+8, box.Min.Y+18),
			}
			pen.DrawString(fmt.Sprintf("%.55s", n.Name+n.Value))
		}
	}
	return frame
}
