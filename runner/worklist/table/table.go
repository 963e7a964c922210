package table

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/internal/boundedfile"
	"github.com/reprise/reprise/internal/lexicon"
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
	errEmpty = errors.New("the file is empty")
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
	data, err := boundedfile.Read(path, MaxBytes)
	if errors.Is(err, boundedfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w; split it", err)
	}
	if err != nil {
		return nil, err
	}
	t, err := parse(data, strings.ToLower(filepath.Ext(path)), want)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func parse(data []byte, extension string, want Want) (*Table, error) {
	t, err := readAnyKind(data, extension, want)
	if err != nil {
		return nil, err
	}
	return t, t.tidy()
}

// How a workbook's file starts: one of before 2007 or with a password, and a later one.
const (
	compoundFileMark = "\xd0\xcf\x11\xe0"
	zipMark          = "PK\x03\x04"
)

func readAnyKind(data []byte, extension string, want Want) (*Table, error) {
	switch {
	case bytes.HasPrefix(data, []byte(compoundFileMark)), extension == ".ods", extension == ".numbers":
		return nil, errors.New("this kind of workbook cannot be read; save it as .xlsx with no password, or as CSV")
	case bytes.HasPrefix(data, []byte(zipMark)):
		return readWorkbook(data, want)
	}
	text, err := decode(data, want.Encoding)
	if err != nil {
		return nil, err
	}
	trimmed := bytes.TrimSpace(text)
	switch {
	case len(trimmed) == 0:
		return nil, errEmpty
	case isJSON(extension, trimmed[0]):
		return readJSON(text, want)
	default:
		return readDelimited(text, want)
	}
}

// decode gives text as UTF-8. A byte-order mark overrules the encoding that is named.
func decode(data []byte, encoding string) ([]byte, error) {
	decoder := transform.Transformer(transform.Nop)
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252 or shift_jis", encoding)
		}
		decoder = named.NewDecoder()
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(decoder), data)
	return text, err
}

func isJSON(extension string, firstByte byte) bool {
	switch extension {
	case ".json", ".jsonl", ".ndjson":
		return true
	case ".csv", ".tsv":
		return false
	default:
		return firstByte == '{' || firstByte == '['
	}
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

var (
	totalLabel = lexicon.Pattern(`^{total}:?$`)
	ruler      = regexp.MustCompile(`^[-=_:+ ]{3,}$`)
	// formulaError is what a spreadsheet shows in place of a value that it could not compute or fit.
	formulaError = regexp.MustCompile(`^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{3,})$`)
)

// maxTotalLabel is more bytes than a total's label has in any language. It spares long cells the pattern.
const maxTotalLabel = 48

// tidy drops the rows that are no records, and refuses cells that hold no value.
func (t *Table) tidy() error {
	t.Rows = slices.DeleteFunc(t.Rows, t.isDecoration)
	if n := len(t.Rows); n > 1 && t.isTotal(t.Rows[n-1]) {
		t.Notes = append(t.Notes, fmt.Sprintf("Row %d is a total, and is left out.", t.Rows[n-1].Number))
		t.Rows = t.Rows[:n-1]
	}
	if len(t.Rows) == 0 {
		return errors.New("it has no rows below its header")
	}
	wanted := make([]bool, len(t.Header))
	for _, i := range t.Index {
		wanted[i] = true
	}
	for _, row := range t.Rows {
		if t.isTotal(row) {
			return fmt.Errorf("row %d looks like a total, not a record; remove it", row.Number)
		}
		for i, c := range row.Cells {
			switch {
			case undecodable(c.Text):
				return t.Errorf(row, i, "it holds bytes that are not text; %s", encodingAdvice)
			case wanted[i] && len(c.Text) > MaxCell:
				return t.Errorf(row, i, "it holds more than %d KB", MaxCell>>10)
			case wanted[i] && strings.HasPrefix(c.Text, "#") && formulaError.MatchString(c.Text):
				return t.Errorf(row, i, "%s is a spreadsheet's error, not a value", c.Text)
			}
		}
	}
	return nil
}

// isDecoration reports whether a row is a ruled line, or the header again.
func (t *Table) isDecoration(row Row) bool {
	ruled := true
	repeats := true
	for i, c := range row.Cells {
		ruled = ruled && (c.Text == "" || ruler.MatchString(c.Text))
		repeats = repeats && c.Text == t.Header[i]
	}
	return (ruled || repeats) && len(row.Cells) > 1
}

// isTotal reports whether a row says "Total" first, and has nothing after that but sums and gaps.
func (t *Table) isTotal(row Row) bool {
	first := slices.IndexFunc(row.Cells, func(c Cell) bool { return c.Text != "" })
	if first < 0 || len(row.Cells) < 2 {
		return false
	}
	label := row.Cells[first].Text
	if len(label) > maxTotalLabel || !totalLabel().MatchString(label) {
		return false
	}
	gaps := first > 0
	for i, c := range row.Cells[first+1:] {
		if strings.ContainsFunc(c.Text, unicode.IsLetter) {
			return false
		}
		gaps = gaps || c.Text == "" && t.Header[first+1+i] != ""
	}
	return gaps
}
