package layout

import (
	"image"
	"slices"
)

// findMarks takes the walls out of the ink, and joins what is left into lines of text and icons.
func (p *Page) findMarks(ink *image.Gray) {
	across, down := p.walls()
	down = slices.DeleteFunc(down, func(e image.Rectangle) bool {
		return e.Dy() < p.Units(2) && min(gapTo(across, e, e.Min.Y, -1, 0), gapTo(across, e, e.Max.Y-1, 1, 0)) < 0
	})
	for _, e := range slices.Concat(across, down) {
		fill(ink, e, 0)
	}
	for _, b := range p.Boxes {
		p.eraseRim(ink, b)
		down = append(
			down,
			image.Rect(b.Min.X-1, b.Min.Y, b.Min.X, b.Max.Y),
			image.Rect(b.Max.X, b.Min.Y, b.Max.X+1, b.Max.Y),
		)
	}
	for _, s := range p.Squares {
		fill(ink, s.Inset(-1-s.Dx()/8), 0)
		if inside := p.measureInk(s.Inset(s.Dx() / 5)); p.PointsDown(&inside) {
			s = inside.Bounds // It is the button of a list of choices, and its arrow says so.
		}
		p.addMark([]image.Rectangle{s}, true)
	}
	var parts []image.Rectangle
	for _, b := range blobs(ink, 1) {
		parts = append(parts, p.solid(ink, b, inkStep)...)
	}
	for _, line := range p.join(slices.DeleteFunc(parts, p.onRim), down) {
		p.addLine(line)
	}
}

// eraseRim removes a box's short sides and its corners, which are not straight enough to be walls.
func (p *Page) eraseRim(ink *image.Gray, box image.Rectangle) {
	out := box.Inset(-4)
	in := box.Inset(1)
	corner := p.Room(cornerUnits)/2 + 3
	for _, x := range [][2]int{{out.Min.X, in.Min.X}, {in.Max.X - 1, out.Max.X - 1}} {
		fill(ink, image.Rect(x[0]+1, box.Min.Y, x[1], box.Max.Y), 0)
		for _, y := range [][2]int{{out.Min.Y, in.Min.Y + corner - 2}, {in.Max.Y - corner + 2, out.Max.Y}} {
			if x[0] == out.Min.X {
				fill(ink, image.Rect(x[0], y[0], x[1]+corner, y[1]), 0)
			} else {
				fill(ink, image.Rect(x[0]-corner, y[0], x[1], y[1]), 0)
			}
		}
	}
}

// onRim reports whether a part lies along the inside of a box's border, as a focus ring's dashes do.
func (p *Page) onRim(part image.Rectangle) bool {
	return slices.ContainsFunc(p.Boxes, func(box image.Rectangle) bool {
		return part.Overlaps(box) && !part.Overlaps(box.Inset(p.Room(0.4))) && min(part.Dx(), part.Dy()) <= p.Room(0.4)
	})
}

// solid returns a blob that may be a word or an icon. One that is hollow or huge, such as a dotted
// focus ring, is looked at again for the sharper text that may touch it.
func (p *Page) solid(ink *image.Gray, b blob, step int) []image.Rectangle {
	const faint, sharper = 80, 100
	r := b.bounds
	sparse := r.Dy() > p.Units(1.2) && 10*b.pixels < 3*r.Dx()*r.Dy()
	hollow := sparse && r.Dx() > p.Units(2.8)
	switch {
	case (min(r.Dx(), r.Dy()) <= 2+p.Room(0.15) || sparse) && p.sharpest(ink, r) < faint:
		return nil
	case r.Dy() <= 3 && r.Dx() > p.Units(1.5), r.Dx() <= 3 && r.Dy() > p.Units(2.1):
		return nil
	case !hollow && r.Dy() <= p.Units(5):
		// An edge lies on the pixel before the change, and so before the ink.
		r.Min = image.Pt(min(r.Min.X+1, r.Max.X-1), min(r.Min.Y+1, r.Max.Y-1))
		return []image.Rectangle{r}
	case step == sharper || r.Dy() > p.Units(5):
		return nil
	}
	mask := image.NewGray(r)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if p.sharpest(ink, image.Rect(x, y, x+1, y+1)) >= sharper {
				mask.Pix[mask.PixOffset(x, y)] = 1
			}
		}
	}
	var parts []image.Rectangle
	for _, inner := range blobs(mask, 1) {
		parts = append(parts, p.solid(ink, inner, sharper)...)
	}
	return parts
}

// sharpest is the largest step in brightness at the ink in an area.
func (p *Page) sharpest(ink *image.Gray, r image.Rectangle) (step int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if v := p.at(x, y); ink.GrayAt(x, y).Y == 1 {
				step = max(step, abs(p.at(x+1, y)-v), abs(p.at(x, y+1)-v))
			}
		}
	}
	return step
}
