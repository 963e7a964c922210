package reading_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

func stream(rows []source.Row) reading.Rows {
	return reading.Stream(func(yield func(source.Row) bool) error {
		slices.Values(rows)(yield)
		return nil
	})
}

func TestSubtractLeavesWhatOnlyOneSideHas(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	table := &source.Table{Columns: []source.Column{{Name: "a"}, {Name: "b"}}}
	// These differ only in kind, or in where one value ends and the next begins.
	value := rapid.SampledFrom([]source.Value{
		{}, {Kind: source.Text}, {Kind: source.Text, Text: "1"}, {Kind: source.Number, Text: "1"},
		{Kind: source.Text, Text: "11"},
	})
	rows := rapid.SliceOf(rapid.Custom(func(t *rapid.T) source.Row {
		return source.Row{"a": value.Draw(t, "a"), "b": value.Draw(t, "b")}
	}))
	rapid.Check(t, func(t *rapid.T) {
		before := rows.Draw(t, "before")
		after := rows.Draw(t, "after")
		gone, came, err := reading.Subtract(table, stream(before), stream(after))
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range slices.Concat(before, after, gone, came) {
			gained := count(after, row) - count(before, row)
			if count(came, row) != max(gained, 0) || count(gone, row) != max(-gained, 0) {
				t.Fatalf("%v went and %v came", gone, came)
			}
		}
	})
}

func count(rows []source.Row, like source.Row) (n int) {
	for _, row := range rows {
		if maps.Equal(row, like) {
			n++
		}
	}
	return n
}
