package file

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

var formats = map[string]func([]byte) ([]source.Row, error){
	".csv": delimited, ".tsv": delimited, ".json": jsonRecords, ".jsonl": jsonRecords, ".ndjson": jsonRecords,
}

func holdsRecords(name string) bool { return formats[strings.ToLower(path.Ext(name))] != nil }

// delimited reads a table with a header.
func delimited(data []byte) (rows []source.Row, err error) {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = separator(data)
	var header []string
	for {
		line, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		case header == nil:
			header = line
			continue
		}
		row := source.Row{}
		for i, column := range header {
			if _, taken := row[column]; taken {
				return nil, fmt.Errorf("two columns are named %q", column)
			}
			row[column] = text(line[i])
		}
		rows = append(rows, row)
		if len(rows) > reading.MaxRows {
			return nil, document.ErrTooMany
		}
	}
}

// separator is whichever of comma, semicolon and tab the first line has most of.
func separator(data []byte) rune {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	count := func(r rune) int { return bytes.Count(first, []byte(string(r))) }
	best := ','
	for _, r := range ";\t" {
		if count(r) > count(best) {
			best = r
		}
	}
	return best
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
