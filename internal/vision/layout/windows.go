package layout

import (
	"image"
	"slices"
)

// Window is a window drawn in the picture, as on a remote desktop.
type Window struct {
	Bounds, TitleBar image.Rectangle
}

// findWindows follows each long edge down from both of its ends. What closes is an outline, and an
// outline with a cross in its top right corner is a window.
func (p *Page) findWindows() {
	all := p.Gray.Rect
	p.addWindow(all)
	for _, top := range p.across {
		if top.Dx() < p.Units(5) {
			continue
		}
		r, ok := p.outline(top)
		if !ok ||
			slices.ContainsFunc(
				p.Outlines,
				func(o image.Rectangle) bool { return p.sameSides(o, r) && r.Min.Y-o.Min.Y <= 3 },
			) {
			continue
		}
		lower := func(o image.Rectangle) bool { return p.sameSides(o, r) }
		if !slices.ContainsFunc(p.Outlines, lower) && (len(p.Windows) == 0 || !lower(p.Windows[0].Bounds)) {
			p.addWindow(r)
		}
		p.Outlines = append(p.Outlines, r)
	}
	slices.SortStableFunc(
		p.Windows,
		func(a, b Window) int { return b.Bounds.Dx()*b.Bounds.Dy() - a.Bounds.Dx()*a.Bounds.Dy() },
	)
}

// sameSides reports whether an outline is only the lower part of another.
func (p *Page) sameSides(upper, r image.Rectangle) bool {
	near := p.Units(1)
	return abs(upper.Min.X-r.Min.X) <= near && abs(upper.Max.X-r.Max.X) <= near && r.Min.Y < upper.Max.Y &&
		r.Min.Y >= upper.Min.Y
}

func (p *Page) outline(top image.Rectangle) (image.Rectangle, bool) {
	corner := p.Room(0.9)
	left, leftEnd := p.side(top.Min.X-corner, top.Min.X+1, top.Min.Y+corner)
	right, rightEnd := p.side(top.Max.X-2, top.Max.X+corner, top.Min.Y+corner)
	if min(leftEnd, rightEnd)-top.Min.Y < p.Units(2) {
		return image.Rectangle{}, false
	}
	// One side may be hidden by another window, or run on along a line that lies beneath.
	for _, end := range []int{min(leftEnd, rightEnd), max(leftEnd, rightEnd)} {
		for y := end - 3; y <= end+corner; y++ {
			if end-top.Min.Y >= p.Units(4) &&
				(y >= p.Gray.Rect.Max.Y-1 || p.edgeShare(image.Rect(left+corner, y, right-corner, y+1)) >= 80) {
				return image.Rect(left+1, top.Max.Y, right+1, max(y+1, end)).Intersect(p.Gray.Rect), true
			}
		}
	}
	return image.Rectangle{}, false
}

// side finds the column, among several, whose edge runs furthest down from a row.
func (p *Page) side(fromX, toX, top int) (column, end int) {
	const gap = 3
	all := p.Gray.Rect
	for x := max(fromX, 0); x <= min(toX, all.Max.X-2); x++ {
		last := top
		for y := top; y < all.Max.Y && (y == top || last > top && y <= last+gap); y++ {
			if v := p.at(x, y); abs(p.at(x+1, y)-v) >= edgeStep || abs(p.at(x+2, y)-v) >= edgeStep {
				last = y + 1
			}
		}
		if last > end {
			column, end = x, last
		}
	}
	return column, end
}

func (p *Page) addWindow(r image.Rectangle) {
	const lowestBar = 14 // A window manager's title bars do not grow with the application's text.
	if r.Dx() < p.Units(10) {
		return
	}
	bar := image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+p.Units(3.2))
	for y := r.Min.Y + lowestBar; y < r.Min.Y+p.Room(5.5); y++ {
		if p.edgeShare(image.Rect(r.Min.X, y, r.Max.X, y+1)) >= 92 {
			bar.Max.Y = y + 1
			break
		}
	}
	corner := bar
	corner.Min.X = bar.Max.X - bar.Dy()*5/4
	if r.Dy() >= 2*bar.Dy() && p.holdsCross(corner) {
		p.Windows = append(p.Windows, Window{r, bar})
	}
}

// holdsCross looks for a spot where both diagonals differ from what lies between their arms.
func (p *Page) holdsCross(area image.Rectangle) bool {
	const least, apart = 30, 35
	for size := 5; size <= min(area.Dy()*2/3, 24); size += 1 + size/10 {
		for y := area.Min.Y + area.Dy()/8; y+size < area.Max.Y; y++ {
			for x := area.Min.X; x+size < area.Max.X; x++ {
				end := size - 1
				half := size / 2
				quarter := size / 4
				arms := [...]int{
					p.at(x, y),
					p.at(x+end, y),
					p.at(x, y+end),
					p.at(x+end, y+end),
					p.at(x+half, y+half),
					p.at(
						x+quarter,
						y+quarter,
					),
					p.at(x+end-quarter, y+quarter),
					p.at(x+quarter, y+end-quarter),
					p.at(x+end-quarter, y+end-quarter),
				}
				if abs(arms[0]-p.at(x+half, y)) < least {
					continue
				}
				gaps := [...]int{p.at(x+half, y), p.at(x+half, y+end), p.at(x, y+half), p.at(x+end, y+half)}
				slices.Sort(arms[:])
				if arms[4]-slices.Max(gaps[:]) >= apart && arms[0] > slices.Max(gaps[:]) ||
					slices.Min(gaps[:])-arms[4] >= apart && arms[8] < slices.Min(gaps[:]) {
					if p.symmetric(image.Rect(x, y, x+size, y+size), abs(arms[4]-gaps[0])/3) {
						return true
					}
				}
			}
		}
	}
	return false
}

// symmetric reports whether a square looks the same when turned on its side, as a star or a letter does not.
func (p *Page) symmetric(r image.Rectangle, tolerance int) bool {
	total := 0
	for y := range r.Dy() {
		for x := range r.Dx() {
			total += abs(p.at(r.Min.X+x, r.Min.Y+y) - p.at(r.Max.X-1-y, r.Min.Y+x))
		}
	}
	return total <= tolerance*r.Dx()*r.Dy()
}
