package source

import (
	"maps"
	"math/big"
	"slices"
)

// Sequence is a sequence or an auto-increment counter at one moment.
type Sequence struct {
	Table      string   `json:"table,omitempty"` // the owner, if any
	Next       *big.Int `json:"next"`            // may lie past the end of a 64-bit range
	Descending bool     `json:"descending,omitempty"`
}

// Sequences are keyed by name.
type Sequences map[string]Sequence

// Sequenced is a Snapshot of a store that has sequences. A recheck compares them.
type Sequenced interface {
	// Sequences gives at least those in scope. Callers do not change the result.
	Sequences() Sequences
}

// SequencesOf gives a snapshot's sequences, or nil for a store that has none.
func SequencesOf(s Snapshot) Sequences {
	if counted, ok := s.(Sequenced); ok {
		return counted.Sequences()
	}
	return nil
}

// Since lists the sequences in scope that moved. One that came or went is a change of structure.
func (s Sequences) Since(earlier Sequences, scope Scope) (moves []SequenceMove) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		now := s[name]
		then, existed := earlier[name]
		if !existed || !scope.CoversSequence(name, now.Table) {
			continue
		}
		if direction := now.Next.Cmp(then.Next); direction != 0 {
			moves = append(moves, SequenceMove{
				Name:   name,
				Table:  now.Table,
				Before: then.Next.String(),
				After:  now.Next.String(),
				Back:   (direction < 0) != now.Descending,
			})
		}
	}
	return moves
}

// SequenceMove is a sequence or auto-increment counter that moved. Before and After are the next
// values that it would give, as decimal integers.
type SequenceMove struct {
	Name string `json:"name"` // spelt as a table's name is
	// Table is the table that owns the sequence or draws a default from it; "" for a standalone one.
	Table  string `json:"table,omitempty"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Back is true when it moved against its direction.
	Back bool `json:"back,omitempty"`
}
