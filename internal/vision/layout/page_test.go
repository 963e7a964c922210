package layout_test

import (
	"image"
	"testing"

	"github.com/reprise/reprise/internal/vision/layout"
	"github.com/reprise/reprise/test/rig/paint"
)

var styles = map[string]paint.Style{"plain": {}, "dark": {Dark: true}, "doubled": {Scale: 2}}

// near reports whether a rectangle was found where one was drawn, give or take its border.
func near(found, drawn image.Rectangle) bool {
	const border = 3
	return found.In(drawn.Inset(-border)) && drawn.Inset(border).In(found)
}

func TestAFormHasItsBoxesAndLinesInEveryStyle(t *testing.T) {
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			s := paint.New(t, 500, 200, style)
			s.Text(20, 40, "Customer Name", s.Ink)
			s.Box(160, 20, 200, 30)
			s.Button(20, 80, "Cancel", s.Ink)
			s.Button(160, 80, "Submit", s.Grey)
			s.Text(20, 160, "Ready for Input", s.Ink)
			page := layout.Read(s.RGBA, layout.UsualUnit)

			// The first box is the whole picture, whose ends count as walls.
			if len(page.Boxes) != 4 || len(page.Marks) != 4 {
				t.Fatalf("found the boxes %v and %d marks", page.Boxes, len(page.Marks))
			}
			if field := page.Boxes[1]; !near(field, s.Place(160, 20, 200, 30)) || !page.Bordered(field) {
				t.Errorf("the field is at %v, or has no border", field)
			}
			cancel := page.Within(s.Place(20, 80, 120, 32))
			submit := page.Within(s.Place(160, 80, 120, 32))
			if len(cancel) != 1 || len(submit) != 1 || page.Faded(cancel[0]) || !page.Faded(submit[0]) {
				t.Errorf("Submit alone should be greyed: %+v, %+v", cancel, submit)
			}
			if want := s.Place(0, 0, 1, layout.UsualUnit).Dy(); page.Unit < want-1 || page.Unit > want+1 {
				t.Errorf("the unit is %d, want about %d", page.Unit, want)
			}
		})
	}
}

func TestATableHasItsColumnsAndRows(t *testing.T) {
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			s := paint.New(t, 640, 200, style)
			s.Table(20, 20, [][]string{
				{"Number", "Name", "Town"},
				{"A-1001", "Ann Lee", "Oslo"},
				{"A-1002", "Bob Hart", "Leeds"},
				{"A-1003", "Cora Diaz", "Turin"},
			})
			page := layout.Read(s.RGBA, layout.UsualUnit)

			if len(page.Tables) != 1 || len(page.Tables[0].Headers) != 3 || len(page.Tables[0].Rows) != 3 {
				t.Fatalf("found %+v", page.Tables)
			}
			for i, row := range page.Tables[0].Rows {
				if cells := page.Within(row); len(cells) != 3 {
					t.Errorf("row %d has %d marks", i, len(cells))
				}
			}
		})
	}
}

func TestASquareIsTickedOnlyWhenItHoldsAMark(t *testing.T) {
	s := paint.New(t, 200, 100, paint.Style{})
	s.Box(20, 20, 16, 16)
	s.Box(20, 60, 16, 16)
	s.Fill(26, 66, 4, 4, s.Ink)
	page := layout.Read(s.RGBA, layout.UsualUnit)

	if len(page.Squares) != 2 || page.Ticked(page.Squares[0]) || !page.Ticked(page.Squares[1]) {
		t.Errorf("of the squares %v, the second alone should be ticked", page.Squares)
	}
}

func TestTheShapeAtAPoint(t *testing.T) {
	s := paint.New(t, 400, 200, paint.Style{})
	s.Icon(20, 20, 1, s.Ink)
	s.Box(100, 20, 60, 30)
	page := layout.Read(s.RGBA, layout.UsualUnit)

	for name, c := range map[string]struct {
		at   image.Point
		want image.Rectangle
	}{
		"an icon":      {image.Pt(30, 30), s.Place(20, 20, 20, 20)},
		"an empty box": {image.Pt(130, 35), s.Place(100, 20, 60, 30)},
	} {
		if got := page.ShapeAt(c.at); !near(got, c.want) {
			t.Errorf("%s is at %v, want %v", name, got, c.want)
		}
	}
	if got := page.ShapeAt(image.Pt(300, 150)); !got.Empty() {
		t.Errorf("a blank place has the shape %v", got)
	}
}
