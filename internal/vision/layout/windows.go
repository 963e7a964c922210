package layout

import (
	"image"
	"slices"
)

// Window is a window drawn in the picture, as on a remote desktop.
type Window struct {
	Bounds, TitleBar image.Rectangle
}

// windowFinder finds the rectangles that may float over others, and those of them that are windows.
type windowFinder struct {
	pic      *Picture
	outlines []image.Rectangle
	windows  []Window
}

// find follows each long edge down from both of its ends. What closes is an outline, and an
// outline with a cross in its top right corner is a window.
func (f *windowFinder) find(across []image.Rectangle) {
	all := f.pic.Gray.Rect
	f.addWindow(all)
	for _, top := range across {
		if top.Dx() < f.pic.Units(5) {
			continue
		}
		r, ok := f.outline(top)
		same := func(o image.Rectangle) bool { return f.sameSides(o, r) && r.Min.Y-o.Min.Y <= 3 }
		if !ok || slices.ContainsFunc(f.outlines, same) {
			continue
		}
		lower := func(o image.Rectangle) bool { return f.sameSides(o, r) }
		if !slices.ContainsFunc(f.outlines, lower) && (len(f.windows) == 0 || !lower(f.windows[0].Bounds)) {
			f.addWindow(r)
		}
		f.outlines = append(f.outlines, r)
	}
	slices.SortStableFunc(f.windows, func(a, b Window) int {
		return b.Bounds.Dx()*b.Bounds.Dy() - a.Bounds.Dx()*a.Bounds.Dy()
	})
}

// sameSides reports whether an outline is only the lower part of another.
func (f *windowFinder) sameSides(upper, r image.Rectangle) bool {
	near := f.pic.Units(1)
	return abs(upper.Min.X-r.Min.X) <= near && abs(upper.Max.X-r.Max.X) <= near && r.Min.Y < upper.Max.Y &&
		r.Min.Y >= upper.Min.Y
}

func (f *windowFinder) outline(top image.Rectangle) (image.Rectangle, bool) {
	corner := f.pic.Room(0.9)
	left, leftEnd := f.pic.side(top.Min.X-corner, top.Min.X+1, top.Min.Y+corner)
	right, rightEnd := f.pic.side(top.Max.X-2, top.Max.X+corner, top.Min.Y+corner)
	if min(leftEnd, rightEnd)-top.Min.Y < f.pic.Units(2) {
		return image.Rectangle{}, false
	}
	// One side may be hidden by another window, or run on along a line that lies beneath.
	for _, end := range []int{min(leftEnd, rightEnd), max(leftEnd, rightEnd)} {
		for y := end - 3; y <= end+corner; y++ {
			if end-top.Min.Y >= f.pic.Units(4) &&
				(y >= f.pic.Gray.Rect.Max.Y-1 || f.pic.edgeShare(image.Rect(left+corner, y, right-corner, y+1)) >= 80) {
				return image.Rect(left+1, top.Max.Y, right+1, max(y+1, end)).Intersect(f.pic.Gray.Rect), true
			}
		}
	}
	return image.Rectangle{}, false
}

func (f *windowFinder) addWindow(r image.Rectangle) {
	const lowestBar = 14 // A window manager's title bars do not grow with the application's text.
	if r.Dx() < f.pic.Units(10) {
		return
	}
	bar := image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+f.pic.Units(3.2))
	for y := r.Min.Y + lowestBar; y < r.Min.Y+f.pic.Room(5.5); y++ {
		if f.pic.edgeShare(image.Rect(r.Min.X, y, r.Max.X, y+1)) >= 92 {
			bar.Max.Y = y + 1
			break
		}
	}
	corner := bar
	corner.Min.X = bar.Max.X - bar.Dy()*5/4
	if r.Dy() >= 2*bar.Dy() && f.pic.holdsCross(corner) {
		f.windows = append(f.windows, Window{r, bar})
	}
}
