package fleet

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/worklist"
)

// batch is how many items one statement adds, which bounds its size.
const batch = 5000

// An item that stopped, or was left part-way with no write in doubt, is queued again. Any other stays as it is.
const insertItems = `WITH added AS (
	INSERT INTO items (bundle, list, identity, line, item_key, record, params)
	SELECT $1, $2, * FROM unnest($3::text[], $4::bigint[], $5::text[], $6::text[], $7::text[])
	ON CONFLICT (identity) DO UPDATE SET state = 'queued', tries = 0, reason = '', line = excluded.line, params = excluded.params
	WHERE items.state = 'stopped' OR items.state = 'held' AND items.attempt = '' RETURNING id
) SELECT id FROM added ORDER BY id`

// Add shares a bundle and queues a list's items, all or none. It counts those that were not there already.
// Replace lets the bundle take the place of a shared one that has unfinished items or fixes of its own.
func (q *Queue) Add(ctx context.Context, b *bundles.Bundle, list *worklist.List, replace bool) (added int, err error) {
	address := sharedpath.Address(b.Name())
	if _, err := bundles.Parse(address, b.Files); err != nil {
		return 0, fmt.Errorf("a shared bundle must hold every file that it names: %w", err)
	}
	if err := replay.DefaultProfile(b).Admits(b, true); err != nil {
		return 0, err
	}
	picking := slices.DeleteFunc(
		bundles.Picking(b.Flow.Steps),
		func(name string) bool { return b.Flow.Params[name].List != "" },
	)
	err = q.locked(ctx, address, func(tx *sql.Tx) error {
		if err := share(ctx, tx, address, b.Files, replace); err != nil {
			return err
		}
		for items := range slices.Chunk(list.Items, batch) {
			var identities, keys, records, params []string
			var lines []int
			for _, item := range items {
				values, err := json.Marshal(item.Params)
				if err != nil {
					return err
				}
				// The first value that picks something names the record. A new record is known by all of its values.
				record := digest(address, string(item.Identity[:]))
				if len(picking) > 0 {
					record = digest(picking[0], strings.ToLower(strings.TrimSpace(item.Params[picking[0]])))
				}
				identities = append(identities, digest(address, item.Key, string(item.Identity[:])))
				lines = append(lines, list.Number(&item))
				keys = append(keys, item.Key)
				records = append(records, record)
				params = append(params, string(values))
			}
			n, err := q.invite(ctx, tx, insertItems, address, list.Name, identities, lines, keys, records, params)
			added += n
			if err != nil {
				return err
			}
		}
		if added < batch {
			return nil
		}
		_, err := tx.ExecContext(
			ctx,
			"ANALYZE items, river_job",
		) // Until the server does so itself, it plans for empty tables.
		return err
	})
	return added, err
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// share puts a folder's files in the store. A folder that has not changed since it was last shared leaves
// the shared bundle as it is, with the fixes that it has gained.
func share(ctx context.Context, tx *sql.Tx, address string, files bundles.Files, replace bool) error {
	var origin, shared bundles.Digest
	var busy bool
	err := tx.QueryRowContext(ctx, `SELECT origin, digest, EXISTS (SELECT FROM items WHERE bundle = $1 AND `+unfinished+`)
		FROM shared_bundles WHERE address = $1 FOR UPDATE`, address).
		Scan(&origin, &shared, &busy)
	switch local := files.Digest(); {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return err
	case replace || local == shared:
	case local == origin:
		return nil
	case shared != origin:
		return fmt.Errorf(
			"this folder has changed, and %s has fixes that it lacks; `reprise queue pull` fetches that bundle, and --replace drops its fixes",
			address,
		)
	case busy:
		return fmt.Errorf(
			"this folder is not the bundle that the unfinished items of %s were queued with; --replace runs them with it too",
			address,
		)
	}
	data, err := json.Marshal(files)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO shared_bundles VALUES ($1, $2, $2, $3)
			ON CONFLICT (address) DO UPDATE SET origin = $2, digest = $2, data = $3`, address, string(files.Digest()), string(data))
	}
	return err
}
