package layout

import (
	"image"
	"image/color"
	"slices"
)

// cornerUnits is the most that a rounded corner takes from each of its sides.
const cornerUnits = 0.6

// findBoxes draws the long edges, each lengthened to close a rounded corner, and keeps the spaces
// between them that are walled on all four sides.
func (p *Page) findBoxes() {
	mask := image.NewGray(p.Gray.Rect)
	corner := p.Room(cornerUnits)
	across, down := p.walls()
	for _, e := range across {
		fill(mask, image.Rect(e.Min.X-corner, e.Min.Y, e.Max.X+corner, e.Max.Y), 1)
	}
	for _, e := range down {
		top := gapTo(across, e, e.Min.Y, -1, corner)
		bottom := gapTo(across, e, e.Max.Y-1, 1, corner)
		if e.Dy() >= p.Units(2.4) {
			top, bottom = corner, corner
		}
		if top >= 0 && bottom >= 0 { // Any other short edge is a caret or a tall letter.
			fill(mask, image.Rect(e.Min.X, e.Min.Y-top, e.Max.X, e.Max.Y+bottom), 1)
		}
	}
	for _, b := range blobs(mask, 0) {
		r := b.bounds
		if r.Dx() < p.Units(1.7) || r.Dy() < p.Units(1.7) {
			continue
		}
		// The lengthened edges of two boxes can close the gap between them, so the sides must be real.
		inner := r.Inset(min(corner, r.Dx()/4, r.Dy()/4))
		if p.walled(image.Rect(inner.Min.X, r.Min.Y-1, inner.Max.X, r.Min.Y), image.Pt(0, -1)) &&
			p.walled(image.Rect(inner.Min.X, r.Max.Y, inner.Max.X, r.Max.Y+1), image.Pt(0, 1)) &&
			p.walled(image.Rect(r.Min.X-1, inner.Min.Y, r.Min.X, inner.Max.Y), image.Pt(-1, 0)) &&
			p.walled(image.Rect(r.Max.X, inner.Min.Y, r.Max.X+1, inner.Max.Y), image.Pt(1, 0)) {
			r.Max = r.Max.Add(image.Pt(1, 1))
			p.Boxes = append(p.Boxes, r.Intersect(mask.Rect))
		}
	}
	for _, square := range p.Squares {
		if box := p.boxEndingIn(
			square,
			across,
		); !box.Empty() &&
			!slices.ContainsFunc(
				p.Boxes,
				func(b image.Rectangle) bool { return b.Overlaps(box) && b.Dy() <= 2*box.Dy() },
			) {
			p.Boxes = append(p.Boxes, box)
		}
	}
}

// boxEndingIn finds a box by the square button at its right end. On Windows the highlight of a focused
// list of choices fills the rest, and leaves no space to find.
func (p *Page) boxEndingIn(button image.Rectangle, across []image.Rectangle) image.Rectangle {
	const reach = 3
	var top image.Rectangle
	for _, e := range across {
		switch {
		case abs(e.Max.X-button.Max.X) > reach || e.Dx() < 3*button.Dx():
		case e.Min.Y < button.Min.Y && e.Min.Y >= button.Min.Y-reach:
			top = e
		case e.Max.Y >= button.Max.Y && e.Min.Y <= button.Max.Y+reach && !top.Empty() && abs(e.Min.X-top.Min.X) <= 1:
			return image.Rect(top.Min.X, top.Max.Y, top.Max.X, e.Max.Y)
		}
	}
	return image.Rectangle{}
}

// gapTo is how far one end of an upright edge is from the furthest level one that it touches, or with which
// it forms a rounded corner. A nearer one may be the top of selected text. It is -1 when there is none.
func gapTo(across []image.Rectangle, upright image.Rectangle, end, outward, corner int) int {
	x, most := upright.Min.X, -1
	for _, a := range across {
		gap := (a.Min.Y - end) * outward
		touches := abs(gap) <= 1 && x >= a.Min.X-1 && x <= a.Max.X
		rounds := gap >= 0 && gap <= corner+1 &&
			(a.Min.X > x && a.Min.X <= x+corner+1 || a.Max.X <= x+1 && a.Max.X >= x-corner)
		if touches || rounds {
			most = max(most, abs(gap))
		}
	}
	return most
}

// walled reports whether there is an edge along a line, or just beyond it, or the picture ends there.
func (p *Page) walled(line image.Rectangle, outward image.Point) bool {
	const share = 85
	for range 3 {
		if !line.In(p.Gray.Rect) || p.edgeShare(line) >= share {
			return true
		}
		line = line.Add(outward)
	}
	return false
}

func (p *Page) extremes(r image.Rectangle) (darkest, lightest int) {
	darkest = 255
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			darkest = min(darkest, p.at(x, y))
			lightest = max(lightest, p.at(x, y))
		}
	}
	return darkest, lightest
}

// Bordered reports whether a box has a line above and below it, as a field has. A highlighted row has
// only another colour.
func (p *Page) Bordered(box image.Rectangle) bool {
	line := func(x, inside, outward int) bool {
		in := p.at(x, inside)
		for i := 1; i <= 3+p.Unit/4; i++ {
			rim := p.at(x, inside+i*outward)
			for j := i + 1; j <= i+1+p.Unit/4 && abs(rim-in) >= edgeStep; j++ {
				if beyond := p.at(x, inside+j*outward); abs(rim-beyond) >= edgeStep && (rim > in) == (rim > beyond) {
					return true
				}
			}
		}
		return false
	}
	x := box.Max.X - min(box.Dx()/3, p.Unit)
	return line(x, box.Min.Y+1, -1) && line(x, box.Max.Y-2, 1)
}

// Highlighted reports whether a row's colour is far from that of its table's header.
func (p *Page) Highlighted(row, header image.Rectangle) bool {
	const far = 60
	colour := func(r image.Rectangle) color.RGBA {
		points := p.rim(r.Inset(r.Dy() / 6))
		return p.color.RGBAAt(points[len(points)/2].X, points[len(points)/2].Y)
	}
	return distance(colour(row), colour(header)) >= far
}

func distance(a, b color.RGBA) int {
	return max(abs(int(a.R)-int(b.R)), abs(int(a.G)-int(b.G)), abs(int(a.B)-int(b.B)))
}
