package source

import (
	"testing"

	"pgregory.net/rapid"
)

func TestWhatHoldsAnExpectedValue(t *testing.T) {
	for _, c := range []struct {
		stored, expected Value
		want             bool
	}{
		{Value{}, Value{}, true},
		{Value{}, Value{Text, ""}, false},
		{Value{Number, "2.50"}, Value{Text, "2.5"}, true},
		{Value{Text, "2.50"}, Value{Number, "2.5"}, false},
		{Value{Number, "1"}, Value{Bool, "true"}, true},
		{Value{Number, "2"}, Value{Bool, "true"}, false},
		{Value{Number, "0"}, Value{Text, "false"}, true},
		{Value{Timestamp, "2027-01-31 09:30:00"}, Value{Text, "2027-01-31T09:30:00Z"}, true},
		{Value{Timestamp, "2027-01-31 00:00:00"}, Value{Date, "2027-01-31"}, true},
		{Value{Timestamp, "2027-01-31 09:30:00"}, Value{Date, "2027-01-31"}, false},
	} {
		if got := c.stored.Holds(c.expected); got != c.want {
			t.Errorf("%s holds %s: got %v", c.stored, c.expected, got)
		}
	}
}

func TestAStarStandsForOneElementOfAList(t *testing.T) {
	for column, want := range map[string]bool{"name.0.family": true, "name.family": false, "name.0.family.0": false} {
		if got := PathCovers("name.*.family", column); got != want {
			t.Errorf("%s: got %v", column, got)
		}
	}
}

func TestPairedChangesLeadFromOneSideToTheOther(t *testing.T) {
	row := rapid.Custom(func(t *rapid.T) Row {
		cell := rapid.SampledFrom([]Value{{}, {Text, ""}, {Text, "1"}, {Number, "1"}})
		return Row{"id": cell.Draw(t, "id"), "v": cell.Draw(t, "v")}
	})
	rapid.Check(t, func(t *rapid.T) {
		table := &Table{Key: rapid.SampledFrom([][]string{nil, {"id"}}).Draw(t, "key")}
		gone := rapid.SliceOf(row).Draw(t, "gone")
		came := rapid.SliceOf(row).Draw(t, "came")
		left := map[string]int{}
		for _, r := range gone {
			left[r.Key(nil)]++
		}
		for _, r := range came {
			left[r.Key(nil)]--
		}
		for _, c := range Pair(table, gone, came) {
			if !c.Inserted() {
				left[c.Before.Key(nil)]--
			}
			if !c.Deleted() {
				left[c.After.Key(nil)]++
			}
			if c.Updated() && (!table.SameRow(c.Before, c.After) || len(c.Columns()) == 0) {
				t.Fatalf("%v is no update", c)
			}
		}
		for key, n := range left {
			if n != 0 {
				t.Fatalf("%s is out by %d", key, n)
			}
		}
	})
}
