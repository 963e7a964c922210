package verifier

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"hash/maphash"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// rowsPerPass bounds the memory of a comparison, at about 40 bytes a row.
const rowsPerPass = 500_000

// drift is how the database now differs from an index's file. All the indexes that share the file
// share the drift.
type drift struct {
	catalog *Catalog
	now     *index
	moves   map[string]int // by record, in hex
	rows    map[string]Row // the values of the records that came
}

func measureDrift(ctx context.Context, h hasher, reader Reader, scope Scope, ix *index, path string) (d *drift, err error) {
	s, err := reader.Snapshot(ctx, scope)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	d = &drift{moves: map[string]int{}, rows: map[string]Row{}}
	if d.catalog, err = s.Catalog(ctx); err != nil {
		return nil, err
	}
	scratch := filepath.Join(filepath.Dir(path), "now-"+rand.Text())
	defer os.Remove(scratch)
	if d.now, err = buildIndex(ctx, h, s, scope, scratch); err != nil || d.now.Sum == ix.Sum || len(ix.reshaped(d.now)) > 0 {
		return d, err
	}
	passes := uint64(max(ix.Rows, d.now.Rows)/rowsPerPass + 1)
	seed, differing := maphash.MakeSeed(), map[uint64]int32{}
	for pass := range passes {
		counts := map[uint64]int32{}
		count := func(by int32) func([]byte) {
			return func(record []byte) {
				if sum := maphash.Bytes(seed, record); sum%passes == pass {
					if counts[sum] += by; counts[sum] == 0 {
						delete(counts, sum)
					}
				}
			}
		}
		if err := errors.Join(eachRecord(path, count(-1)), eachRecord(scratch, count(1))); err != nil {
			return nil, err
		}
		if maps.Copy(differing, counts); len(differing) > 2*MaxChanges {
			return nil, ErrTooManyChanges
		}
	}
	tables := map[string]bool{} // that gained a row
	collect := func(record []byte) {
		if n := differing[maphash.Bytes(seed, record)]; n != 0 {
			if d.moves[hex.EncodeToString(record)] = int(n); n > 0 {
				table, _ := decode(record, d.now.Names)
				tables[table] = true
			}
		}
	}
	err = errors.Join(eachRecord(path, collect), eachRecord(scratch, collect))
	r := recorder{hash: h, names: d.now.Names}
	for table := range tables {
		id := r.id(table)
		err = errors.Join(err, s.Scan(ctx, table, func(row Row) error {
			if record := r.of(id, row); differing[maphash.Bytes(seed, record)] > 0 {
				d.rows[hex.EncodeToString(record)] = maps.Clone(row)
			}
			return nil
		}))
	}
	return d, err
}

// reshaped lists the tables whose structure is not as it was.
func (ix *index) reshaped(now *index) []SchemaChange {
	var changes []SchemaChange
	for _, table := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(ix.Shapes)), maps.Keys(now.Shapes))))) {
		if ix.Shapes[table] != now.Shapes[table] {
			changes = append(changes, SchemaChange{table, "was made, altered or dropped"})
		}
	}
	return changes
}

// since gives what changed after an index's own moment. An earlier value is a hash, unless the glossary
// has it because some changed row holds it now.
func (d *drift) since(h hasher, ix *index) (*Diff, glossary) {
	diff, known := &Diff{Schema: ix.reshaped(d.now)}, glossary{h.hide(Value{}): {}}
	if len(diff.Schema) > 0 {
		return diff, known
	}
	for _, row := range d.rows {
		for _, v := range row {
			known[h.hide(v)] = v
		}
	}
	moves, names := maps.Clone(d.moves), maps.Clone(ix.Names)
	maps.Copy(names, d.now.Names)
	for record, n := range ix.Moves {
		moves[record] -= n
	}
	gone, came := map[string][]Row{}, map[string][]Row{}
	for text, n := range moves {
		record, _ := hex.DecodeString(text) // It is sealed, so it is our own hex.
		table, row := decode(record, names)
		gone[table] = append(gone[table], slices.Repeat([]Row{known.row(row)}, max(-n, 0))...)
		came[table] = append(came[table], slices.Repeat([]Row{known.row(row)}, max(n, 0))...)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		diff.Changes = append(diff.Changes, Pair(d.catalog.table(name), gone[name], came[name])...)
	}
	return diff, known
}
