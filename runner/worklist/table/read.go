package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/internal/boundedfile"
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

	// headerOnly leaves the rows of a delimited file or a workbook unread.
	headerOnly bool
}

// HasColumns reports whether a file can be read as far as its header, and has some columns.
func HasColumns(ctx context.Context, path string, columns ...string) bool {
	_, err := Read(ctx, path, Want{Columns: columns, headerOnly: true})
	return err == nil
}

// Read reads a file. Its kind follows from its name, or else from how it starts.
func Read(ctx context.Context, path string, want Want) (*Table, error) {
	content, err := boundedfile.Open(path, MaxBytes)
	if errors.Is(err, boundedfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w; split it", err)
	}
	if err != nil {
		return nil, err
	}
	defer content.Close()
	file := io.NewSectionReader(interruptible{ctx, content}, 0, content.Size())
	t, err := parse(file, strings.ToLower(filepath.Ext(path)), want)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// interruptible fails each read once its context has ended.
type interruptible struct {
	ctx  context.Context
	file io.ReaderAt
}

func (i interruptible) ReadAt(p []byte, offset int64) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.file.ReadAt(p, offset)
}

func parse(file *io.SectionReader, extension string, want Want) (*Table, error) {
	t, err := readAnyKind(file, extension, want)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 && !want.headerOnly {
		return nil, errors.New("it has no rows below its header")
	}
	return t, nil
}

// How a workbook's file starts: one of before 2007 or with a password, and a later one.
const (
	compoundFileMark = "\xd0\xcf\x11\xe0"
	zipMark          = "PK\x03\x04"
)

func readAnyKind(file *io.SectionReader, extension string, want Want) (*Table, error) {
	mark := make([]byte, len(zipMark))
	_, _ = file.ReadAt(mark, 0) // A shorter file is text, and any other fault comes again.
	switch {
	case string(mark) == compoundFileMark, extension == ".numbers":
		return nil, errors.New("this kind of workbook cannot be read; save it as .xlsx with no password, or as CSV")
	case string(mark) == zipMark:
		return readWorkbook(file, want)
	}
	text, err := newTextFile(file, want.Encoding)
	if err != nil {
		return nil, err
	}
	switch start := bytes.TrimSpace(text.head); {
	case len(start) == 0:
		return nil, errEmpty
	case isJSON(extension, start[0]):
		return readJSON(text, want)
	default:
		return readDelimited(text, want)
	}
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

// textFile is a file that can be read from its start any number of times, as UTF-8.
type textFile struct {
	file     *io.SectionReader
	encoding encoding.Encoding
	// head is its start, which holds at least one line.
	head []byte
}

func newTextFile(file *io.SectionReader, name string) (text *textFile, err error) {
	text = &textFile{file: file, encoding: encoding.Nop}
	if name != "" {
		if text.encoding, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("unknown encoding %q; use a name such as windows-1252 or shift_jis", name)
		}
	}
	text.head, err = io.ReadAll(io.LimitReader(text.open(), MaxLine+1))
	return text, err
}

const readSize = 64 << 10

// lineAt gives the line that holds a byte of the text, from one.
func (t *textFile) lineAt(offset int64) int {
	before := bufio.NewReader(io.LimitReader(t.open(), offset))
	line := 1
	for b, err := before.ReadByte(); err == nil; b, err = before.ReadByte() {
		if b == '\n' {
			line++
		}
	}
	return line
}

// open starts at the beginning. A byte-order mark overrules the encoding that is named.
func (t *textFile) open() io.Reader {
	content := bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.file.Size()), readSize)
	return transform.NewReader(content, unicode.BOMOverride(t.encoding.NewDecoder()))
}
