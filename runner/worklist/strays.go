package worklist

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/worklist/table"
)

// emptyRows gives the positions of the rows that have nothing to enter, such as a second line of the header or a
// remark beside the list.
func emptyRows(t *table.Table, keep []int) (rows []int) {
	if t.Nested {
		return nil
	}
	columns := slices.Collect(maps.Values(t.Index))
	for row := range t.Len() {
		filled := func(column int) bool { return t.Cell(row, column) != table.Cell{} }
		if !slices.ContainsFunc(columns, filled) && !slices.Contains(keep, t.Number(row)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// strayFinder tells headings, footnotes and a template's unused rows from records. Each has one value alone,
// where the records have more.
type strayFinder struct {
	layout *layout
	table  *table.Table
	// always lists the parameters, other than ticks and the fields of lines, that every record so far fills.
	always []string
	// records counts the rows that are plainly records, and lone has the positions of those with one value.
	records int
	lone    []int
}

// checkStrays adds a fault for each row that may be no record.
func checkStrays(l *layout, t *table.Table, found *faults) {
	if t.Nested {
		return
	}
	f := strayFinder{layout: l, table: t}
	f.always = slices.DeleteFunc(slices.Clone(l.fromFile), func(name string) bool {
		return l.inLine(name) || l.flow.Params[name].Type == bundles.Boolean
	})
	for row := range t.Len() {
		f.observe(row)
	}
	previous := -1
	for _, row := range f.lone {
		apart := row > 0 && (row-1 == previous || t.Number(row) > t.Number(row-1)+1)
		if f.records > 0 && f.isStray(row, apart) {
			const text = "row %d has only one value, so it may be a heading or a note; " +
				"delete it, or add --keep-row %[1]d if it is a record"
			found.add(fmt.Errorf(text, t.Number(row)))
			previous = row
		}
	}
}

func (f *strayFinder) fills(row int, param string) bool {
	return f.table.Cell(row, f.table.Index[f.layout.header(param)]) != table.Cell{}
}

// observe takes a row that the user has kept for a record, so it speaks for the others like it.
func (f *strayFinder) observe(row int) {
	values := 0
	startsRecord := false
	for _, name := range f.layout.fromFile {
		if f.fills(row, name) {
			values++
			startsRecord = startsRecord || !f.layout.inLine(name)
		}
	}
	switch {
	case !startsRecord:
	case values == 1 && !slices.Contains(f.layout.options.KeepRows, f.table.Number(row)):
		f.lone = append(f.lone, row)
	default:
		f.records++
		if values < len(f.layout.fromFile) {
			f.always = slices.DeleteFunc(f.always, func(name string) bool { return !f.fills(row, name) })
		}
	}
}

// isStray allows a row to lack one text, as a record with no remark does, unless it stands apart from the records.
func (f *strayFinder) isStray(row int, apart bool) bool {
	lacks := slices.DeleteFunc(slices.Clone(f.always), func(name string) bool { return f.fills(row, name) })
	if len(lacks) != 1 {
		return len(lacks) > 1
	}
	kind := f.layout.flow.Params[lacks[0]].Type
	return apart || kind == bundles.Number || kind == bundles.Date
}
