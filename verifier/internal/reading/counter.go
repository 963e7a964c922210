package reading

import (
	"maps"
	"math/big"
	"slices"

	"github.com/reprise/reprise/verifier"
)

// Counter is a sequence or an auto-increment counter.
type Counter struct {
	Table      string   // the owner, if any
	Next       *big.Int // may lie past the end of a 64-bit range
	Descending bool
}

// Counters are keyed by name.
type Counters map[string]Counter

// Since lists the counters in scope that moved. A counter goes in and out of
// scope with its table. One that came or went is a change of structure.
func (c Counters) Since(earlier Counters, scope verifier.Scope) (moves []verifier.SequenceMove) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		now := c[name]
		then, existed := earlier[name]
		if !existed || !CoversCounter(scope, name, now.Table) {
			continue
		}
		if direction := now.Next.Cmp(then.Next); direction != 0 {
			moves = append(moves, verifier.SequenceMove{
				Name: name, Table: now.Table, Before: then.Next.String(), After: now.Next.String(), Back: (direction < 0) != now.Descending,
			})
		}
	}
	return moves
}

// CoversCounter reports whether a counter is in scope.
func CoversCounter(scope verifier.Scope, name, table string) bool {
	if table == "" {
		return scope.Covers(name)
	}
	return scope.Covers(table) && verifier.Scope{Skip: scope.Skip}.Covers(name)
}
