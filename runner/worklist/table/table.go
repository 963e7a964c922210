package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Limits, each several times that of any real list.
const (
	MaxBytes   = 256 << 20
	MaxRows    = 1_000_000
	MaxColumns = 2000
	// MaxCells counts empty cells too, since each takes time.
	MaxCells = 30_000_000
	// MaxLine is the longest line of a delimited file, and MaxCell the longest cell of a wanted column, in bytes.
	MaxLine = 1 << 20
	MaxCell = 128 << 10
)

var (
	errEmpty = errors.New("the file is empty")
	errRows  = fmt.Errorf("it has more than %d rows; split it", MaxRows)
	errCells = fmt.Errorf("it has more than %d cells; split it, or remove the columns that are not needed", MaxCells)
	errText  = fmt.Errorf("its cells hold more than %d MB; split it", MaxBytes>>20)
	errKeys  = fmt.Errorf("it has more than %d different keys", MaxColumns)
)

// Table is a file's header and the rows below it, without the blank ones. Rows are given by position, from zero.
type Table struct {
	Header []string
	// Index gives the position in Header of each wanted column.
	Index map[string]int
	// Separator is that of a delimited file, and else zero.
	Separator rune
	// Nested is set when the file itself says which rows make one record. They then share a number.
	Nested bool

	rows []row
	// size is the bytes that the rows' cells take.
	size int
	// merges has the merged cells that lie in each column, from the top down.
	merges map[int][]merge
	// blanked columns read as empty.
	blanked []int
	scratch []byte
}

type row struct {
	number int32
	hidden bool
	cells  packedCells
}

// Len is how many rows the table has.
func (t *Table) Len() int { return len(t.rows) }

// Number is a row's as a spreadsheet shows it, or a JSON record's position from one.
func (t *Table) Number(row int) int { return int(t.rows[row].number) }

// Hidden reports whether a workbook hides a row, or filters it out.
func (t *Table) Hidden(row int) bool { return t.rows[row].hidden }

// Cell gives one cell.
func (t *Table) Cell(row, column int) Cell {
	return t.shown(row, column, t.rows[row].cells.at(column))
}

// Row gives a cell for each column of the header.
func (t *Table) Row(row int) []Cell {
	cells := make([]Cell, len(t.Header))
	rest := t.rows[row].cells
	for column := range cells {
		var stored Cell
		stored, rest = rest.cut()
		cells[column] = t.shown(row, column, stored)
	}
	return cells
}

// shown gives what a person sees in the place of a stored cell.
func (t *Table) shown(row, column int, stored Cell) Cell {
	if slices.Contains(t.blanked, column) {
		return Cell{}
	}
	number := t.Number(row)
	merges := t.merges[column]
	i, found := slices.BinarySearchFunc(merges, number, merge.compareRow)
	if !found {
		return stored
	}
	return merges[i].cellAt(number, column)
}

// Blank makes a column read as empty.
func (t *Table) Blank(column int) { t.blanked = append(t.blanked, column) }

// Drop leaves out the rows at some positions, which are in order.
func (t *Table) Drop(rows []int) {
	kept := t.rows[:0]
	for i, r := range t.rows {
		if _, dropped := slices.BinarySearch(rows, i); !dropped {
			kept = append(kept, r)
		}
	}
	t.rows = kept
}

// Errorf says what is wrong with a cell.
func (t *Table) Errorf(row, column int, format string, args ...any) error {
	return t.errorAt(t.Number(row), column, fmt.Errorf(format, args...))
}

func (t *Table) errorAt(number, column int, cause error) error {
	return fmt.Errorf("row %d, column %q: %w", number, t.Header[column], cause)
}

// add takes a row, unless it is decoration. It does not keep the slice.
func (t *Table) add(number int, hidden bool, cells []Cell) error {
	for column, c := range cells {
		if undecodable(c.Text) {
			return t.errorAt(number, column, fmt.Errorf("it holds bytes that are not text; %s", encodingAdvice))
		}
	}
	switch {
	case t.isDecoration(cells):
		return nil
	case len(t.rows) == MaxRows:
		return errRows
	case len(t.rows)*len(t.Header) >= MaxCells:
		return errCells
	case t.size > MaxBytes:
		return errText
	}
	t.scratch = pack(t.scratch[:0], cells)
	t.size += len(t.scratch)
	t.rows = append(t.rows, row{number: int32(number), hidden: hidden, cells: packedCells(t.scratch)})
	return nil
}

var ruler = regexp.MustCompile(`^[-=_:+ ]{3,}$`)

// isDecoration reports whether a row is a ruled line, or the header again.
func (t *Table) isDecoration(cells []Cell) bool {
	ruled := true
	repeats := true
	for i, c := range cells {
		ruled = ruled && c.flaw == sound && (c.Text == "" || ruler.MatchString(c.Text))
		repeats = repeats && c.Text == t.Header[i]
	}
	return (ruled || repeats) && len(cells) > 1
}

// merge notes cells that a workbook shows as one. Those that begin above the first row hold no record's value.
func (t *Table) merge(areas []area) {
	t.merges = map[int][]merge{}
	slices.SortFunc(areas, func(a, b area) int { return a.top - b.top })
	for _, a := range areas {
		top, found := slices.BinarySearchFunc(t.rows, a.top, func(r row, number int) int {
			return int(r.number) - number
		})
		if !found {
			continue
		}
		value := t.rows[top].cells.at(a.left)
		for column := a.left; column <= min(a.right, len(t.Header)-1); column++ {
			t.merges[column] = append(t.merges[column], merge{area: a, value: value})
		}
	}
}
