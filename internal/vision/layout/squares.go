package layout

import (
	"image"
	"slices"
)

// findSquares tries each short edge as the top of a small square with rounded corners.
func (p *Page) findSquares() {
	const share, smallest = 95, 12
	pairs := cornerPairs(p.Room(0.4))
	for _, top := range p.across {
		for _, corners := range pairs {
			corner := max(corners[0], corners[1])
			side := corners[0] + top.Dx() + corners[1]
			if side < smallest || side > p.Room(2.3) || 2*top.Dx() < side {
				continue
			}
			r := image.Rect(0, 0, side, side).Add(image.Pt(top.Min.X-corners[0], top.Min.Y+1))
			mid := r.Inset(max(corner, side/5))
			if p.edgeShare(image.Rect(r.Min.X-1, mid.Min.Y, r.Min.X, mid.Max.Y)) >= share &&
				p.edgeShare(image.Rect(r.Max.X-1, mid.Min.Y, r.Max.X, mid.Max.Y)) >= share &&
				p.edgeShare(image.Rect(mid.Min.X, r.Max.Y-1, mid.Max.X, r.Max.Y)) >= share &&
				p.evenRim(r, mid) && !slices.ContainsFunc(p.Squares, r.Overlaps) {
				p.Squares = append(p.Squares, r)
			}
		}
	}
}

// cornerPairs lists what the left and the right corner may take from a top, the even ones first.
// Noise can take a pixel more from one end.
func cornerPairs(most int) [][2]int {
	var even, uneven [][2]int
	for n := range most + 1 {
		even = append(even, [2]int{n, n})
		if n > 0 {
			uneven = append(uneven, [2]int{n, n - 1}, [2]int{n - 1, n})
		}
	}
	return append(even, uneven...)
}

// evenRim reports whether each side of a square is of one brightness, and its left like its right.
// A letter's sides are not. JPEG's ripple around a tick puts a few pixels further off.
func (p *Page) evenRim(r, mid image.Rectangle) bool {
	const tolerance, ripple = 22, 44
	centre := Middle(mid)
	strays := 0
	for i := range mid.Dx() {
		x, y := mid.Min.X+i, mid.Min.Y+i
		off := max(abs(p.at(x, r.Min.Y)-p.at(centre.X, r.Min.Y)), abs(p.at(x, r.Max.Y-1)-p.at(centre.X, r.Max.Y-1)),
			abs(p.at(r.Min.X, y)-p.at(r.Min.X, centre.Y)), abs(p.at(r.Min.X, y)-p.at(r.Max.X-1, y)))
		if off > tolerance {
			strays++
		}
		if off > ripple || 3*strays > mid.Dx() {
			return false
		}
	}
	return true
}

// Ticked reports whether a square holds a mark.
func (p *Page) Ticked(square image.Rectangle) bool {
	const least = 70
	darkest, lightest := p.extremes(square.Inset(square.Dx() / 4))
	return lightest-darkest >= least
}
