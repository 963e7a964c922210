package layout

import (
	"bytes"
	"image"
)

// shortestRing is the width of a focus ring around two letters. No text alternates for that long.
const shortestRing = 16

// eraseRings paints over the dotted rectangles with which Windows marks the focus. They touch the text
// inside, and make it unreadable.
func eraseRings(g *image.Gray) {
	w, h := g.Rect.Dx(), g.Rect.Dy()
	for y := 1; y < h-1; y++ {
		row := g.Pix[y*w:][:w]
		for x := 0; x+shortestRing < w; x += shortestRing / 2 {
			if abs(int(row[x])-int(row[x+1])) < inkStep ||
				!bytes.Equal(row[x:x+shortestRing/2-2], row[x+2:x+shortestRing/2]) {
				continue
			}
			from, to := dotted(g.Pix, y*w+x, 1)
			if to-from < shortestRing || !paintOver(g.Pix, from, to, 1, w) {
				continue
			}
			// The sides hang from the top's ends, which may lie on a dot or beside one.
			for _, end := range []int{from, from + 1, from + 2, to - 3, to - 2, to - 1} {
				if top, bottom := dotted(g.Pix, end+w, w); bottom-top >= shortestEdge*w {
					paintOver(g.Pix, top, bottom, w, 1)
				}
			}
		}
	}
}

// dotted follows two alternating shades both ways from a pixel, in steps along a row or a column.
func dotted(pix []byte, at, step int) (from, to int) {
	if at+step >= len(pix) || abs(int(pix[at])-int(pix[at+step])) < inkStep {
		return at, at
	}
	for from = at; from >= step && pix[from-step] == pix[from+step]; from -= step {
	}
	for to = at + 2*step; to < len(pix) && pix[to] == pix[to-2*step]; to += step {
	}
	return from, to
}

// paintOver gives a dotted line the one of its shades that also lies all along one of its sides. It reports
// false when there is none, as in a dithered area, and for the tops of strokes that go on beyond the line.
func paintOver(pix []byte, from, to, step, side int) bool {
	if from < side || to+side > len(pix) {
		return false
	}
	all := func(holds func(i int) bool) bool {
		for i := from + 2*step; i < to-2*step; i += step {
			if !holds(i) {
				return false
			}
		}
		return true
	}
	for _, shade := range []byte{pix[from], pix[from+step]} {
		for _, out := range []int{-side, side} {
			if all(func(i int) bool { return pix[i+out] == shade }) &&
				!all(func(i int) bool { return pix[i-out] == pix[i] }) {
				for i := from; i < to; i += step {
					pix[i] = shade
				}
				return true
			}
		}
	}
	return false
}
