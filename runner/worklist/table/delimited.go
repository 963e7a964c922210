package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// separatorLine is how a file tells a spreadsheet its separator.
var separatorLine = regexp.MustCompile(`^"?sep=([^\r\n"])"?\r?\n`)

func readDelimited(data []byte, want Want) (*Table, error) {
	if !bytes.ContainsRune(data, '\n') {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	for line := range bytes.Lines(data) {
		if len(line) > MaxLine {
			return nil, fmt.Errorf("it has a line of more than %d MB, so it is not a table", MaxLine>>20)
		}
	}
	separators := ",;\t|"
	if m := separatorLine.FindSubmatch(data); m != nil {
		separators = string(m[1])
		data = data[len(m[0]):]
	}
	best, separator := findHeader(data, separators, want.Columns)
	t, err := best.table(want.Columns)
	if err != nil {
		return nil, err
	}
	t.Separator = separator
	rows := newDelimitedTable(t, best.number)
	err = rows.fill(newRecords(data, separator, false))
	// A quote inside a cell, as in 5" pipe, is text. Allowing it also allows a quote that never closes, so it
	// comes second.
	if errors.Is(err, csv.ErrBareQuote) {
		err = rows.fill(newRecords(data, separator, true))
	}
	return t, err
}

// findHeader tries each separator on the file's first rows.
func findHeader(data []byte, separators string, wanted []string) (best header, separator rune) {
	for _, s := range separators {
		var rows [][]string
		var numbers []int
		r := newRecords(data, s, true)
		for len(rows) < titleRows && r.next() == nil {
			rows = append(rows, slices.Clone(r.fields))
			numbers = append(numbers, r.number)
		}
		if h := bestHeader(rows, numbers, wanted); h.beats(best) {
			best = h
			separator = s
		}
	}
	return best, separator
}

// records reads a delimited file, and numbers its rows as a spreadsheet does.
type records struct {
	reader *csv.Reader
	fields []string
	number int
	// wrapped counts the line breaks inside cells so far.
	wrapped int
}

func newRecords(data []byte, separator rune, lazy bool) *records {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = lazy
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t'
	return &records{reader: r}
}

func (r *records) next() (err error) {
	r.fields, err = r.reader.Read()
	var syntax *csv.ParseError
	if errors.As(err, &syntax) {
		r.number = syntax.StartLine - r.wrapped
		return fmt.Errorf("row %d, column %d: %w; a cell that holds a quote is quoted whole, with that quote doubled",
			r.number, len(r.fields)+1, syntax.Err)
	}
	if err != nil {
		return err
	}
	line, _ := r.reader.FieldPos(0)
	r.number = line - r.wrapped
	for _, field := range r.fields {
		r.wrapped += strings.Count(field, "\n")
	}
	return nil
}

// delimitedTable is a table while a delimited file's rows are added to it. All must have one width, since a cell
// too many or too few shifts the others into the wrong columns.
type delimitedTable struct {
	*Table
	headerRow int
	// width counts the columns up to the last that has a name.
	width int
}

func newDelimitedTable(t *Table, headerRow int) delimitedTable {
	width := len(t.Header)
	for t.Header[width-1] == "" {
		width--
	}
	return delimitedTable{Table: t, headerRow: headerRow, width: width}
}

// fill takes the rows below the header, in place of any that it has.
func (t delimitedTable) fill(r *records) error {
	t.Rows = nil
	var widths []int
	for {
		err := r.next()
		switch {
		case errors.Is(err, io.EOF):
			return t.checkWidths(widths)
		case r.number <= t.headerRow:
			continue
		case err != nil:
			return err
		}
		row, err := t.row(r)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Text != "" }) {
			continue
		}
		widths = append(widths, len(r.fields))
		if err := t.add(row); err != nil {
			return err
		}
	}
}

// row makes a row of the record that was read last.
func (t delimitedTable) row(r *records) (Row, error) {
	row := Row{Number: r.number, Cells: make([]Cell, len(t.Header))}
	for i, field := range r.fields {
		field = strings.TrimSpace(field)
		switch {
		case field == "":
			continue
		case i >= t.width:
			return row, t.wrongWidth(row, len(r.fields))
		case r.reader.LazyQuotes && swallowsRows(field, t.Separator):
			return row, t.Errorf(row, i, "a quote opens here, and it is not clear where it closes")
		}
		row.Cells[i].Text = field
	}
	return row, nil
}

// swallowsRows reports whether a cell looks like several rows behind a quote that never closed.
func swallowsRows(field string, separator rune) bool {
	return strings.Contains(field, "\n") && strings.ContainsRune(field, separator) && strings.Contains(field, `"`)
}

// checkWidths allows empty cells past the header's end, or a header with such, only when every row agrees.
func (t delimitedTable) checkWidths(widths []int) error {
	if len(widths) > 1 && slices.Min(widths) == slices.Max(widths) && widths[0] >= t.width {
		return nil
	}
	for i, width := range widths {
		if width != len(t.Header) && width != t.width {
			return t.wrongWidth(t.Rows[i], width)
		}
	}
	return nil
}

func (t delimitedTable) wrongWidth(row Row, width int) error {
	if width < t.width {
		return t.Errorf(row, width, "the row ends before this column: it has %d of the header's %d cells",
			width, t.width)
	}
	return fmt.Errorf(
		"row %d, column %d: the row has more cells than the header's %d; a cell that holds %q must be in quotes",
		row.Number, t.width+1, t.width, t.Separator)
}
