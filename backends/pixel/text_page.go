package pixel

import (
	"cmp"
	"context"
	"image"
	"regexp"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
)

// minConfidence is the confidence below which a short mark is taken for an icon.
const minConfidence = 75

// loneLetter is what OCR makes of many an icon.
var loneLetter = regexp.MustCompile(`^\W*\pL\W*$`)

// textPage is a page with its text read.
type textPage struct {
	*layout.Page
	text map[*layout.Mark]string
}

func readText(ctx context.Context, reader *vision.Reader, page *layout.Page) (*textPage, error) {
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
	s := &textPage{page, map[*layout.Mark]string{}}
	listed := func(m *layout.Mark) bool {
		return slices.ContainsFunc(page.Tables, func(t layout.Table) bool { return m.Bounds.In(t.Bounds) })
	}
	for i, m := range marks {
		r := readings[i]
		if m.Bounds.Dx() > page.Units(2.2) {
			s.text[m] = cmp.Or(r.Text, "?")
		} else if r.Confidence >= minConfidence && vision.Shape(r.Text) != "" && (!loneLetter.MatchString(r.Text) || listed(m)) {
			s.text[m] = r.Text
		}
	}
	return s, nil
}

// menu reads an outline as an open list: lines of text, evenly spaced from its top to its bottom.
func (s *textPage) menu(outline image.Rectangle, role backends.Role) *element {
	r := region{textPage: s, area: outline}
	texts, _ := r.marks(outline)
	menu := newElement(backends.RoleMenu, outline, "")
	last := outline.Min.Y
	for i, m := range texts {
		if i > 0 && m.Baseline-texts[i-1].Baseline < s.Unit {
			continue // a shortcut, at the end of its line
		}
		if gap := m.Baseline - last; gap > s.Room(4.5) || i > 0 && gap < s.Units(1.4) ||
			m.Bounds.Min.X-outline.Min.X > s.Room(5) {
			return nil
		}
		line := image.Rect(outline.Min.X, m.Baseline-s.Units(1.3), outline.Max.X, m.Baseline+s.Units(0.4))
		menu.children = append(menu.children, newElement(role, line, s.text[m]).set(backends.Disabled, s.Faded(m)))
		last = m.Baseline
	}
	if len(menu.children) == 0 || outline.Max.Y-last > s.Room(3) {
		return nil
	}
	return menu
}
