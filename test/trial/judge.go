package trial

import (
	"fmt"
	"maps"
	"slices"
)

// contents is what the judge reads of an application's data at one moment.
type contents struct {
	// records are the task's records by their key. A key that was entered twice has two.
	records map[string][]Values
	// untouched is the result of each query that the task must not change.
	untouched map[string]string
}

// write is what became of one record.
type write int

const (
	notWritten write = iota
	rightWrite
	wrongWrite
)

// verdict is what changed while some records were to be entered.
type verdict struct {
	// writes has an entry for each of those records, in order.
	writes []write
	// strays counts the other records and untouched queries that changed.
	strays int
	// faults describes each wrong write and stray.
	faults []string
}

// judge compares the data before and after the wanted records were to be entered.
func judge(before, after contents, key string, wanted []Values) verdict {
	changed := map[string]bool{}
	for _, side := range []contents{before, after} {
		for id := range side.records {
			if !slices.EqualFunc(before.records[id], after.records[id], maps.Equal) {
				changed[id] = true
			}
		}
	}

	var v verdict
	for _, want := range wanted {
		id := want[key]
		found := after.records[id]
		switch {
		case !changed[id]:
			v.writes = append(v.writes, notWritten)
		case len(found) == 1 && maps.Equal(found[0], want):
			v.writes = append(v.writes, rightWrite)
		default:
			v.writes = append(v.writes, wrongWrite)
			v.faults = append(v.faults, fmt.Sprintf("wanted %q, found %q", want, found))
		}
		delete(changed, id)
	}
	for _, id := range slices.Sorted(maps.Keys(changed)) {
		v.strays++
		v.faults = append(v.faults, fmt.Sprintf("%q became %q", before.records[id], after.records[id]))
	}
	for _, query := range slices.Sorted(maps.Keys(before.untouched)) {
		was := before.untouched[query]
		if now := after.untouched[query]; now != was {
			v.strays++
			v.faults = append(v.faults, fmt.Sprintf("%s gave %s, and now %s", query, was, now))
		}
	}
	return v
}

// allRight reports whether each record is there, once and right, and nothing else changed.
func (v verdict) allRight() bool {
	return len(v.faults) == 0 && !slices.Contains(v.writes, notWritten)
}
