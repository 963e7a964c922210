package document

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestWhatIsTooLargeIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"nested more than 64": strings.Repeat(`{"a":`, 65) + "1" + strings.Repeat("}", 65),
		"damaged":             strings.Repeat(`{"a":`, 100_000),
		"1024 bytes":          `{"` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("0,", 10_000) + "0]}",
		"250000 values":       `{"a": [` + strings.Repeat("0,", maxValues) + "0]}",
		"200000 records":      "[" + strings.Repeat("{},", 10_000_000) + "{}]",
	} {
		if _, err := AppendRecords(nil, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func leaves(v any) (n int) {
	switch v := v.(type) {
	case map[string]any:
		for _, member := range v {
			n += leaves(member)
		}
	case []any:
		for _, element := range v {
			n += leaves(element)
		}
	}
	return max(n, 1)
}

func FuzzEveryValueGetsAPathOfItsOwn(f *testing.F) {
	f.Add([]byte(`{"a.b": 1, "a": {"b": 2.50, "": [null, [], {}]}, "a\\": {"b": "x"}}`))
	f.Add([]byte(`{"a": 1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		row, err := Flatten(data)
		if err != nil {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(string(data)))
		decoder.UseNumber()
		var object map[string]any
		if !json.Valid(data) || decoder.Decode(&object) != nil || len(object) > 0 && len(row) != leaves(object) {
			t.Fatalf("%s gave %v", data, row)
		}
	})
}
