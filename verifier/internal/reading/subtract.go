package reading

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// Subtract drops the rows that two readings of a table share, and returns the
// rest of each. It reads them in step, so when both come in the same order,
// memory follows the size of the change. Any order gives the right answer.
func Subtract(table *source.Table, before, after Rows) (gone, came []source.Row, err error) {
	var next [2]func() (source.Row, error, bool)
	for side, rows := range []Rows{before, after} {
		pull, stop := iter.Pull2(rows)
		defer stop()
		next[side] = pull
	}
	var unmatched [2]surplus
	var key []byte
	for open := true; open; {
		open = false
		for side := range next {
			row, err, ok := next[side]()
			if err != nil {
				return nil, nil, err
			}
			if !ok {
				continue
			}
			open = true
			key = encode(key[:0], table, row)
			if !unmatched[1-side].take(key) {
				unmatched[side].put(key)
			}
			if unmatched[side].size > 2*source.MaxChanges {
				return nil, nil, source.ErrTooManyChanges
			}
		}
	}
	return unmatched[0].rows(table), unmatched[1].rows(table), nil
}

// A surplus is the multiset of encoded rows that only one side has shown so far.
type surplus struct {
	counts map[string]int
	size   int
}

func (l *surplus) put(key []byte) {
	if l.counts == nil {
		l.counts = map[string]int{}
	}
	l.counts[string(key)]++
	l.size++
}

func (l *surplus) take(key []byte) bool {
	switch l.counts[string(key)] {
	case 0:
		return false
	case 1:
		delete(l.counts, string(key))
	default:
		l.counts[string(key)]--
	}
	l.size--
	return true
}

func (l *surplus) rows(table *source.Table) (rows []source.Row) {
	for _, key := range slices.Sorted(maps.Keys(l.counts)) {
		for range l.counts[key] {
			rows = append(rows, decode([]byte(key), table))
		}
	}
	return rows
}

func encode(key []byte, table *source.Table, row source.Row) []byte {
	for _, column := range table.Columns {
		value := row[column.Name]
		for _, text := range [...]string{string(value.Kind), value.Text} {
			key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		}
	}
	return key
}

func decode(key []byte, table *source.Table) source.Row {
	text := func() string {
		length, n := binary.Uvarint(key)
		field := key[n : n+int(length)]
		key = key[n+int(length):]
		return string(field)
	}
	row := source.Row{}
	for _, column := range table.Columns {
		row[column.Name] = source.Value{Kind: source.Kind(text()), Text: text()}
	}
	return row
}
