package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/words"
)

// The size of a sheet, in the programs that allow the most.
const (
	sheetRows    = 1 << 24
	sheetColumns = 1 << 14
)

var errOffSheet = errors.New("a cell lies outside any sheet, or out of order")

// workbook takes a file's sheets as its reader meets them, and finds the one that holds the list.
type workbook struct {
	want  Want
	names []string
	// sheets are those that may be the list.
	sheets []*sheet
}

func readWorkbook(file *io.SectionReader, want Want) (*Table, error) {
	parts, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	book := &workbook{want: want}
	read := readXLSX
	if parts.find(odsContent) >= 0 {
		read = readODS
	}
	if err := read(parts, book); err != nil {
		return nil, damaged(err)
	}
	s, err := book.pick()
	if err != nil {
		return nil, err
	}
	if s.err != nil {
		return nil, fmt.Errorf("sheet %q: %w", s.name, s.err)
	}
	s.table.merge(s.merged)
	return s.table, nil
}

// read has fill give it a sheet's rows, if that is the sheet that is asked for or, when none is, a visible one.
func (b *workbook) read(name string, visible bool, fill func(*sheet) error) error {
	b.names = append(b.names, name)
	asked := strings.EqualFold(name, b.want.Sheet) || b.want.Sheet == "" && visible
	if !asked {
		return nil
	}
	s := &sheet{name: name, wanted: b.want.Columns}
	s.headerOnly = b.want.headerOnly || slices.ContainsFunc(b.sheets, (*sheet).fits)
	b.sheets = append(b.sheets, s)
	if err := fill(s); err != nil && !errors.Is(err, errEnough) {
		return fmt.Errorf("sheet %q, after row %d: %w", name, s.last, err)
	}
	if s.table == nil {
		s.table, s.err = s.header.table(s.wanted)
	}
	return nil
}

// pick finds the one sheet that has the columns, or else the one that comes nearest.
func (b *workbook) pick() (*sheet, error) {
	switch {
	case len(b.sheets) == 0 && b.want.Sheet == "":
		return nil, errors.New("it has no visible sheet")
	case len(b.sheets) == 0:
		return nil, fmt.Errorf("there is no sheet %q; it has %q", b.want.Sheet, b.names)
	}
	best := b.sheets[0]
	var fitting []string
	for _, s := range b.sheets {
		if s.fits() {
			fitting = append(fitting, strconv.Quote(s.name))
		}
		if s.header.names != nil && s.header.beats(best.header) {
			best = s
		}
	}
	if len(fitting) > 1 {
		return nil, fmt.Errorf("the sheets %s each have the columns; pick one with --sheet", words.List(fitting))
	}
	for _, s := range b.sheets {
		if best.fits() && s.header.misspelt(s.wanted) {
			const text = "sheet %q has the columns, and so has %q but for the spelling of %s; pick one with --sheet"
			return nil, fmt.Errorf(text, best.name, s.name, words.List(s.header.missing))
		}
	}
	return best, nil
}

// sheet makes a table of the rows that a reader gives it.
type sheet struct {
	name   string
	wanted []string
	// headerOnly is set when its rows are not wanted, or another sheet has the columns so that they cannot be used.
	headerOnly bool
	// header is the best one so far.
	header header
	// table is nil until a row has all the columns.
	table  *Table
	merged []area
	// last is the number of the last row.
	last int
	err  error
}

func (s *sheet) fits() bool { return s.header.names != nil && len(s.header.missing) == 0 }

// add takes a row, and does not keep the slice. It returns errEnough when further rows change nothing.
func (s *sheet) add(number int, hidden bool, cells []Cell) error {
	if number <= s.last || number > sheetRows {
		return errOffSheet
	}
	s.last = number
	if s.table == nil {
		return s.tryHeader(number, cells)
	}
	cells = cells[:min(len(cells), len(s.table.Header))]
	if !slices.ContainsFunc(cells, func(c Cell) bool { return c != Cell{} }) {
		return nil
	}
	cells = append(cells, make([]Cell, len(s.table.Header)-len(cells))...)
	s.err = s.table.add(number, hidden, cells)
	if s.err != nil {
		return errEnough
	}
	return nil
}

func (s *sheet) tryHeader(number int, cells []Cell) error {
	if number > titleRows {
		return errEnough
	}
	var names []string
	for _, c := range cells {
		names = append(names, c.Text)
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	if h := newHeader(number, names, s.wanted); h.beats(s.header) {
		s.header = h
	}
	if !s.fits() {
		return nil
	}
	s.table, s.err = s.header.table(s.wanted)
	if s.err != nil || s.headerOnly {
		return errEnough
	}
	return nil
}

// merge notes cells that show as one.
func (s *sheet) merge(a area) error {
	if a.top > a.bottom || a.left > a.right || len(s.merged) == MaxRows {
		return errOffSheet
	}
	s.merged = append(s.merged, a)
	return nil
}

// significantDigits is how many a spreadsheet works to. The rest of what it stores is binary noise.
const significantDigits = 15

// numberCell is a cell that stores a number and shows it as some text. With no text, it shows the number.
func numberCell(value float64, shown string) Cell {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', significantDigits, 64), 64)
	c := Cell{Text: shown, Exact: strconv.FormatFloat(value, 'f', -1, 64)}
	whole, _, _ := strings.Cut(strings.TrimPrefix(c.Exact, "-"), ".")
	if len(whole) > significantDigits {
		c.flaw = rounded
	}
	if c.Text == "" || strings.Contains(c.Text, "E+") {
		c.Text = c.Exact
	}
	return c
}

// dayZero is the date that spreadsheets make of a zero, such as a formula gives for an empty cell.
const dayZero = "1899-12-30"

// dateCell is a cell that stores a date, given as in ISO 8601. With no text, it shows the date.
func dateCell(stored, shown string) Cell {
	day, clock, _ := strings.Cut(stored, "T")
	if strings.Trim(clock, "0:.Z") != "" {
		day += " " + clock
	}
	if day == dayZero {
		return numberCell(0, shown)
	}
	return Cell{Text: cmp.Or(shown, day), Exact: day}
}
