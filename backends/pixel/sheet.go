package pixel

import (
	"cmp"
	"context"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
)

// sheet is a page with its text read.
type sheet struct {
	*layout.Page
	text map[*layout.Mark]string
}

// unsure is the confidence below which a short mark is taken for an icon.
const unsure = 75

// loneLetter is what OCR makes of many an icon.
var loneLetter = regexp.MustCompile(`^\W*\pL\W*$`)

func readSheet(ctx context.Context, reader *vision.Reader, page *layout.Page) (*sheet, error) {
	var marks []*layout.Mark
	var lines []vision.Line
	for i := range page.Marks {
		if m := &page.Marks[i]; !m.Icon && !page.Dots(m) && !page.PointsDown(m) {
			marks = append(marks, m)
			lines = append(lines, page.Line(m))
		}
	}
	readings, err := reader.Read(ctx, lines)
	if err != nil {
		return nil, err
	}
	s := &sheet{page, map[*layout.Mark]string{}}
	listed := func(m *layout.Mark) bool {
		return slices.ContainsFunc(page.Tables, func(t layout.Table) bool { return m.Bounds.In(t.Bounds) })
	}
	for i, m := range marks {
		if r := readings[i]; m.Bounds.Dx() > page.Units(2.2) {
			s.text[m] = cmp.Or(r.Text, "?")
		} else if r.Confidence >= unsure && vision.Shape(r.Text) != "" && (!loneLetter.MatchString(r.Text) || listed(m)) {
			s.text[m] = r.Text
		}
	}
	return s, nil
}

// element is a node with its place in the picture and its children.
type element struct {
	backends.Node
	area     image.Rectangle
	children []*element
	handle   int
	// caret, full and look are a field's: it shows the text cursor, its text reaches its end, and a
	// digest of its pixels.
	caret, full bool
	look        uint32
}

func newElement(role backends.Role, area image.Rectangle, name string) *element {
	return &element{Node: backends.Node{Role: role, Name: name}, area: area}
}

func (e *element) set(state backends.State, on bool) *element {
	if on {
		e.State |= state
	}
	return e
}

// region is the part of a sheet that one window shows. Each mark goes to one element.
type region struct {
	*sheet
	area image.Rectangle
	// covers are what lies over it.
	covers []image.Rectangle
	taken  map[*layout.Mark]bool
}

// shows reports whether something belongs to the region.
func (r *region) shows(area image.Rectangle) bool {
	middle := layout.Middle(area)
	return middle.In(r.area) && !slices.ContainsFunc(r.covers, middle.In)
}

// marks lists the text and the icons in an area that no element has yet, in reading order.
func (r *region) marks(area image.Rectangle) (texts, icons []*layout.Mark) {
	for _, m := range r.Within(area) {
		switch {
		case r.taken[m] || m.Bounds.Empty() || !r.shows(m.Bounds):
		case r.text[m] != "":
			texts = append(texts, m)
		default:
			icons = append(icons, m)
		}
	}
	slices.SortFunc(texts, func(a, b *layout.Mark) int { return readingOrder(a.Bounds, b.Bounds) })
	return texts, icons
}

func readingOrder(a, b image.Rectangle) int {
	if 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy()) {
		return a.Min.X - b.Min.X
	}
	return a.Min.Y - b.Min.Y
}

// take claims everything in an area, and returns its text.
func (r *region) take(area image.Rectangle) string {
	texts, icons := r.marks(area)
	for _, m := range slices.Concat(texts, icons) {
		r.taken[m] = true
	}
	return r.join(texts)
}

func (r *region) join(texts []*layout.Mark) string {
	words := make([]string, len(texts))
	for i, m := range texts {
		words[i] = r.text[m]
	}
	return strings.Join(words, " ")
}

func span(marks []*layout.Mark) (all image.Rectangle) {
	for _, m := range marks {
		all = all.Union(m.Bounds)
	}
	return all
}
