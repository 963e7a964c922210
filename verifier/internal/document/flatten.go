package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// Limits on one record. Each value's path repeats its parents', so a short text can make a huge row.
const (
	maxDepth  = 64
	maxPath   = 1024
	maxValues = 250_000
)

// Flatten gives every value of a JSON object a path, such as name.0.family. A
// number keeps its digits, and an empty list or object is a value of its own.
func Flatten(data []byte) (source.Row, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8 text")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var object map[string]any
	err := decoder.Decode(&object)
	if err != nil || object == nil || len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, errors.New("a record is not one JSON object")
	}
	row := source.Row{}
	return row, flattenObject(row, "", object, 0)
}

// A dot in a key is escaped, so that {"a.b": 1} is not {"a": {"b": 1}}.
var escapeKey = strings.NewReplacer(`\`, `\\`, ".", `\.`)

func flattenObject(row source.Row, prefix string, object map[string]any, depth int) error {
	for key, value := range object {
		if err := flatten(row, prefix+escapeKey.Replace(key), value, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func flatten(row source.Row, path string, value any, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("a record is nested more than %d deep", maxDepth)
	}
	if len(path) > maxPath || len(row) >= maxValues {
		return fmt.Errorf("a record has a path of more than %d bytes, or more than %d values", maxPath, maxValues)
	}
	switch v := value.(type) {
	case nil:
		row[path] = source.Value{}
	case string:
		row[path] = source.Value{Kind: source.Text, Text: v}
	case json.Number:
		row[path] = source.Value{Kind: source.Number, Text: v.String()}
	case bool:
		row[path] = source.Value{Kind: source.Bool, Text: strconv.FormatBool(v)}
	case map[string]any:
		if len(v) == 0 {
			row[path] = source.Value{Kind: source.Other, Text: "{}"}
		}
		return flattenObject(row, path+".", v, depth)
	case []any:
		if len(v) == 0 {
			row[path] = source.Value{Kind: source.Other, Text: "[]"}
		}
		for i, element := range v {
			if err := flatten(row, path+"."+strconv.Itoa(i), element, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// AppendRecords adds the row of a JSON object, or one for each object in a list. The JSON must be valid.
func AppendRecords(rows []source.Row, value json.RawMessage) ([]source.Row, error) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	if bytes.HasPrefix(bytes.TrimSpace(value), []byte("[")) {
		_, _ = decoder.Token() // It is that bracket.
	}
	for decoder.More() {
		var record json.RawMessage
		if err := decoder.Decode(&record); err != nil {
			return nil, fmt.Errorf("the JSON is damaged: %w", err)
		}
		row, err := Flatten(record)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
		if len(rows) > reading.MaxRows {
			return nil, ErrTooMany
		}
	}
	return rows, nil
}
