//go:build linux

package linux

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

const (
	// maxColumns is how many columns are all read. Of a wider table, such as a spreadsheet, only those in view are.
	maxColumns = 256
	// maxRows bounds a read that costs the application about 50 microseconds a row.
	maxRows = 200_000
	// probeStep is less than any row's height and any useful column's width.
	probeStep = 12
)

// tableReader reads the part of one table that is in view. Listing a table's children would make the
// toolkit build an object for every cell.
type tableReader struct {
	r     *reader
	table *element
}

// column is one of a table's columns. Its header is nil where none shows.
type column struct {
	index  int
	header *element
}

// spot is the cell that lies at a point.
type spot struct {
	row, column int
	bounds      backends.Rect
}

// read gives a table its headers and the rows in view.
func (tr tableReader) read(width int) {
	t := tr.table
	columns := tr.columns(width)
	for _, c := range columns {
		if c.header != nil {
			t.Children = append(t.Children, &c.header.Item)
		}
	}
	if t.Rows > 0 && len(columns) > 0 {
		t.Children = append(t.Children, items(tr.readRows(columns))...)
	}
}

// transient reports whether the toolkit makes a new object for a cell each time, so that its place must be its handle.
func (tr tableReader) transient() bool { return tr.r.toolkit == swing || tr.table.at.office }

func (tr tableReader) rect(a *atspi.Answer) backends.Rect {
	return tr.table.at.shifted(tr.r.rect(a))
}

func (tr tableReader) columns(width int) []column {
	var indexes []int
	if width > maxColumns && tr.table.Rows > 0 && tr.table.at.browseBox == nil {
		indexes = tr.columnsInView()
	} else {
		for i := range min(width, maxColumns) {
			indexes = append(indexes, i)
		}
	}
	columns := each(len(indexes), func(i int) column { return column{indexes[i], tr.readHeader(indexes[i])} })
	headless := func(c column) bool { return c.header == nil }
	if !slices.ContainsFunc(columns, func(c column) bool { return !headless(c) }) {
		return columns
	}
	return slices.DeleteFunc(columns, headless) // these are hidden
}

// columnsInView steps along a row from each cell to the next, and so passes over hidden columns.
func (tr tableReader) columnsInView() (indexes []int) {
	area := tr.table.Bounds
	first, found := tr.firstBelow(area.Y, area.Center().X, area.X+probeStep)
	y := first.bounds.Intersect(area).Center().Y
	for x := area.X + 2; found && x < area.X+area.W && tr.r.ctx.Err() == nil; x += probeStep {
		if s, ok := tr.spotAt(x, y); ok && !slices.Contains(indexes, s.column) {
			indexes = append(indexes, s.column)
			x = max(x, s.bounds.X+s.bounds.W+2-probeStep)
		}
	}
	return indexes
}

func (tr tableReader) readHeader(column int) *element {
	r := tr.r
	var o atspi.Object
	if box := tr.table.at.browseBox; box != nil {
		o = now[atspi.Object](r, box.headers, cellIfAny, 0, column)
	} else {
		o = now[atspi.Object](r, tr.table.object, columnHeader, column)
	}
	if o.Null() {
		return nil
	}
	title := r.ask(o, name)
	bounds := r.ask(o, r.extents())
	h := newElement(o, backends.RoleHeader, column)
	h.Name = get[string](r, title)
	h.Bounds = tr.rect(bounds)
	if r.toolkit == qt || tr.transient() { // Qt too makes a new object each time that it is asked for a header
		h.Ref = refOf(tr.table.object, backends.RoleHeader+backends.Role(strconv.Itoa(column)))
	}
	if h.Bounds.Empty() {
		return nil
	}
	return h
}

func (tr tableReader) spotAt(x, y int) (s spot, ok bool) {
	t := tr.table
	cell := now[atspi.Object](tr.r, t.object, atPoint, x-t.at.shift.X, y-t.at.shift.Y)
	if cell.Null() || cell == t.object {
		return s, false
	}
	bounds := tr.r.ask(cell, tr.r.extents())
	s.row, s.column = tr.positionOf(cell)
	s.bounds = tr.rect(bounds)
	return s, s.row >= 0 && s.row < t.Rows && s.column >= 0 && !s.bounds.Empty()
}

func (tr tableReader) positionOf(cell atspi.Object) (row, column int) {
	r := tr.r
	if tr.table.at.sheet { // whose cells are too many to count in 32 bits
		return parseCellAddress(now[string](r, cell, name))
	}
	index := int(now[int32](r, cell, position))
	rowAnswer := r.ask(tr.table.object, rowAtIndex, index)
	columnAnswer := r.ask(tr.table.object, columnAtIndex, index)
	return int(get[int32](r, rowAnswer)), int(get[int32](r, columnAnswer))
}

// firstBelow tries points from a height downwards, as the top may be a header and the bottom empty.
func (tr tableReader) firstBelow(top int, xs ...int) (spot, bool) {
	if box := tr.table.at.browseBox; box != nil {
		return box.firstInView(), true
	}
	area := tr.table.Bounds
	for y := top + 2; y < area.Y+area.H && tr.r.ctx.Err() == nil; y += probeStep {
		for _, x := range xs {
			if s, ok := tr.spotAt(x, y); ok {
				return s, true
			}
		}
	}
	return spot{bounds: area}, false
}

// readRows reads outwards from a row in view, until the rows leave the table's area.
func (tr tableReader) readRows(columns []column) []*element {
	area := tr.table.Bounds
	xs := []int{area.X + probeStep, area.Center().X}
	top := area.Y
	for _, c := range columns {
		if c.header == nil {
			continue
		}
		if shown := c.header.Bounds.Intersect(area); !shown.Empty() {
			xs = []int{shown.Center().X}
			top = shown.Y + shown.H
		}
	}
	start, _ := tr.firstBelow(top, xs...)
	page := area.H/max(start.bounds.H, 1) + 2
	var rows []*element
	for next := start.row; next < tr.table.Rows; {
		batch := each(min(page, tr.table.Rows-next), func(i int) *element { return tr.readRow(next+i, columns) })
		next += len(batch)
		goesOn := batch[len(batch)-1] != nil
		rows = append(rows, compact(batch)...)
		if goesOn {
			continue
		}
		if len(rows) == 0 || next >= tr.table.Rows || tr.table.at.browseBox != nil {
			break
		}
		// A filter may hide any number of rows between two that show.
		last := rows[len(rows)-1].Bounds
		below, found := tr.spotAt(xs[0], last.Y+last.H+probeStep/2)
		if !found || below.row < next || !area.Contains(backends.Point{X: xs[0], Y: last.Y + last.H + probeStep/2}) {
			break
		}
		next = below.row
	}
	for previous := start.row - 1; previous >= 0; previous-- {
		row := tr.readRow(previous, columns)
		if row == nil {
			break
		}
		rows = slices.Insert(rows, 0, row)
	}
	return rows
}

// readRow gives nil for a row that is out of view.
func (tr tableReader) readRow(index int, columns []column) *element {
	r := tr.r
	asked := make([]*atspi.Answer, len(columns))
	for i, c := range columns {
		asked[i] = tr.askCell(index, c)
	}
	var cells, headers []*element
	for i, answer := range asked {
		if o := get[atspi.Object](r, answer); !o.Null() {
			cells = append(cells, newElement(o, backends.RoleCell, columns[i].index))
			headers = append(headers, columns[i].header)
		}
	}
	bounds := tr.placeCells(cells, headers)
	if bounds.Empty() {
		return nil
	}
	cellReader{r}.fill(cells, tr.table.at)
	first := cells[0]
	row := &element{object: first.object}
	row.Node = backends.Node{
		Ref:    refOf(first.object, backends.RoleRow),
		Role:   backends.RoleRow,
		Index:  index,
		Bounds: bounds,
		State:  first.State & (backends.Selected | backends.Expandable | backends.Expanded),
	}
	if tr.transient() {
		row.Ref = refOf(tr.table.object, backends.Role(fmt.Sprintf("row.%d", index)))
		for _, cell := range cells {
			cell.Ref = refOf(tr.table.object, backends.Role(fmt.Sprintf("cell.%d.%d", index, cell.Index)))
		}
	}
	row.Children = items(cells)
	return row
}

func (tr tableReader) askCell(row int, c column) *atspi.Answer {
	switch t := tr.table; {
	case t.at.browseBox != nil:
		return t.at.browseBox.askCell(tr.r, t, row, c)
	case tr.transient():
		return tr.r.ask(t.object, cellAtNow, row, c.index)
	}
	return tr.r.ask(tr.table.object, cellAt, row, c.index)
}

// placeCells gives the part of a row that is in view. Under headers, one cell's place gives them all.
func (tr tableReader) placeCells(cells, headers []*element) (row backends.Rect) {
	area := tr.table.Bounds
	asked := make([]*atspi.Answer, len(cells))
	for i, cell := range cells {
		if headers[i] == nil {
			asked[i] = tr.r.ask(cell.object, tr.r.extents())
		} else if !headers[i].Bounds.Intersect(area).Empty() {
			asked[i] = tr.r.ask(cell.object, tr.r.extents())
			break
		}
	}
	var strip backends.Rect
	for i, cell := range cells {
		cell.Bounds = tr.rect(asked[i])
		strip = strip.Union(cell.Bounds)
	}
	if strip.Empty() {
		return backends.Rect{}
	}
	top := area.Y
	for i, cell := range cells {
		if header := headers[i]; header != nil {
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
	if tr.transient() { // its place says nothing of what surrounds it now
		return nil
	}
	status := r.ask(t.object, state)
	bounds := r.ask(t.object, r.extents())
	width := r.ask(t.object, columnCount)
	index, _ := tr.positionOf(cell)
	if index < 0 || !r.state(status).has(isShowing) || tr.rect(bounds) != t.Bounds {
		return nil
	}
	row := tr.readRow(index, tr.columns(int(get[int32](r, width))))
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
