//go:build linux

package linux

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// maxColumns is more than any screen shows. A spreadsheet claims thousands.
const maxColumns = 256

// maxRows bounds a read that costs the application about 50 microseconds a row.
const maxRows = 200_000

// tableReader reads the part of one table that is in view. Listing a table's children would make the
// toolkit build an object for every cell.
type tableReader struct {
	r     *reader
	table *element
}

// readHeaders gives nil for each column that shows no header.
func (tr tableReader) readHeaders(width int) []*element {
	return each(min(max(width, 0), maxColumns), func(column int) *element { return tr.readHeader(column) })
}

func (tr tableReader) readHeader(column int) *element {
	r := tr.r
	o := now[atspi.Object](r, tr.table.object, columnHeader, column)
	if o.Null() {
		return nil
	}
	title := r.ask(o, name)
	bounds := r.ask(o, extents)
	h := newElement(o, backends.RoleHeader, column)
	h.Name = get[string](r, title)
	h.Bounds = r.rect(bounds)
	if r.qt { // which makes a new object each time that it is asked
		h.Ref = refOf(tr.table.object, backends.RoleHeader+backends.Role(strconv.Itoa(column)))
	}
	if h.Bounds.Empty() {
		return nil
	}
	return h
}

// rowAt gives a row in view, and how tall it is. It tries points from the top down, as the top may
// be a header and the bottom empty.
func (tr tableReader) rowAt(headers []*element) (row, height int) {
	const step = 12 // less than any row's height
	columns := []int{tr.table.Bounds.X + step, tr.table.Bounds.Center().X}
	top := tr.table.Bounds.Y
	for _, h := range compact(slices.Clone(headers)) {
		if shown := h.Bounds.Intersect(tr.table.Bounds); !shown.Empty() {
			columns = []int{shown.Center().X}
			top = shown.Y + shown.H
		}
	}
	for y := top + 2; y < tr.table.Bounds.Y+tr.table.Bounds.H && tr.r.ctx.Err() == nil; y += step {
		for _, x := range columns {
			cell := now[atspi.Object](tr.r, tr.table.object, atPoint, x, y)
			if cell.Null() || cell == tr.table.object {
				continue
			}
			bounds := tr.r.ask(cell, extents)
			row := tr.rowOf(cell)
			if height := tr.r.rect(bounds).H; row >= 0 && row < tr.table.Rows && height > 0 {
				return row, height
			}
		}
	}
	return 0, tr.table.Bounds.H
}

func (tr tableReader) rowOf(cell atspi.Object) int {
	return int(now[int32](tr.r, tr.table.object, rowAtIndex, int(now[int32](tr.r, cell, position))))
}

// readRows reads outwards from a row in view, until the rows leave the table's area.
func (tr tableReader) readRows(headers []*element) []*element {
	start, height := tr.rowAt(headers)
	page := tr.table.Bounds.H/max(height, 1) + 2
	var rows []*element
	for next, more := start, true; more && next < tr.table.Rows; next += page {
		batch := each(min(page, tr.table.Rows-next), func(i int) *element { return tr.readRow(next+i, headers) })
		more = batch[len(batch)-1] != nil
		rows = append(rows, compact(batch)...)
	}
	for previous := start - 1; previous >= 0; previous-- {
		row := tr.readRow(previous, headers)
		if row == nil {
			break
		}
		rows = slices.Insert(rows, 0, row)
	}
	return rows
}

// readRow gives nil for a row that is out of view.
func (tr tableReader) readRow(index int, headers []*element) *element {
	r := tr.r
	titled := slices.ContainsFunc(headers, func(h *element) bool { return h != nil })
	asked := make([]*atspi.Answer, len(headers))
	for column, header := range headers {
		if header != nil || !titled { // a hidden column has no header
			asked[column] = r.ask(tr.table.object, cellAt, index, column)
		}
	}
	var cells []*element
	for column, answer := range asked {
		if o := get[atspi.Object](r, answer); !o.Null() {
			cells = append(cells, newElement(o, backends.RoleCell, column))
		}
	}
	bounds := tr.placeCells(cells, headers)
	if bounds.Empty() {
		return nil
	}
	states := make([]*atspi.Answer, len(cells))
	for i, cell := range cells {
		states[i] = r.ask(cell.object, state)
	}
	for i, cell := range cells {
		cell.state = r.state(states[i])
		r.fillCell(cell)
	}
	first := cells[0]
	row := &element{object: first.object}
	row.Node = backends.Node{
		Ref:    refOf(first.object, backends.RoleRow),
		Role:   backends.RoleRow,
		Index:  index,
		Bounds: bounds,
		State:  first.State & (backends.Selected | backends.Expandable | backends.Expanded),
	}
	row.Children = items(cells)
	return row
}

// placeCells gives the part of a row that is in view. Under headers, one cell's place gives them all.
func (tr tableReader) placeCells(cells, headers []*element) (row backends.Rect) {
	area := tr.table.Bounds
	var strip backends.Rect
	for _, cell := range cells {
		header := headers[cell.Index]
		if header == nil || strip.Empty() && !header.Bounds.Intersect(area).Empty() {
			cell.Bounds = tr.r.rect(tr.r.ask(cell.object, extents))
			strip = strip.Union(cell.Bounds)
			if header != nil {
				break
			}
		}
	}
	if strip.Empty() {
		return backends.Rect{}
	}
	top := area.Y
	for _, cell := range cells {
		if header := headers[cell.Index]; header != nil {
			top = max(top, header.Bounds.Y+header.Bounds.H)
			cell.Bounds = backends.Rect{X: header.Bounds.X, Y: strip.Y, W: header.Bounds.W, H: strip.H}
		}
	}
	// A row slides under the headers, where a click would sort the table.
	body := backends.Rect{X: math.MinInt16, Y: top, W: math.MaxUint16, H: area.Y + area.H - top}
	for _, cell := range cells {
		cell.Bounds = cell.Bounds.Intersect(body)
		row = row.Union(cell.Bounds)
	}
	return row
}

// reread reads the one row that a cell is in now, and gives the row or the cell that has a handle.
func (tr tableReader) reread(cell atspi.Object, ref backends.Ref) *outline.Item {
	r, t := tr.r, tr.table
	status := r.ask(t.object, state)
	bounds := r.ask(t.object, extents)
	width := r.ask(t.object, columnCount)
	index := tr.rowOf(cell)
	if index < 0 || !r.state(status).has(isShowing) || r.rect(bounds) != t.Bounds {
		return nil
	}
	row := tr.readRow(index, tr.readHeaders(int(get[int32](r, width))))
	if row == nil {
		return nil
	}
	for _, it := range append(row.Children, &row.Item) {
		if it.Ref == ref {
			return it
		}
	}
	return nil
}

func joinParts(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}
