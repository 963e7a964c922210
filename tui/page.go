package tui

import (
	"image"
	"math"
	"slices"

	"charm.land/lipgloss/v2"
)

// page is a column of text and pictures, which may be longer than the screen.
type page struct {
	canvas
	width, height int // of the part that shows at once
	lines         []string
	placements    []placement
}

const (
	// labelWidth is the margin in which a section's name stands.
	labelWidth = 9
	// roomyHeight is the height from which a page can spare a line between its sections.
	roomyHeight = 30
)

// blank is an empty page of the same size.
func (p *page) blank() *page { return &page{canvas: p.canvas, width: p.width, height: p.height} }

// fits reports whether the page was laid out for the same size and canvas as another.
func (p *page) fits(o *page) bool {
	return p.canvas == o.canvas && p.width == o.width && p.height == o.height
}

// room is the width of a section's text.
func (p *page) room() int { return p.width - labelWidth }

func (p *page) add(lines ...string) { p.lines = append(p.lines, lines...) }

// gap parts two sections, where there is room to.
func (p *page) gap() {
	if p.height >= roomyHeight {
		p.add("")
	}
}

func (p *page) text(style lipgloss.Style, text string) { p.add(wrap(style, text, p.width)...) }

func (p *page) section(name string, lines []string) {
	p.add(beside([]string{accent.Render(name)}, labelWidth, "", lines)...)
}

func (p *page) paragraph(name string, style lipgloss.Style, text string) {
	p.section(name, wrap(style, text, p.room()))
}

func (p *page) bullets(name string, texts []string) {
	var lines []string
	for _, text := range texts {
		lines = append(lines, bulleted("·", plain, text, p.room())...)
	}
	if len(lines) > 0 {
		p.section(name, lines)
	}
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
		at := image.Rectangle{Max: cells}.Add(image.Pt(column, len(p.lines)))
		p.placements = append(p.placements, placement{cells: at, picture: fine})
	}
	return halfBlocks(s.paint(part, image.Pt(cells.X, 2*cells.Y)))
}

// The bounds on a strip, in cells.
const (
	// widestOutline keeps the rows of an outline short enough to read.
	widestOutline = 72
	// leastStrip is the room below which a picture would leave too little for the outline.
	leastStrip = 50
	// columnsPerRow is the widest shape of a picture, which is about that of a dialog.
	columnsPerRow = 5
)

// strip shows a screen in some rows: its picture beside the outline of its text.
func (p *page) strip(s shot, rows int) {
	if s.frame == nil || p.pictures == NoPictures || p.room() < leastStrip {
		p.section(s.caption, outline(s.View, min(p.room(), widestOutline), rows))
		return
	}
	columns := min(p.room()/2, rows*columnsPerRow)
	picture := p.picture(s, labelWidth, image.Pt(columns, rows), false)
	text := outline(s.View, min(p.room()-columns-1, widestOutline), rows)
	p.section(s.caption, beside(picture, columns, " ", text))
}

// zoom fills the page with one whole screen.
func (p *page) zoom(s shot) {
	p.add(accent.Render(s.caption))
	p.add(p.picture(s, 0, image.Pt(p.width, max(p.height-1, 1)), true)...)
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
