package backends

// Point is a position in screen units, the units in which the platform takes input: points on macOS,
// CSS pixels in a browser, device pixels elsewhere. It may be negative. Positions in a picture are
// image.Point values instead, and only a Frame converts between the two.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Rect is an area in screen units.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// Empty reports whether the rectangle has no area.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Area is the rectangle's size.
func (r Rect) Area() int { return max(r.W, 0) * max(r.H, 0) }

// Center is the middle of the rectangle.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Contains reports whether p lies inside the rectangle.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.X < r.X+r.W && p.Y >= r.Y && p.Y < r.Y+r.H
}

// Intersect is the area that both rectangles cover, or the zero Rect.
func (r Rect) Intersect(o Rect) Rect {
	x := max(r.X, o.X)
	y := max(r.Y, o.Y)
	both := Rect{x, y, min(r.X+r.W, o.X+o.W) - x, min(r.Y+r.H, o.Y+o.H) - y}
	if both.Empty() {
		return Rect{}
	}
	return both
}

// Union is the smallest rectangle around both. An empty rectangle adds nothing.
func (r Rect) Union(o Rect) Rect {
	if r.Empty() {
		return o
	}
	if o.Empty() {
		return r
	}
	x := min(r.X, o.X)
	y := min(r.Y, o.Y)
	return Rect{x, y, max(r.X+r.W, o.X+o.W) - x, max(r.Y+r.H, o.Y+o.H) - y}
}

// Overlap is the share of two rectangles' joint area that both cover, from 0 to 1.
func (r Rect) Overlap(o Rect) float64 {
	both := r.Intersect(o).Area()
	return float64(both) / float64(max(r.Area()+o.Area()-both, 1))
}
