package layout

import (
	"bytes"
	"image"
	"slices"
	"testing"
)

func TestAFocusRingGoesAndItsTextStays(t *testing.T) {
	for width := 30; width < 34; width++ {
		g := image.NewGray(image.Rect(0, 0, 60, 30))
		fill(g, g.Rect, 255)
		ring := image.Rect(5, 5, 5+width, 20)
		for x := 7; x < 30; x += 2 { // strokes as close as the dots
			fill(g, image.Rect(x, 8, x+1, 17), 0)
		}
		want := slices.Clone(g.Pix)
		for y := ring.Min.Y; y < ring.Max.Y; y++ {
			for x := ring.Min.X; x < ring.Max.X; x++ {
				if !image.Pt(x, y).In(ring.Inset(1)) && (x+y)%2 == 0 {
					g.Pix[g.PixOffset(x, y)] = 0
				}
			}
		}
		eraseRings(g)
		if !bytes.Equal(g.Pix, want) {
			t.Errorf("width %d: the picture differs from the one without a ring", width)
		}
	}
}
