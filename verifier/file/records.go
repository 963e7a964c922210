package file

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

const maxRecordFile = 64 << 20

var formats = map[string]func([]byte) ([]source.Row, error){
	".csv": delimited, ".tsv": delimited, ".json": jsonRecords, ".jsonl": jsonRecords, ".ndjson": jsonRecords,
}

func holdsRecords(name string) bool { return formats[strings.ToLower(path.Ext(name))] != nil }

// records reads the files that a path or a pattern names. One that is not there yet has none.
func (f folder) records(pattern string) (rows []source.Row, err error) {
	if !fs.ValidPath(pattern) || !holdsRecords(pattern) {
		return nil, errors.New(
			`a table is "files", or the path of a .csv, .tsv, .json or .jsonl file inside the folder`,
		)
	}
	names := []string{pattern}
	if _, err := fs.Stat(f, pattern); errors.Is(err, fs.ErrNotExist) || strings.Contains(pattern, "*") {
		if names, err = fs.Glob(f, pattern); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		data, err := f.text(name)
		if err != nil {
			return nil, err
		}
		more, err := formats[strings.ToLower(path.Ext(pattern))](data)
		if err != nil {
			return nil, fmt.Errorf("in %s, %w", name, err)
		}
		rows = append(rows, more...)
		if len(rows) > reading.MaxRows {
			return nil, document.ErrTooMany
		}
	}
	return rows, nil
}

func (f folder) text(name string) ([]byte, error) {
	if info, err := fs.Stat(f, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxRecordFile {
		return nil, fmt.Errorf("%s is not an ordinary file of at most %d MiB", name, maxRecordFile>>20)
	}
	data, err := fs.ReadFile(f, name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && !utf8.Valid(data) {
		err = fmt.Errorf("%s is not UTF-8 or UTF-16 text", name)
	}
	return data, err
}

// delimited reads a table with a header. Its separator is whichever of comma,
// semicolon and tab the header has most of.
func delimited(data []byte) (rows []source.Row, err error) {
	reader := csv.NewReader(bytes.NewReader(data))
	first, _, _ := bytes.Cut(data, []byte("\n"))
	for _, separator := range ";\t" {
		if bytes.Count(first, []byte(string(separator))) > bytes.Count(first, []byte(string(reader.Comma))) {
			reader.Comma = separator
		}
	}
	header, err := reader.Read()
	for err == nil {
		var line []string
		if line, err = reader.Read(); err != nil {
			break
		}
		row := source.Row{}
		for i, column := range header {
			row[column] = text(line[i])
			if len(row) <= i {
				return nil, fmt.Errorf("two columns are named %q", column)
			}
		}
		rows = append(rows, row)
		if len(rows) > reading.MaxRows {
			err = document.ErrTooMany
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return rows, nil
}

// jsonRecords reads objects, one after another or in lists.
func jsonRecords(data []byte) (rows []source.Row, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("the JSON is damaged: %w", err)
		}
		if rows, err = document.AppendRecords(rows, value); err != nil {
			return nil, err
		}
	}
}
