package recheck

import (
	"context"
	"maps"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// SeenRows finds in one snapshot the rows that attempts saw change. The ledger has only hashes of their keys, so it
// reads each table once.
type SeenRows struct {
	Secret   digest.Secret
	Snapshot source.Snapshot
	// keys has each table's keys, by their hashes.
	keys map[string]map[string]source.Row
}

// editedShare is the denominator of the share of a change's cells that may since have been edited.
const editedShare = 4

// Hold reports whether a row is still much as a change left it.
func (s *SeenRows) Hold(ctx context.Context, change ledger.SeenChange) (bool, error) {
	keys, err := s.keysOf(ctx, change.Table)
	key := keys[change.Key.Key(nil)]
	if err != nil || key == nil || change.Cells == nil {
		return false, err
	}
	rows, err := s.Snapshot.Find(ctx, change.Table, key, 1)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	empty := s.Secret.Hash(source.Value{})
	filled, edited := 0, 0
	for column, hash := range change.Cells {
		if hash == empty {
			continue
		}
		filled++
		if s.Secret.Hash(rows[0][column]) != hash {
			edited++
		}
	}
	return edited <= filled/editedShare, nil
}

func (s *SeenRows) keysOf(ctx context.Context, table string) (map[string]source.Row, error) {
	if keys := s.keys[table]; keys != nil {
		return keys, nil
	}
	catalog, err := s.Snapshot.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	keys := map[string]source.Row{}
	err = s.Snapshot.Scan(ctx, table, func(row source.Row) error {
		key := maps.Clone(row.Only(catalog.Table(table).Key))
		keys[s.Secret.HashRow(key).Key(nil)] = key
		return nil
	})
	if err != nil {
		return nil, err
	}
	if s.keys == nil {
		s.keys = map[string]map[string]source.Row{}
	}
	s.keys[table] = keys
	return keys, nil
}
