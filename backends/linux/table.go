//go:build linux

package linux

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
)

// maxColumns is more than any screen shows. A spreadsheet claims thousands.
const maxColumns = 256

// readTable gives a table its headers and the rows in view. Listing its children would make the
// toolkit build an object for every cell.
func (r *reader) readTable(t *element, at place) {
	rows := r.ask(t.object, rowCount)
	columns := r.ask(t.object, columnCount)
	t.Rows = int(get[int32](r, rows))
	width := int(get[int32](r, columns))
	// Qt looks for a header through its first cell. Without one it logs a warning, which an application may show.
	if at.alone || t.Is(backends.Hidden) || r.qt && t.Rows == 0 {
		return
	}
	if width > maxColumns {
		r.fail(fmt.Errorf("a table has %d columns, and the limit is %d", width, maxColumns))
		return
	}
	headers := r.readHeaders(t, width)
	t.kids = compact(slices.Clone(headers))
	if t.Rows > 0 && width > 0 {
		t.kids = append(t.kids, r.readRows(t, headers)...)
	}
}

// readHeaders gives nil for each column that shows no header.
func (r *reader) readHeaders(t *element, width int) []*element {
	return each(min(max(width, 0), maxColumns), func(column int) *element { return r.readHeader(t, column) })
}

func (r *reader) readHeader(t *element, column int) *element {
	o := now[object](r, t.object, columnHeader, column)
	if o.null() {
		return nil
	}
	title := r.ask(o, name)
	bounds := r.ask(o, extents)
	h := &element{
		object: o,
		Node: backends.Node{
			Ref:    o.ref(""),
			Role:   backends.RoleHeader,
			Index:  column,
			Name:   get[string](r, title),
			Bounds: r.rect(bounds),
		},
	}
	if r.qt { // which makes a new object each time that it is asked
		h.Ref = t.object.ref(backends.RoleHeader + backends.Role(strconv.Itoa(column)))
	}
	if h.Bounds.Empty() {
		return nil
	}
	return h
}

// rowAt gives a row in view, and how tall it is. It tries points from the top down, as the top may
// be a header and the bottom empty.
func (r *reader) rowAt(t *element, headers []*element) (row, height int) {
	const step = 12 // less than any row's height
	columns := []int{t.Bounds.X + step, t.Bounds.Center().X}
	top := t.Bounds.Y
	for _, h := range compact(slices.Clone(headers)) {
		if shown := h.Bounds.Intersect(t.Bounds); !shown.Empty() {
			columns, top = []int{shown.Center().X}, shown.Y+shown.H
		}
	}
	for y := top + 2; y < t.Bounds.Y+t.Bounds.H && r.ctx.Err() == nil; y += step {
		for _, x := range columns {
			cell := now[object](r, t.object, atPoint, x, y)
			if cell.null() || cell == t.object {
				continue
			}
			bounds := r.ask(cell, extents)
			row := r.rowOf(t, cell)
			if height := r.rect(bounds).H; row >= 0 && row < t.Rows && height > 0 {
				return row, height
			}
		}
	}
	return 0, t.Bounds.H
}

func (r *reader) rowOf(t *element, cell object) int {
	return int(now[int32](r, t.object, rowAtIndex, int(now[int32](r, cell, position))))
}

// readRows reads outwards from a row in view, until the rows leave the table's area.
func (r *reader) readRows(t *element, headers []*element) []*element {
	start, height := r.rowAt(t, headers)
	page := t.Bounds.H/max(height, 1) + 2
	var rows []*element
	for next, more := start, true; more && next < t.Rows; next += page {
		batch := each(min(page, t.Rows-next), func(i int) *element { return r.readRow(t, next+i, headers) })
		more = batch[len(batch)-1] != nil
		rows = append(rows, compact(batch)...)
	}
	for previous := start - 1; previous >= 0; previous-- {
		row := r.readRow(t, previous, headers)
		if row == nil {
			break
		}
		rows = slices.Insert(rows, 0, row)
	}
	return rows
}

// readRow gives nil for a row that is out of view.
func (r *reader) readRow(t *element, index int, headers []*element) *element {
	titled := slices.ContainsFunc(headers, func(h *element) bool { return h != nil })
	cells := make([]*answer, len(headers))
	for column, header := range headers {
		if header != nil || !titled { // a hidden column has no header
			cells[column] = r.ask(t.object, cellAt, index, column)
		}
	}
	row := &element{table: t, Node: backends.Node{Role: backends.RoleRow, Index: index}}
	for column, cell := range cells {
		if o := get[object](r, cell); !o.null() {
			row.kids = append(
				row.kids,
				&element{
					object: o,
					table:  t,
					Node:   backends.Node{Ref: o.ref(""), Role: backends.RoleCell, Index: column},
				},
			)
		}
	}
	if !r.placeCells(t, row, headers) {
		return nil
	}
	states := make([]*answer, len(row.kids))
	for i, cell := range row.kids {
		states[i] = r.ask(cell.object, state)
	}
	for i, cell := range row.kids {
		cell.state = r.state(states[i])
		r.fillCell(cell)
	}
	first := row.kids[0]
	row.object = first.object
	row.Ref = first.object.ref(backends.RoleRow)
	row.State = first.State & (backends.Selected | backends.Expandable | backends.Expanded)
	return row
}

// placeCells reports whether the row is in view. Under headers, one cell's place gives them all.
func (r *reader) placeCells(t, row *element, headers []*element) bool {
	var band backends.Rect
	for _, cell := range row.kids {
		header := headers[cell.Index]
		if header == nil || band.Empty() && !header.Bounds.Intersect(t.Bounds).Empty() {
			cell.Bounds = r.rect(r.ask(cell.object, extents))
			band = band.Union(cell.Bounds)
			if header != nil {
				break
			}
		}
	}
	top := t.Bounds.Y
	for _, cell := range row.kids {
		if header := headers[cell.Index]; header != nil {
			top = max(top, header.Bounds.Y+header.Bounds.H)
			cell.Bounds = backends.Rect{X: header.Bounds.X, Y: band.Y, W: header.Bounds.W, H: band.H}
		}
	}
	// A row slides under the headers, where a click would sort the table.
	body := backends.Rect{X: math.MinInt16, Y: top, W: math.MaxUint16, H: t.Bounds.Y + t.Bounds.H - top}
	for _, cell := range row.kids {
		cell.Bounds = cell.Bounds.Intersect(body)
		row.Bounds = row.Bounds.Union(cell.Bounds)
	}
	return !band.Empty() && !row.Bounds.Empty()
}

func (r *reader) fillCell(cell *element) {
	cell.Name = r.cellText(cell.object)
	// GTK calls a cell insensitive when it merely cannot be edited.
	cell.State = cell.state.translate(cell.Role) &^ backends.Disabled
}

// cellText also reads GTK's cells that hold several parts, such as an icon and a text.
func (r *reader) cellText(cell object) string {
	text := now[string](r, cell, cellName)
	if text != "" || !r.gtk3 {
		return text
	}
	parts := now[[]object](r, cell, cellParts)
	return joinParts(each(len(parts), func(i int) string { return now[string](r, parts[i], cellName) }))
}

func joinParts(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}
