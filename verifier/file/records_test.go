package file

import (
	"bytes"
	"errors"
	"testing"

	"github.com/reprise/reprise/verifier/internal/document"
)

func TestTooManyLinesAreRefused(t *testing.T) {
	if _, err := delimited(bytes.Repeat([]byte("a\n"), maxRecordFile/2)); !errors.Is(err, document.ErrTooMany) {
		t.Error(err)
	}
}

func FuzzRecords(f *testing.F) {
	for _, text := range []string{"id;name\r\n1;\"a;\"\"b\"\n", "a,a\n1,2", "a\tb\n1", `[{"id": 1}] {"id": 2}`, "[[]]"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lines, _ := delimited(data)
		for _, row := range lines {
			if len(row) != len(lines[0]) {
				t.Fatalf("the rows of %q differ in width", data)
			}
		}
		if objects, _ := jsonRecords(data); len(objects) > bytes.Count(data, []byte("{")) {
			t.Fatalf("%q gave %d records", data, len(objects))
		}
	})
}
