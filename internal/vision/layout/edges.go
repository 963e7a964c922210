package layout

import (
	"encoding/binary"
	"image"
)

const (
	// edgeStep is the least change of brightness at a border. A dark theme's fields have 18.
	edgeStep = 11
	// edgeDrift is how much a straight edge's step may vary from pixel to pixel. Text varies far more.
	edgeDrift = 28
	// faintStep is the step up to which any drift is noise. JPEG smears a focus ring's dots into the border.
	faintStep = 80
	// inkStep is the least change of brightness at a letter. It is above the ripple of JPEG.
	inkStep = 40
	// shortestEdge is the straight part of a checkbox's side.
	shortestEdge = 6
)

// edges are a picture's straight edges, one pixel thick.
type edges struct{ across, down []image.Rectangle }

// walls lists the edges that are too long to be part of a letter.
func (all edges) walls(pic *Picture) (across, down []image.Rectangle) {
	for _, e := range all.across {
		if e.Dx() >= pic.Units(1.9) {
			across = append(across, e)
		}
	}
	for _, e := range all.down {
		if e.Dy() >= pic.Units(1.4) {
			down = append(down, e)
		}
	}
	return across, down
}

// stretch is a straight edge that is being followed.
type stretch struct{ from, to, step int }

// extend adds a pixel's step to the stretch. When that begins a new one, it returns the old.
func (s *stretch) extend(at, step int) (ended stretch) {
	if s.to != at || abs(step-s.step) > edgeDrift && max(abs(step), abs(s.step)) > faintStep || step*s.step < 0 {
		ended = *s
		s.from = at
	}
	s.to = at + 1
	s.step = step
	return ended
}

// findEdges collects the straight edges, and returns a mask of all sharp ones. An edge lies on the
// pixel before the change.
func findEdges(g *image.Gray) (found edges, ink *image.Gray) {
	w, h := g.Rect.Dx(), g.Rect.Dy()
	ink = image.NewGray(g.Rect)
	across := func(s stretch, y int) {
		if s.to-s.from >= shortestEdge {
			found.across = append(found.across, image.Rect(s.from, y, s.to, y+1))
		}
	}
	down := func(s stretch, x int) {
		if s.to-s.from >= shortestEdge {
			found.down = append(found.down, image.Rect(x, s.from, x+1, s.to))
		}
	}
	columns := make([]stretch, w)
	word := binary.LittleEndian.Uint64
	for y := range h - 1 {
		row, below := g.Pix[y*w:][:w], g.Pix[(y+1)*w:][:w]
		var along stretch
		for x := 0; x < w-1; x++ {
			if x&7 == 0 && x+9 <= w && word(row[x:]) == word(row[x+1:]) && word(row[x:]) == word(below[x:]) {
				x += 7
				continue
			}
			dx := int(row[x+1]) - int(row[x])
			dy := int(below[x]) - int(row[x])
			if abs(dy) >= edgeStep {
				across(along.extend(x, dy), y)
			}
			if abs(dx) >= edgeStep {
				down(columns[x].extend(y, dx), x)
			}
			if max(abs(dx), abs(dy)) >= inkStep {
				ink.Pix[y*w+x] = 1
			}
		}
		across(along, y)
	}
	for x, s := range columns {
		down(s, x)
	}
	return found, ink
}

func fill(mask *image.Gray, r image.Rectangle, value byte) {
	r = r.Intersect(mask.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := mask.Pix[y*mask.Stride:][r.Min.X:r.Max.X]
		for x := range row {
			row[x] = value
		}
	}
}
