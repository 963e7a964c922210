package layout

import (
	"image"
	"slices"

	"github.com/reprise/reprise/internal/vision"
)

// Page is the structure of one screenshot. All of it is in the picture's pixels.
type Page struct {
	Gray *image.Gray
	// Unit is the height of a capital letter in the usual text.
	Unit int
	// Contrast is that of the usual text.
	Contrast int
	// Marks are the lines of text and the icons.
	Marks []Mark
	// Boxes are the insides of closed rectangles.
	Boxes []image.Rectangle
	// Squares have the size and outline of a checkbox.
	Squares []image.Rectangle
	// Outlines are rectangles that may float over others, whatever they hold.
	Outlines []image.Rectangle
	// Windows are the outlines with a title bar, bottom to top.
	Windows []Window
	Tables  []Table

	color *image.RGBA
	// across and down are the straight edges, one pixel thick.
	across, down []image.Rectangle
}

// UsualUnit is the height of a capital on most screens at 100%.
const UsualUnit = 10

// Read finds the structure of a picture whose origin is (0, 0). The unit is the last page's, or
// UsualUnit; it is kept for as long as the text is of about that size.
func Read(img *image.RGBA, unit int) *Page {
	gray := vision.Gray(img)
	eraseRings(gray)
	p := read(img, gray, unit)
	if measured := p.measure(); 5*max(measured-unit, unit-measured) > unit {
		p = read(img, gray, measured)
		p.measure()
	}
	p.findWindows()
	p.findTables()
	return p
}

func read(img *image.RGBA, gray *image.Gray, unit int) *Page {
	p := &Page{Gray: gray, Unit: unit, color: img}
	ink := p.findEdges()
	p.findSquares()
	p.findBoxes()
	p.findMarks(ink)
	return p
}

// measure sets the usual contrast, and returns the usual height of a capital.
func (p *Page) measure() int {
	var heights, contrasts []int
	for _, m := range p.Marks {
		if !m.Icon && m.Bounds.Dx() > 2*m.Bounds.Dy() && m.Height() >= 5 {
			heights = append(heights, m.Height())
			contrasts = append(contrasts, m.Contrast)
		}
	}
	slices.Sort(heights)
	slices.Sort(contrasts)
	if len(contrasts) > 0 {
		p.Contrast = contrasts[len(contrasts)*2/3]
	}
	if len(heights) < 3 {
		return p.Unit
	}
	return heights[len(heights)/2]
}

// Units gives a length in pixels.
func (p *Page) Units(n float64) int { return int(n*float64(p.Unit) + 0.5) }

// Room gives the most that something may measure. Borders and padding do not shrink with the font.
func (p *Page) Room(n float64) int { return int(n*float64(max(p.Unit, UsualUnit)) + 0.5) }

// Within lists the marks whose middle lies in an area.
func (p *Page) Within(area image.Rectangle) []*Mark {
	var found []*Mark
	for i := range p.Marks {
		if Middle(p.Marks[i].Bounds).In(area) {
			found = append(found, &p.Marks[i])
		}
	}
	return found
}

// Middle is the centre of a rectangle.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// at is the brightness of a pixel, or of the nearest one in the picture.
func (p *Page) at(x, y int) int {
	g := p.Gray
	return int(g.Pix[min(max(y, 0), g.Rect.Max.Y-1)*g.Stride+min(max(x, 0), g.Rect.Max.X-1)])
}

func abs(n int) int { return max(n, -n) }

// ShapeAt gives the bounds of the small box or the mark at a point, or else of the patch around it.
// It is empty where the picture is blank.
func (p *Page) ShapeAt(at image.Point) (shape image.Rectangle) {
	const blank = 30
	for _, m := range p.Marks {
		if at.In(m.Bounds) {
			shape = m.Bounds
		}
	}
	for _, box := range p.Boxes {
		if shape.Empty() && at.In(box) && max(box.Dx(), box.Dy()) <= p.Room(20) {
			shape = box.Inset(-2)
		}
	}
	if shape.Empty() {
		shape = image.Rectangle{at, at}.Inset(-p.Room(3.2)).Intersect(p.Gray.Rect)
	}
	if darkest, lightest := p.extremes(shape.Inset(-1)); lightest-darkest < blank {
		return image.Rectangle{}
	}
	return shape
}
