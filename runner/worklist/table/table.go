package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits, each several times that of any real list.
const (
	MaxBytes   = 256 << 20
	MaxRows    = 1_000_000
	MaxColumns = 2000
	// MaxCells counts empty cells too, since each takes memory.
	MaxCells = 30_000_000
	// MaxLine is the longest line of a delimited file, and MaxCell the longest cell of a wanted column, in bytes.
	MaxLine = 1 << 20
	MaxCell = 128 << 10
)

var (
	errRows  = fmt.Errorf("it has more than %d rows; split it", MaxRows)
	errCells = fmt.Errorf("it has more than %d cells; split it, or remove the columns that are not needed", MaxCells)
	errKeys  = fmt.Errorf("it has more than %d different keys", MaxColumns)
)

// Want says what a file must hold, and how to read it.
type Want struct {
	// Columns must all be in the header.
	Columns []string
	// Lists names the keys under which a JSON record may nest further records, each with its columns.
	Lists map[string][]string
	// Encoding is that of a text file with no byte-order mark. The default is UTF-8.
	Encoding string
	// Sheet names a workbook's sheet. The default is the one that has the columns.
	Sheet string
}

// Table is a file's header and the rows below it, without the blank ones.
type Table struct {
	Header []string
	// Index gives the position in Header of each wanted column.
	Index map[string]int
	Rows  []Row
	// Separator is that of a delimited file, and else zero.
	Separator rune
	// Nested is set when the file itself says which rows make one record. They then share a Number.
	Nested bool
	// Notes tell of what was left out.
	Notes []string
}

// Row has a cell for each column of the header.
type Row struct {
	// Number is the row's as a spreadsheet shows it, or a JSON record's position from one.
	Number int
	Cells  []Cell
}

// Cell is one value.
type Cell struct {
	// Text is what a person sees, without space at either end.
	Text string
	// Exact is the number, or the YYYY-MM-DD date, where the file stores one as such. A date may have
	// a time of day after it.
	Exact string
}

// Read reads a file. Its kind follows from its name, or else from how it starts.
func Read(path string, want Want) (*Table, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	t, err := parse(data, strings.ToLower(filepath.Ext(path)), want)
	if err == nil {
		err = t.tidy()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d MB; split it", path, MaxBytes>>20)
	}
	return data, err
}

func parse(data []byte, extension string, want Want) (*Table, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")), extension == ".ods", extension == ".numbers":
		return nil, errors.New("this kind of workbook cannot be read; save it as .xlsx with no password, or as CSV")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, want)
	}
	decoder := transform.Transformer(transform.Nop)
	if want.Encoding != "" {
		named, err := htmlindex.Get(want.Encoding)
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252 or shift_jis", want.Encoding)
		}
		decoder = named.NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	start := bytes.TrimSpace(data)
	switch {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson",
		extension != ".csv" && extension != ".tsv" && (start[0] == '{' || start[0] == '['):
		return readJSON(data, want)
	}
	return readDelimited(data, want)
}

const encodingAdvice = "save the file as UTF-8, or name its encoding, as in --encoding windows-1252"

func undecodable(text string) bool {
	return strings.ContainsRune(text, utf8.RuneError) || strings.ContainsRune(text, 0)
}

func (t *Table) add(row Row) error {
	switch {
	case len(t.Rows) == MaxRows:
		return errRows
	case len(t.Rows)*len(t.Header) >= MaxCells:
		return errCells
	}
	t.Rows = append(t.Rows, row)
	return nil
}

// Errorf says what is wrong with a cell.
func (t *Table) Errorf(row Row, column int, format string, args ...any) error {
	return fmt.Errorf("row %d, column %q: %w", row.Number, t.Header[column], fmt.Errorf(format, args...))
}
