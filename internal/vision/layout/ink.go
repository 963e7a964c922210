package layout

import (
	"image"
	"slices"

	"github.com/reprise/reprise/internal/vision"
)

// Mark is a line of text, or an icon.
type Mark struct {
	// Bounds is empty when the mark is a caret alone.
	Bounds image.Rectangle
	// Baseline is the row below the letters that have no tail.
	Baseline int
	Icon     bool
	// Caret is set when a text cursor stands in or beside the mark, at CaretAt.
	Caret   bool
	CaretAt image.Rectangle
	// Contrast is the largest difference in any colour between the ink and what lies behind it.
	Contrast int

	paper, ink int // brightness
	tint       int // how much bluer than red the ink is
	parts      []image.Rectangle
	// clip is as far as the paper reaches.
	clip image.Rectangle
}

// Height is that of the mark's capitals.
func (m *Mark) Height() int { return m.Baseline - m.Bounds.Min.Y }

// strength is how much of a pixel is ink, from 0 to 255.
func (p *Page) strength(m *Mark, x, y int) int {
	if m.ink == m.paper || image.Pt(x, y).In(m.CaretAt) || !image.Pt(x, y).In(m.clip) {
		return 0
	}
	return min(max(255*(p.at(x, y)-m.paper)/(m.ink-m.paper), 0), 255)
}

// inked is the strength from which a pixel counts as ink. A focus ring's dots stay below it.
const inked = 105

// measureInk finds the colours, the exact bounds and the baseline of what lies in an area.
func (p *Page) measureInk(area image.Rectangle) Mark {
	area = p.onOnePaper(area)
	paperAt := p.paper(area)
	m := Mark{clip: area.Inset(-1)}
	if paperAt.In(area) {
		m.clip = area
	}
	m.paper = p.at(paperAt.X, paperAt.Y)
	m.ink = p.inkOn(m.paper, area)
	p.findCaret(&m, area)
	behind := p.color.RGBAAt(paperAt.X, paperAt.Y)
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

// onOnePaper cuts off the rows that lie below a highlight. In a tight list the tails of highlighted
// text touch its edge, and the mark then reaches beyond.
func (p *Page) onOnePaper(area image.Rectangle) image.Rectangle {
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

// inkOn gives the brightness that lies furthest from the paper's. On a highlight of middling brightness
// a stray dot can be as far as the text, and then the commoner of the two wins.
func (p *Page) inkOn(paper int, area image.Rectangle) int {
	darkest, lightest := p.extremes(area)
	lead := lightest - paper - (paper - darkest)
	if min(lightest-paper, paper-darkest) >= 2*inkStep {
		lead = 0
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				lead += (p.at(x, y) - paper) / (2 * inkStep)
			}
		}
	}
	if lead > 0 {
		return lightest
	}
	return darkest
}

// paper finds a pixel of the colour behind an area: the middling one around it, or for selected text
// that of the block which it fills.
func (p *Page) paper(area image.Rectangle) image.Point {
	const even = 14
	if area.Dy() >= p.Units(1.3) && area.Dx() > area.Dy()*7/5 {
		in := p.rim(area)
		if a, b := in[len(in)/8], in[len(in)*7/8]; p.at(b.X, b.Y)-p.at(a.X, a.Y) <= even {
			return in[len(in)/2]
		}
	}
	out := p.rim(area.Inset(-1).Intersect(p.Gray.Rect))
	return out[len(out)/2]
}

// rim samples the top and bottom rows of an area, darkest first.
func (p *Page) rim(area image.Rectangle) []image.Point {
	var points []image.Point
	for x := area.Min.X; x < area.Max.X; x += 1 + area.Dx()/32 {
		points = append(points, image.Pt(x, area.Min.Y), image.Pt(x, area.Max.Y-1))
	}
	slices.SortFunc(points, func(a, b image.Point) int { return p.at(a.X, a.Y) - p.at(b.X, b.Y) })
	return points
}

// findCaret looks for a thin bar that is taller than any letter, and starts above them all.
func (p *Page) findCaret(m *Mark, area image.Rectangle) {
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

// Line gives a mark as OCR takes it.
func (p *Page) Line(m *Mark) vision.Line {
	const ripple = 24 // JPEG's, which is taken for paper
	r := m.Bounds.Inset(-1)
	img := image.NewGray(image.Rectangle{Max: r.Size()})
	for i := range img.Pix {
		strength := p.strength(m, r.Min.X+i%img.Stride, r.Min.Y+i/img.Stride)
		img.Pix[i] = uint8(255 - max(strength-ripple, 0)*255/(255-ripple))
	}
	// Text with no capital or tall letter is only as high as an x.
	return vision.Line{Image: img, Baseline: m.Baseline - r.Min.Y, Height: max(m.Height(), p.Units(0.9))}
}

// Faded reports whether text is greyed out. Themes grey to about half of the usual contrast.
func (p *Page) Faded(m *Mark) bool { return 100*m.Contrast < 62*p.Contrast }

// Dots reports whether a mark is the discs that a password field shows.
func (p *Page) Dots(m *Mark) bool {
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
func (p *Page) PointsDown(m *Mark) bool {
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
	return r.Dy() >= 4 && r.Dy() <= max(p.Units(0.75), 8) && r.Dx() <= p.Room(1.8) && 5*r.Dx() >= 7*r.Dy() &&
		10*top.Dx() >= 7*r.Dx() &&
		5*tip.Dx() <= 3*r.Dx() &&
		abs(Middle(tip).X-Middle(r).X) <= 1+r.Dx()/10
}
