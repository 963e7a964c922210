package recheck

import (
	"context"
	"crypto/rand"
	"errors"
	"hash/maphash"
	"maps"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// rowsPerPass bounds the memory of a comparison, at about 40 bytes a row.
const rowsPerPass = 500_000

// indexDiff is how the database now differs from an index's file. All the indexes that share the file
// share the indexDiff.
type indexDiff struct {
	catalog *source.Catalog
	now     *index
	// moves counts, by record, what came (above zero) and went.
	moves map[string]int
	// known has the values of the records that came.
	known knownValues
}

// compareWithIndex indexes the database afresh, and compares that with a write's index.
func compareWithIndex(
	ctx context.Context,
	secret digest.Secret,
	reader source.Reader,
	w owedWrite,
) (*indexDiff, error) {
	s, err := reader.Snapshot(ctx, w.scope)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return diffWithIndex(ctx, secret, s, w)
}

func diffWithIndex(
	ctx context.Context,
	secret digest.Secret,
	s source.Snapshot,
	w owedWrite,
) (_ *indexDiff, err error) {
	null := source.Value{}
	d := &indexDiff{known: knownValues{secret.Hash(null): null}}
	if d.catalog, err = s.Catalog(ctx); err != nil {
		return nil, err
	}
	scratch := filepath.Join(filepath.Dir(w.path), "now-"+rand.Text())
	defer os.Remove(scratch)
	if d.now, err = buildIndex(ctx, secret, s, w.scope, scratch, nil); err != nil {
		return nil, err
	}
	if d.now.Sum == w.index.Sum || len(w.index.schemaChanges(d.now)) > 0 {
		return d, nil
	}
	if d.moves, err = movesBetweenFiles(w.path+rowsFile, scratch, max(w.index.Rows, d.now.Rows)); err != nil {
		return nil, err
	}
	return d, d.learnValues(ctx, secret, s)
}

// learnValues reads again the tables that gained a row, for the values of those rows.
func (d *indexDiff) learnValues(ctx context.Context, secret digest.Secret, s source.Snapshot) error {
	gained := map[string]bool{}
	for record, n := range d.moves {
		if n > 0 {
			table, _ := decode([]byte(record), d.now.Names)
			gained[table] = true
		}
	}
	enc := encoder{secret: secret, names: d.now.Names}
	for table := range gained {
		id := enc.id(table)
		err := s.Scan(ctx, table, func(row source.Row) error {
			if d.moves[string(enc.encode(id, row))] > 0 {
				for _, v := range row {
					d.known[secret.Hash(v)] = v
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// movesBetweenFiles counts, by record, what came (above zero) and went between two files of at most so
// many rows. It counts short sums of the records, a share of them in each pass, and then fetches the few
// records whose sums differ.
func movesBetweenFiles(earlier, later string, rows int) (map[string]int, error) {
	passes := uint64(rows/rowsPerPass + 1)
	seed := maphash.MakeSeed()
	differing := map[uint64]int32{}
	for pass := range passes {
		counts := map[uint64]int32{}
		count := func(by int32) func([]byte) {
			return func(record []byte) {
				if sum := maphash.Bytes(seed, record); sum%passes == pass {
					addCount(counts, sum, by)
				}
			}
		}
		if err := errors.Join(eachRecord(earlier, count(-1)), eachRecord(later, count(1))); err != nil {
			return nil, err
		}
		maps.Copy(differing, counts)
		if len(differing) > 2*source.MaxChanges { // An update is two records.
			return nil, source.ErrTooManyChanges
		}
	}
	moves := map[string]int{}
	collect := func(record []byte) {
		if n := differing[maphash.Bytes(seed, record)]; n != 0 {
			moves[string(record)] = int(n)
		}
	}
	return moves, errors.Join(eachRecord(earlier, collect), eachRecord(later, collect))
}

// addCount adds to a count, and forgets one that comes to zero.
func addCount[K comparable, N int | int32](counts map[K]N, key K, by N) {
	counts[key] += by
	if counts[key] == 0 {
		delete(counts, key)
	}
}
