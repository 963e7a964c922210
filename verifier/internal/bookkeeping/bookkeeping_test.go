package bookkeeping

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

func TestWhichTablesAreHousekeeping(t *testing.T) {
	type kinds struct{ log, housekeeping, transient bool }
	for table, want := range map[string]kinds{
		"audit_log":    {log: true, housekeeping: true},
		"ir_cache":     {log: true, housekeeping: true, transient: true},
		"user_session": {log: true, housekeeping: true, transient: true},
		"view_state":   {housekeeping: true, transient: true},
		"catalog":      {},
		"patient":      {},
	} {
		if got := (kinds{IsLog(table), IsHousekeeping(table), isTransient(table)}); got != want {
			t.Errorf("%s: got %+v, want %+v", table, got, want)
		}
	}
}

func TestWhatEachBreadthAllows(t *testing.T) {
	row := source.Row{"id": {Kind: source.Number, Text: "7"}}
	added := func(table string) source.Change { return source.Change{Table: table, After: row} }
	removed := func(table string) source.Change { return source.Change{Table: table, Before: row} }
	updated := func(table, key string) Change {
		return Change{
			Change: source.Change{Table: table, Before: row, After: row},
			Key:    []string{key},
			Others: []string{"n"},
		}
	}
	near := updated("tally", "id")
	near.Near = true
	const onOwnRows = "n in tally, on the rows that the write touches or refers to"

	for _, c := range []struct {
		change        Change
		narrow, broad string
	}{
		{Change{Change: added("note")}, "new rows in note", "new rows in note"},
		{Change{Change: added("visit"), InEffectTable: true}, "", ""},
		{Change{Change: added("login"), Owner: "by"}, "new rows in login", "our own rows in login"},
		{Change{Change: removed("note")}, "", "anything in note"},
		{Change{Change: removed("note"), Owner: "by"}, "", "our own rows in note"},
		{Change{Change: removed("login"), Owner: "by"}, "our own rows in login", "our own rows in login"},
		{near, onOwnRows, onOwnRows},
		{updated("tally", "id"), "n in tally, on the rows with id = 7", "n in tally, on any row"},
		{updated("cache", "id"), "n in cache, on any row", "n in cache, on any row"},
		{updated("tally", "token"), "n in tally, on any row", "n in tally, on any row"},
	} {
		for breadth, want := range map[Breadth]string{Narrow: c.narrow, Broad: c.broad} {
			got := (&contract.Amendment{Allow: c.change.Allowances(breadth)}).String()
			if strings.TrimPrefix(got, "allow ") != want {
				t.Errorf("%+v at breadth %d: got %q, want %q", c.change, breadth, got, want)
			}
		}
	}
}
