package document

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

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
