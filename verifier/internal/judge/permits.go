package judge

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// permits are a frame's allowances, with how many rows each has let by.
type permits struct {
	entries []contract.Allowance
	spent   []int
	records *records
}

func newPermits(frame *contract.Frame, records *records) *permits {
	entries := frame.Allowances()
	return &permits{entries: entries, spent: make([]int, len(entries)), records: records}
}

// find gives an entry that is for a changed row, suits it and is not used up. It prefers one with no bound.
func (p *permits) find(c source.Change, suits func(contract.Allowance) bool) (entry int, found bool) {
	for i, a := range p.entries {
		switch {
		case !source.PatternCovers(a.Table, c.Table) || !suits(a) || !a.Picks(c, p.records.written):
		case a.Unrelated && p.records.tied(c):
		case a.AtMost == 0:
			return i, true
		case !found && p.spent[i] < a.AtMost:
			entry = i
			found = true
		}
	}
	return entry, found
}

// spend counts one row against some entries.
func (p *permits) spend(entries ...int) {
	for _, i := range slices.Compact(slices.Sorted(slices.Values(entries))) {
		p.spent[i]++
	}
}
