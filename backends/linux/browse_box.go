//go:build linux

package linux

import (
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// browseBox is the grid of LibreOffice Base. It is three tables side by side: the headers, the rows' handles and the
// data. Version 7.4 counts the handles as the data's first column, so that the last can be reached only by its place.
type browseBox struct {
	headers atspi.Object
	// skew is 1 where the handles count as a column.
	skew    int
	columns int
	// data is the area of the cells, and hitShift is how far beside a cell the hit test must be aimed.
	data     backends.Rect
	hitShift backends.Point
	// top is where the first row lies, in view or not, and pitch is the distance from one row to the next.
	top, pitch int
}

// enterBrowseBox makes the data table the whole grid, and takes the place from the other two.
func enterBrowseBox(r *reader, e *element) {
	var tables []atspi.Object
	for _, o := range r.childrenOf(now[atspi.Object](r, e.object, parent)) {
		if nativeRole(now[int32](r, o, role)).isTable() {
			tables = append(tables, o)
		}
	}
	if len(tables) < 2 {
		return
	}
	if tables[len(tables)-1] != e.object {
		e.Bounds = backends.Rect{}
		return
	}
	placeOf := func(table atspi.Object, row int) backends.Rect {
		cell := now[atspi.Object](r, table, cellIfAny, row, 0)
		if cell.Null() {
			return backends.Rect{}
		}
		return e.at.shifted(r.rect(r.ask(cell, extents)))
	}
	bar := e.at.shifted(r.rect(r.ask(tables[0], extents)))
	box := &browseBox{headers: tables[0], data: e.Bounds, columns: int(now[int32](r, e.object, columnCount))}
	first := placeOf(e.object, 0)
	box.top = first.Y
	box.pitch = max(placeOf(e.object, 1).Y-first.Y, first.H, 1)
	if !first.Empty() && first.X >= bar.X && first.X+first.W <= e.Bounds.X+1 {
		box.skew = 1
		box.hitShift = backends.Point{X: e.Bounds.X - bar.X, Y: e.Bounds.Y - bar.Y}
	}
	e.at.browseBox = box
	e.Bounds = e.Bounds.Union(backends.Rect{X: e.Bounds.X, Y: bar.Y, W: e.Bounds.W, H: bar.H})
}

// firstInView gives the top row in view, and its height.
func (b *browseBox) firstInView() spot {
	return spot{row: max((b.data.Y-b.top+b.pitch/2)/b.pitch, 0), bounds: backends.Rect{H: b.pitch}}
}

// askCell asks for a cell, or gives nil for one of the last column that is out of view.
func (b *browseBox) askCell(r *reader, table *element, row int, c column) *atspi.Answer {
	if c.index+b.skew < b.columns {
		return r.ask(table.object, cellAtNow, row, c.index+b.skew)
	}
	if c.header == nil {
		return nil
	}
	at := backends.Point{X: c.header.Bounds.X + 2, Y: b.top + row*b.pitch + b.pitch/2}
	at = backends.Point{X: at.X + b.hitShift.X, Y: at.Y + b.hitShift.Y}
	if !b.data.Contains(at) {
		return nil
	}
	return r.ask(table.object, atPoint, at.X-table.at.shift.X, at.Y-table.at.shift.Y)
}

// trueColumn gives the column to ask for, to read one in full.
func (b *browseBox) trueColumn(index int) (int, error) {
	if b == nil {
		return index, nil
	}
	if index+b.skew >= b.columns {
		return 0, fmt.Errorf("this version of LibreOffice tells only what is in view of column %d, its last", index+1)
	}
	return index + b.skew, nil
}
