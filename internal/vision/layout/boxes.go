package layout

import (
	"image"
	"slices"
)

// cornerUnits is the most that a rounded corner takes from each of its sides.
const cornerUnits = 0.6

// findBoxes keeps the spaces between the long edges that are walled on all four sides.
func findBoxes(pic *Picture, straight edges, squares []image.Rectangle) (boxes []image.Rectangle) {
	across, down := straight.walls(pic)
	for _, b := range blobs(drawWalls(pic, across, down), 0) {
		r := b.bounds
		// The lengthened edges of two boxes can close the gap between them, so the sides must be real.
		if min(r.Dx(), r.Dy()) >= pic.Units(1.7) && pic.enclosed(r) {
			r.Max = r.Max.Add(image.Pt(1, 1))
			boxes = append(boxes, r.Intersect(pic.Gray.Rect))
		}
	}
	for _, square := range squares {
		box := boxEndingIn(square, across)
		same := func(b image.Rectangle) bool { return b.Overlaps(box) && b.Dy() <= 2*box.Dy() }
		if !box.Empty() && !slices.ContainsFunc(boxes, same) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// drawWalls gives a mask of the long edges, each lengthened to close a rounded corner.
func drawWalls(pic *Picture, across, down []image.Rectangle) *image.Gray {
	mask := image.NewGray(pic.Gray.Rect)
	corner := pic.Room(cornerUnits)
	for _, e := range across {
		fill(mask, image.Rect(e.Min.X-corner, e.Min.Y, e.Max.X+corner, e.Max.Y), 1)
	}
	for _, e := range down {
		top := gapTo(across, e, e.Min.Y, -1, corner)
		bottom := gapTo(across, e, e.Max.Y-1, 1, corner)
		if e.Dy() >= pic.Units(2.4) {
			top, bottom = corner, corner
		}
		if top >= 0 && bottom >= 0 { // Any other short edge is a caret or a tall letter.
			fill(mask, image.Rect(e.Min.X, e.Min.Y-top, e.Max.X, e.Max.Y+bottom), 1)
		}
	}
	return mask
}

// boxEndingIn finds a box by the square button at its right end. On Windows the highlight of a focused
// list of choices fills the rest, and leaves no space to find.
func boxEndingIn(button image.Rectangle, across []image.Rectangle) image.Rectangle {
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

// findSquares tries each short edge as the top of a small square with rounded corners.
func findSquares(pic *Picture, across []image.Rectangle) (squares []image.Rectangle) {
	const smallest = 12
	pairs := cornerPairs(pic.Room(0.4))
	for _, top := range across {
		for _, corners := range pairs {
			corner := max(corners[0], corners[1])
			side := corners[0] + top.Dx() + corners[1]
			if side < smallest || side > pic.Room(2.3) || 2*top.Dx() < side {
				continue
			}
			r := image.Rect(0, 0, side, side).Add(image.Pt(top.Min.X-corners[0], top.Min.Y+1))
			mid := r.Inset(max(corner, side/5))
			if pic.closesSquare(r, mid) && pic.evenRim(r, mid) && !slices.ContainsFunc(squares, r.Overlaps) {
				squares = append(squares, r)
			}
		}
	}
	return squares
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
