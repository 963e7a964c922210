package verifier

import (
	"context"
	"crypto/rand"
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
	moves   map[string]int // by record
	known   glossary       // the values of the records that came
}

func measureDrift(
	ctx context.Context,
	h hasher,
	reader Reader,
	scope Scope,
	ix *index,
	path string,
) (d *drift, err error) {
	s, err := reader.Snapshot(ctx, scope)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	d = &drift{moves: map[string]int{}, known: glossary{h.hide(Value{}): {}}}
	if d.catalog, err = s.Catalog(ctx); err != nil {
		return nil, err
	}
	scratch := filepath.Join(filepath.Dir(path), "now-"+rand.Text())
	defer os.Remove(scratch)
	if d.now, err = buildIndex(
		ctx,
		h,
		s,
		scope,
		scratch,
	); err != nil || d.now.Sum == ix.Sum ||
		len(ix.reshaped(d.now)) > 0 {
		return d, err
	}
	passes := uint64(max(ix.Rows, d.now.Rows)/rowsPerPass + 1)
	seed, differing := maphash.MakeSeed(), map[uint64]int32{}
	for pass := range passes {
		counts := map[uint64]int32{}
		count := func(by int32) func([]byte) {
			return func(record []byte) {
				if sum := maphash.Bytes(seed, record); sum%passes == pass {
					counts[sum] += by
					if counts[sum] == 0 {
						delete(counts, sum)
					}
				}
			}
		}
		if err := errors.Join(eachRecord(path, count(-1)), eachRecord(scratch, count(1))); err != nil {
			return nil, err
		}
		maps.Copy(differing, counts)
		if len(differing) > 2*MaxChanges {
			return nil, ErrTooManyChanges
		}
	}
	tables := map[string]bool{} // that gained a row
	collect := func(record []byte) {
		if n := differing[maphash.Bytes(seed, record)]; n != 0 {
			d.moves[string(record)] = int(n)
			if n > 0 {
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
				for _, v := range row {
					d.known[h.hide(v)] = v
				}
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
