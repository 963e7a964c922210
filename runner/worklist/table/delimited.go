package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// separatorLine is how a file tells a spreadsheet its separator.
var separatorLine = regexp.MustCompile(`^"?sep=([^\r\n"])"?(\r\n?|\n)`)

func readDelimited(text *textFile, want Want) (*Table, error) {
	file := delimitedFile{text: text, macLines: !bytes.ContainsRune(text.head, '\n')}
	separators := ",;\t|"
	if m := separatorLine.FindSubmatch(text.head); m != nil {
		separators = string(m[1])
		file.start = len(m[0])
	}
	best, separator, err := file.findHeader(separators, want.Columns)
	if err != nil {
		return nil, err
	}
	t, err := fillDelimited(best, want, file.records(separator, false))
	// A quote inside a cell, as in 5" pipe, is text. Allowing it also allows a quote that never closes, so it
	// comes second.
	if errors.Is(err, csv.ErrBareQuote) {
		return fillDelimited(best, want, file.records(separator, true))
	}
	return t, err
}

// delimitedFile is a text file whose rows are lines.
type delimitedFile struct {
	text *textFile
	// macLines is set when a carriage return alone ends each line.
	macLines bool
	// start is the length of the line that names the separator.
	start int
}

func (f delimitedFile) records(separator rune, lazy bool) *records {
	lines := &lineReader{text: f.text.open(), macLines: f.macLines}
	_, _ = io.CopyN(io.Discard, lines, int64(f.start)) // That much was read before.
	r := csv.NewReader(lines)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = lazy
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t'
	return &records{reader: r}
}

// findHeader tries each separator on the file's first rows.
func (f delimitedFile) findHeader(separators string, wanted []string) (best header, separator rune, err error) {
	for _, s := range separators {
		var rows [][]string
		var numbers []int
		r := f.records(s, true)
		for len(rows) < titleRows {
			err := r.next()
			if errors.Is(err, errLongLine) {
				return best, 0, err
			}
			if err != nil {
				break
			}
			rows = append(rows, slices.Clone(r.fields))
			numbers = append(numbers, r.number)
		}
		if h := bestHeader(rows, numbers, wanted); h.beats(best) {
			best = h
			separator = s
		}
	}
	return best, separator, nil
}

var errLongLine = fmt.Errorf("it has a line of more than %d MB, so it is not a table", MaxLine>>20)

// lineReader passes text on with a line feed at each line's end, and fails at a line that is too long.
type lineReader struct {
	text     io.Reader
	macLines bool
	// length is that of the line so far.
	length int
}

func (l *lineReader) Read(p []byte) (int, error) {
	n, err := l.text.Read(p)
	for i, b := range p[:n] {
		if b == '\r' && l.macLines {
			p[i] = '\n'
		}
		l.length++
		if p[i] == '\n' {
			l.length = 0
		}
		if l.length > MaxLine {
			return 0, errLongLine
		}
	}
	return n, err
}

// records reads a delimited file, and numbers its rows as a spreadsheet does.
type records struct {
	reader *csv.Reader
	fields []string
	number int
	// wrapped counts the line breaks inside cells so far.
	wrapped int
}

func (r *records) next() (err error) {
	r.fields, err = r.reader.Read()
	var syntax *csv.ParseError
	if errors.As(err, &syntax) {
		r.number = syntax.StartLine - r.wrapped
		return &quoteError{row: r.number, column: len(r.fields) + 1, cause: syntax.Err}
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

// quoteError is a quote where none can be.
type quoteError struct {
	row, column int
	cause       error
}

func (e *quoteError) Error() string {
	const advice = "a cell that holds a quote is quoted whole, with that quote doubled"
	return fmt.Sprintf("row %d, column %d: %v; %s", e.row, e.column, e.cause, advice)
}

func (e *quoteError) Unwrap() error { return e.cause }

// delimitedTable is a table while a delimited file's rows are added to it. All must have one width, since a cell
// too many or too few shifts the others into the wrong columns.
type delimitedTable struct {
	*Table
	// width counts the columns up to the last that has a name.
	width int
	// firstOfWidth gives the number of the first row that has each count of cells.
	firstOfWidth map[int]int
}

// fillDelimited takes the rows below a header.
func fillDelimited(h header, want Want, r *records) (*Table, error) {
	table, err := h.table(want.Columns)
	if err != nil || want.headerOnly {
		return table, err
	}
	table.Separator = r.reader.Comma
	t := delimitedTable{Table: table, width: len(table.Header), firstOfWidth: map[int]int{}}
	for t.Header[t.width-1] == "" {
		t.width--
	}
	cells := make([]Cell, len(t.Header))
	for {
		err := r.next()
		_, malformed := errors.AsType[*quoteError](err)
		switch {
		case errors.Is(err, io.EOF):
			return table, t.checkWidths()
		case r.number <= h.number && (err == nil || malformed):
			continue
		case err != nil:
			return nil, err
		}
		if err := t.take(r, cells); err != nil {
			return nil, err
		}
	}
}

// take adds the record that was read last, unless it is blank. Cells is room for its cells.
func (t delimitedTable) take(r *records, cells []Cell) error {
	clear(cells)
	blank := true
	for i, field := range r.fields {
		field = strings.TrimSpace(field)
		switch {
		case field == "":
			continue
		case i >= t.width:
			return t.wrongWidth(r.number, len(r.fields))
		case r.reader.LazyQuotes && swallowsRows(field, t.Separator):
			return t.errorAt(r.number, i, errors.New("a quote opens here, and it is not clear where it closes"))
		}
		cells[i].Text = field
		blank = false
	}
	if blank {
		return nil
	}
	if _, seen := t.firstOfWidth[len(r.fields)]; !seen {
		t.firstOfWidth[len(r.fields)] = r.number
	}
	return t.add(r.number, false, cells)
}

// swallowsRows reports whether a cell looks like several rows behind a quote that never closed.
func swallowsRows(field string, separator rune) bool {
	return strings.Contains(field, "\n") && strings.ContainsRune(field, separator) && strings.Contains(field, `"`)
}

// checkWidths allows empty cells past the header's end, or a header with such, only when every row agrees.
func (t delimitedTable) checkWidths() error {
	byRow := func(a, b int) int { return t.firstOfWidth[a] - t.firstOfWidth[b] }
	widths := slices.SortedFunc(maps.Keys(t.firstOfWidth), byRow)
	if len(widths) == 1 && t.Len() > 1 && widths[0] >= t.width {
		return nil
	}
	for _, width := range widths {
		if width != len(t.Header) && width != t.width {
			return t.wrongWidth(t.firstOfWidth[width], width)
		}
	}
	return nil
}

func (t delimitedTable) wrongWidth(number, width int) error {
	if width < t.width {
		const text = "the row ends before this column: it has %d of the header's %d cells"
		return t.errorAt(number, width, fmt.Errorf(text, width, t.width))
	}
	return fmt.Errorf(
		"row %d, column %d: the row has more cells than the header's %d; a cell that holds %q must be in quotes",
		number, t.width+1, t.width, t.Separator)
}
