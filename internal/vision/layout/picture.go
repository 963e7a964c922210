package layout

import (
	"image"
	"image/color"
	"slices"

	"github.com/reprise/reprise/internal/vision"
)

// Picture is a screenshot, with the measurements that need no knowledge of its structure.
type Picture struct {
	Gray *image.Gray
	// Unit is the height of a capital letter in the usual text.
	Unit int

	color *image.RGBA
}

// inked is the strength from which a pixel counts as ink. A focus ring's dots stay below it.
const inked = 105

// Units gives a length in pixels.
func (p *Picture) Units(n float64) int { return int(n*float64(p.Unit) + 0.5) }

// Room gives the most that something may measure. Borders and padding do not shrink with the font.
func (p *Picture) Room(n float64) int { return int(n*float64(max(p.Unit, UsualUnit)) + 0.5) }

// at is the brightness of a pixel, or of the nearest one in the picture.
func (p *Picture) at(x, y int) int {
	g := p.Gray
	return int(g.Pix[min(max(y, 0), g.Rect.Max.Y-1)*g.Stride+min(max(x, 0), g.Rect.Max.X-1)])
}

func (p *Picture) extremes(r image.Rectangle) (darkest, lightest int) {
	darkest = 255
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			darkest = min(darkest, p.at(x, y))
			lightest = max(lightest, p.at(x, y))
		}
	}
	return darkest, lightest
}

// rim samples the top and bottom rows of an area, darkest first.
func (p *Picture) rim(area image.Rectangle) []image.Point {
	var points []image.Point
	for x := area.Min.X; x < area.Max.X; x += 1 + area.Dx()/32 {
		points = append(points, image.Pt(x, area.Min.Y), image.Pt(x, area.Max.Y-1))
	}
	slices.SortFunc(points, func(a, b image.Point) int { return p.at(a.X, a.Y) - p.at(b.X, b.Y) })
	return points
}

// edgeShare is the percentage of a line of pixels along which the brightness changes, across the line.
func (p *Picture) edgeShare(line image.Rectangle) int {
	step := image.Pt(0, 1)
	along := image.Pt(1, 0)
	n := line.Dx()
	if line.Dy() > n {
		step, along = along, step
		n = line.Dy()
	}
	count := 0
	for i, at := 0, line.Min; i < n; i, at = i+1, at.Add(along) {
		if abs(p.at(at.X+step.X, at.Y+step.Y)-p.at(at.X, at.Y)) >= edgeStep {
			count++
		}
	}
	return 100 * count / max(n, 1)
}

// side finds the column, among several, whose edge runs furthest down from a row.
func (p *Picture) side(fromX, toX, top int) (column, end int) {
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

// walled reports whether there is an edge along a line, or just beyond it, or the picture ends there.
func (p *Picture) walled(line image.Rectangle, outward image.Point) bool {
	const share = 85
	for range 3 {
		if !line.In(p.Gray.Rect) || p.edgeShare(line) >= share {
			return true
		}
		line = line.Add(outward)
	}
	return false
}

// enclosed reports whether an area is walled on all four sides, apart from its corners.
func (p *Picture) enclosed(r image.Rectangle) bool {
	inner := r.Inset(min(p.Room(cornerUnits), r.Dx()/4, r.Dy()/4))
	return p.walled(image.Rect(inner.Min.X, r.Min.Y-1, inner.Max.X, r.Min.Y), image.Pt(0, -1)) &&
		p.walled(image.Rect(inner.Min.X, r.Max.Y, inner.Max.X, r.Max.Y+1), image.Pt(0, 1)) &&
		p.walled(image.Rect(r.Min.X-1, inner.Min.Y, r.Min.X, inner.Max.Y), image.Pt(-1, 0)) &&
		p.walled(image.Rect(r.Max.X, inner.Min.Y, r.Max.X+1, inner.Max.Y), image.Pt(1, 0))
}

// closesSquare reports whether a square has a left side, a right side and a bottom, as far as mid reaches.
func (p *Picture) closesSquare(r, mid image.Rectangle) bool {
	const share = 95
	return p.edgeShare(image.Rect(r.Min.X-1, mid.Min.Y, r.Min.X, mid.Max.Y)) >= share &&
		p.edgeShare(image.Rect(r.Max.X-1, mid.Min.Y, r.Max.X, mid.Max.Y)) >= share &&
		p.edgeShare(image.Rect(mid.Min.X, r.Max.Y-1, mid.Max.X, r.Max.Y)) >= share
}

// evenRim reports whether each side of a square is of one brightness, and its left like its right.
// A letter's sides are not. JPEG's ripple around a tick puts a few pixels further off.
func (p *Picture) evenRim(r, mid image.Rectangle) bool {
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

// Bordered reports whether a box has a line above and below it, as a field has. A highlighted row has
// only another colour.
func (p *Picture) Bordered(box image.Rectangle) bool {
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
func (p *Picture) Highlighted(row, header image.Rectangle) bool {
	const far = 60
	colour := func(r image.Rectangle) color.RGBA {
		points := p.rim(r.Inset(r.Dy() / 6))
		return p.color.RGBAAt(points[len(points)/2].X, points[len(points)/2].Y)
	}
	return distance(colour(row), colour(header)) >= far
}

// Ticked reports whether a square holds a mark.
func (p *Picture) Ticked(square image.Rectangle) bool {
	const least = 70
	darkest, lightest := p.extremes(square.Inset(square.Dx() / 4))
	return lightest-darkest >= least
}

// holdsCross looks for a window's close button in an area.
func (p *Picture) holdsCross(area image.Rectangle) bool {
	const smallest, largest = 5, 24
	for size := smallest; size <= min(area.Dy()*2/3, largest); size += 1 + size/10 {
		for y := area.Min.Y + area.Dy()/8; y+size < area.Max.Y; y++ {
			for x := area.Min.X; x+size < area.Max.X; x++ {
				if p.crossAt(x, y, size) {
					return true
				}
			}
		}
	}
	return false
}

// crossAt reports whether both diagonals of a square differ from what lies between their arms.
func (p *Picture) crossAt(x, y, size int) bool {
	const least, apart = 30, 35 // in brightness: of the first arm, and of the middling one
	end := size - 1
	half := size / 2
	quarter := size / 4
	if abs(p.at(x, y)-p.at(x+half, y)) < least {
		return false
	}
	arms := [...]int{
		p.at(x, y), p.at(x+end, y), p.at(x, y+end), p.at(x+end, y+end),
		p.at(x+half, y+half),
		p.at(x+quarter, y+quarter), p.at(x+end-quarter, y+quarter),
		p.at(x+quarter, y+end-quarter), p.at(x+end-quarter, y+end-quarter),
	}
	gaps := [...]int{p.at(x+half, y), p.at(x+half, y+end), p.at(x, y+half), p.at(x+end, y+half)}
	slices.Sort(arms[:])
	darkest := arms[0]
	middling := arms[len(arms)/2]
	lightest := arms[len(arms)-1]
	lightOnDark := middling-slices.Max(gaps[:]) >= apart && darkest > slices.Max(gaps[:])
	darkOnLight := slices.Min(gaps[:])-middling >= apart && lightest < slices.Min(gaps[:])
	return (lightOnDark || darkOnLight) && p.symmetric(image.Rect(x, y, x+size, y+size), abs(middling-gaps[0])/3)
}

// symmetric reports whether a square looks the same when turned on its side, as a star or a letter does not.
func (p *Picture) symmetric(r image.Rectangle, tolerance int) bool {
	total := 0
	for y := range r.Dy() {
		for x := range r.Dx() {
			total += abs(p.at(r.Min.X+x, r.Min.Y+y) - p.at(r.Max.X-1-y, r.Min.Y+x))
		}
	}
	return total <= tolerance*r.Dx()*r.Dy()
}

// sharpest is the largest step in brightness at the ink in an area.
func (p *Picture) sharpest(ink *image.Gray, r image.Rectangle) (step int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if ink.GrayAt(x, y).Y == 1 {
				v := p.at(x, y)
				step = max(step, abs(p.at(x+1, y)-v), abs(p.at(x, y+1)-v))
			}
		}
	}
	return step
}

// markOf measures the mark that some blobs of ink make. It reports false for a mere speck.
func (p *Picture) markOf(parts []image.Rectangle, icon bool) (Mark, bool) {
	m := p.measureInk(union(parts))
	size := m.Bounds.Size()
	speck := min(size.X, size.Y) < p.Units(0.35) || max(size.X, size.Y) < p.Units(0.6)
	narrow := size.X <= size.Y*7/5
	tall := size.Y >= p.Units(1.6) || size.Y >= p.Units(1.15) && len(parts) <= 2
	m.parts = parts
	m.Icon = icon || speck || narrow && tall
	return m, !speck || m.Caret
}

// measureInk finds the colours, the exact bounds and the baseline of what lies in an area.
func (p *Picture) measureInk(area image.Rectangle) Mark {
	area = p.trimToBackground(area)
	backgroundAt := p.background(area)
	m := Mark{clip: area.Inset(-1)}
	if backgroundAt.In(area) {
		m.clip = area
	}
	m.background = p.at(backgroundAt.X, backgroundAt.Y)
	m.ink = p.inkBrightness(m.background, area)
	p.findCaret(&m, area)
	behind := p.color.RGBAAt(backgroundAt.X, backgroundAt.Y)
	rows := make([]int, area.Dy())
	total := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if p.strength(&m, x, y) < inked {
				continue
			}
			c := p.color.RGBAAt(x, y)
			m.Bounds = m.Bounds.Union(image.Rect(x, y, x+1, y+1))
			m.Contrast = max(m.Contrast, distance(c, behind))
			m.tint += int(c.B) - int(c.R)
			rows[y-area.Min.Y]++
			total++
		}
	}
	m.tint /= max(total, 1)
	for y, count := range rows {
		if count > 0 && 100*count >= 42*slices.Max(rows) {
			m.Baseline = area.Min.Y + y + 1
		}
	}
	if m.Bounds.Max.Y-m.Baseline > m.Bounds.Dy()*2/5 { // No tail is that long: this is a T or a 7.
		m.Baseline = m.Bounds.Max.Y
	}
	return m
}

// trimToBackground cuts off the rows that lie below a highlight. In a tight list the tails of highlighted
// text touch its edge, and the mark then reaches beyond.
func (p *Picture) trimToBackground(area image.Rectangle) image.Rectangle {
	if area.Dx() < 2*area.Dy() {
		return area
	}
	shade := func(y int) int {
		row := p.rim(image.Rect(area.Min.X, y, area.Max.X, y+1))
		return p.at(row[len(row)/2].X, y)
	}
	above := shade(area.Min.Y - 1)
	own := area
	for own.Dy() > p.Unit && abs(shade(own.Max.Y-1)-above) >= 2*inkStep {
		own.Max.Y--
	}
	if own.Dy() <= p.Units(1.15) || abs(shade(area.Max.Y)-above) < 2*inkStep {
		return area
	}
	return own
}

// background finds a pixel of the colour behind an area: the middling one around it, or for selected text
// that of the block which it fills.
func (p *Picture) background(area image.Rectangle) image.Point {
	const even = 14
	if area.Dy() >= p.Units(1.3) && area.Dx() > area.Dy()*7/5 {
		in := p.rim(area)
		a := in[len(in)/8]
		b := in[len(in)*7/8]
		if p.at(b.X, b.Y)-p.at(a.X, a.Y) <= even {
			return in[len(in)/2]
		}
	}
	out := p.rim(area.Inset(-1).Intersect(p.Gray.Rect))
	return out[len(out)/2]
}

// inkBrightness gives the brightness that lies furthest from the background's. On a highlight of middling brightness
// a stray dot can be as far as the text, and then the commoner of the two wins.
func (p *Picture) inkBrightness(background int, area image.Rectangle) int {
	darkest, lightest := p.extremes(area)
	lead := lightest - background - (background - darkest)
	if min(lightest-background, background-darkest) >= 2*inkStep {
		lead = 0
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				lead += (p.at(x, y) - background) / (2 * inkStep)
			}
		}
	}
	if lead > 0 {
		return lightest
	}
	return darkest
}

// findCaret looks for a thin bar that is taller than any letter, and starts above them all.
func (p *Picture) findCaret(m *Mark, area image.Rectangle) {
	if area.Dy() < p.Units(1.35) {
		return
	}
	var bar image.Rectangle
	topInk := 0
	for x := area.Min.X; x < area.Max.X; x++ {
		y := area.Min.Y
		for y < area.Max.Y && p.strength(m, x, y) >= inked {
			y++
		}
		if y > area.Min.Y {
			topInk++
		}
		if y >= area.Max.Y-1 {
			bar = bar.Union(image.Rect(x, area.Min.Y, x+1, area.Max.Y))
		}
	}
	if !bar.Empty() && bar.Dx() <= max(p.Units(0.15), 2) && topInk == bar.Dx() {
		m.Caret = true
		m.CaretAt = bar
	}
}

// strength is how much of a pixel is ink, from 0 to 255.
func (p *Picture) strength(m *Mark, x, y int) int {
	if m.ink == m.background || image.Pt(x, y).In(m.CaretAt) || !image.Pt(x, y).In(m.clip) {
		return 0
	}
	return min(max(255*(p.at(x, y)-m.background)/(m.ink-m.background), 0), 255)
}

// Line gives a mark as OCR takes it.
func (p *Picture) Line(m *Mark) vision.Line {
	const ripple = 24 // JPEG's, which is taken for background
	r := m.Bounds.Inset(-1)
	img := image.NewGray(image.Rectangle{Max: r.Size()})
	for i := range img.Pix {
		strength := p.strength(m, r.Min.X+i%img.Stride, r.Min.Y+i/img.Stride)
		img.Pix[i] = uint8(255 - max(strength-ripple, 0)*255/(255-ripple))
	}
	// Text with no capital or tall letter is only as high as an x.
	return vision.Line{Image: img, Baseline: m.Baseline - r.Min.Y, Height: max(m.Height(), p.Units(0.9))}
}

// Dots reports whether a mark is the discs that a password field shows.
func (p *Picture) Dots(m *Mark) bool {
	r, count := m.Bounds, 0
	if r.Empty() || r.Dy() > p.Units(1.15) {
		return false
	}
	for x := r.Min.X; x < r.Max.X; x++ {
		runs, was := 0, false
		for y := r.Min.Y; y < r.Max.Y; y++ {
			is := p.strength(m, x, y) >= inked
			if is {
				count++
			}
			if is && !was {
				runs++
			}
			was = is
		}
		// Each column of a disc is one run through its middle.
		if runs > 1 || runs == 1 && p.strength(m, x, Middle(r).Y) < inked && p.strength(m, x, Middle(r).Y-1) < inked {
			return false
		}
	}
	return r.Dx() >= r.Dy()-1 && 100*count >= 35*r.Dx()*r.Dy()
}

// PointsDown reports whether a mark is the arrow of a list of choices.
func (p *Picture) PointsDown(m *Mark) bool {
	r := m.Bounds
	span := func(y int) (row image.Rectangle) {
		for x := r.Min.X; x < r.Max.X; x++ {
			if p.strength(m, x, y) >= inked {
				row = row.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		return row
	}
	top := span(r.Min.Y).Union(span(r.Min.Y + 1))
	tip := span(r.Max.Y - 1 - r.Dy()/5)
	smallAndFlat := r.Dy() >= 4 && r.Dy() <= max(p.Units(0.75), 8) && r.Dx() <= p.Room(1.8) && 5*r.Dx() >= 7*r.Dy()
	narrows := 10*top.Dx() >= 7*r.Dx() && 5*tip.Dx() <= 3*r.Dx()
	centred := abs(Middle(tip).X-Middle(r).X) <= 1+r.Dx()/10
	return smallAndFlat && narrows && centred
}

// Middle is the centre of a rectangle.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func union(parts []image.Rectangle) (all image.Rectangle) {
	for _, r := range parts {
		all = all.Union(r)
	}
	return all
}

func distance(a, b color.RGBA) int {
	return max(abs(int(a.R)-int(b.R)), abs(int(a.G)-int(b.G)), abs(int(a.B)-int(b.B)))
}

func abs(n int) int { return max(n, -n) }
