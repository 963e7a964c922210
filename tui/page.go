package tui

import (
	"image"
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// page is a column of text and pictures, which may be longer than the screen.
type page struct {
	canvas
	width, height int // of the part that shows at once
	lines         []string
	placements    []placement
}

// labelWidth is the margin in which a section's name stands.
const labelWidth = 9

func (p *page) fits(c canvas, width, height int) bool {
	return p.canvas == c && p.width == width && p.height == height
}

func (p *page) add(lines ...string) { p.lines = append(p.lines, lines...) }

// gap parts two sections, where there is room to.
func (p *page) gap() {
	if p.height >= 30 {
		p.add("")
	}
}

func (p *page) section(name string, lines []string) {
	p.add(beside([]string{accent.Render(name)}, labelWidth, "", lines)...)
}

func (p *page) paragraph(name string, style lipgloss.Style, text string) {
	p.section(name, wrap(style, text, p.width-labelWidth))
}

// picture gives the lines of a shot that is about to be added at a column. Under graphics they are half
// blocks all the same, which show until the picture arrives and while a part of it is scrolled away.
func (p *page) picture(s shot, column int, cells image.Point, whole bool) []string {
	pixels := image.Pt(cells.X*p.cell.X, cells.Y*p.cell.Y)
	part := s.Area
	switch {
	case whole:
	case p.graphic():
		part = s.closeUp(pixels)
	default:
		part = s.closeUp(image.Pt(cells.X, 2*cells.Y))
	}
	scale := min(float64(pixels.X)/float64(part.W), float64(pixels.Y)/float64(part.H))
	count := func(length, cell int) int { return max(int(math.Round(float64(length)*scale/float64(cell))), 1) }
	cells = image.Pt(count(part.W, p.cell.X), count(part.H, p.cell.Y))
	if p.graphic() {
		fine := s.paint(part, image.Pt(cells.X*p.cell.X, cells.Y*p.cell.Y))
		p.placements = append(
			p.placements,
			placement{image.Rectangle{Max: cells}.Add(image.Pt(column, len(p.lines))), fine},
		)
	}
	return halfBlocks(s.paint(part, image.Pt(cells.X, 2*cells.Y)))
}

// strip shows a screen: its picture beside a block of text, which is made for the width that is left.
func (p *page) strip(s shot, rows int, text func(width int) []string) {
	const longest = 72
	room := p.width - labelWidth
	if s.frame == nil || p.pictures == NoPictures || room < 50 {
		p.section(s.caption, text(min(room, longest)))
		return
	}
	columns := min(room/2, rows*5)
	p.section(
		s.caption,
		beside(
			p.picture(s, labelWidth, image.Pt(columns, rows), false),
			columns,
			" ",
			text(min(room-columns-1, longest)),
		),
	)
}

// window gives the lines that show from an offset, and the pictures that are whole there.
func (p *page) window(offset int) ([]string, []placement) {
	var whole []placement
	for _, picture := range p.placements {
		picture.cells = picture.cells.Sub(image.Pt(0, offset))
		if picture.cells.Min.Y >= 0 && picture.cells.Max.Y <= p.height {
			whole = append(whole, picture)
		}
	}
	return slices.Clone(p.lines[min(offset, len(p.lines)):min(offset+p.height, len(p.lines))]), whole
}

func (p *page) lastOffset() int { return max(len(p.lines)-p.height, 0) }

// twoColumns sets lines in two columns, if they fit a width so.
func twoColumns(lines []string, width int) []string {
	const gap = "   "
	left := lines[:(len(lines)+1)/2]
	right := lines[(len(lines)+1)/2:]
	if widest(left)+len(gap)+widest(right) > width {
		return lines
	}
	return beside(left, widest(left), gap, right)
}

func widest(lines []string) int { return lipgloss.Width(strings.Join(lines, "\n")) }
