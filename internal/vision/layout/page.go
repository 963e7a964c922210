package layout

import (
	"image"
	"slices"

	"github.com/reprise/reprise/internal/vision"
)

// Page is the structure of one screenshot. All of it is in the picture's pixels.
type Page struct {
	*Picture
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

	edges edges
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
	windows := windowFinder{pic: p.Picture}
	windows.find(p.edges.across)
	p.Outlines = windows.outlines
	p.Windows = windows.windows
	tables := tableFinder{page: p}
	tables.across, tables.down = p.edges.walls(p.Picture)
	tables.find()
	return p
}

// read finds what a page's unit is measured from: all but its windows and tables.
func read(img *image.RGBA, gray *image.Gray, unit int) *Page {
	pic := &Picture{Gray: gray, Unit: unit, color: img}
	straight, ink := findEdges(gray)
	p := &Page{Picture: pic, edges: straight}
	p.Squares = findSquares(pic, straight.across)
	p.Boxes = findBoxes(pic, straight, p.Squares)
	marks := markFinder{pic: pic, ink: ink, boxes: p.Boxes}
	marks.find(straight, p.Squares)
	p.Marks = marks.found
	return p
}

// Faded reports whether text is greyed out. Themes grey to about half of the usual contrast.
func (p *Page) Faded(m *Mark) bool { return 100*m.Contrast < 62*p.Contrast }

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
