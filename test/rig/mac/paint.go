//go:build linux

package mac

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/reprise/reprise/backends"
)

// The colours of what is not an element, as 0xRRGGBB.
const (
	Wallpaper = 0x3A6EA5
	Pointer   = 0xFF00FF
)

func rectangle(r backends.Rect) image.Rectangle { return image.Rect(r.X, r.Y, r.X+r.W, r.Y+r.H) }

func fill(canvas *image.RGBA, r backends.Rect, rgb int) {
	draw.Draw(canvas, rectangle(r), image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xFF}),
		image.Point{}, draw.Src)
}

// paint draws boxes and text: enough for a picture to change when the application does.
func paint(canvas *image.RGBA, e *Element) {
	r := e.Bounds()
	canvas = canvas.SubImage(rectangle(r)).(*image.RGBA)
	if canvas.Rect.Empty() {
		return
	}
	switch {
	case e.Color != 0:
		fill(canvas, r, e.Color)
	case e.Selected || e.Value == 1:
		fill(canvas, r, 0xB3D7FF)
	case e.topLevel() || e.isField() || strings.HasSuffix(e.Role, "Button"):
		fill(canvas, r, 0x8E8E93)
		fill(canvas, backends.Rect{X: r.X + 1, Y: r.Y + 1, W: r.W - 2, H: r.H - 2}, 0xFFFFFF)
	}
	text := cmp.Or(e.Text(), e.Title)
	if e.Subrole == "AXSecureTextField" {
		text = strings.Repeat("*", len(e.Text()))
	}
	pen := font.Drawer{Dst: canvas, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(r.X+6, r.Y+16)}
	pen.DrawString(text)
	for _, child := range e.children {
		if !child.topLevel() {
			paint(canvas, child)
		}
	}
}
