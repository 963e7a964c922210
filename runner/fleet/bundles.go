package fleet

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
)

// ConflictError says that a folder cannot take the place of the shared bundle of its name unasked.
type ConflictError struct {
	// Address is the shared bundle's.
	Address string
	// HasFixes is set when that bundle has fixes which the folder lacks. Otherwise it has unfinished items.
	HasFixes bool
}

func (e *ConflictError) Error() string {
	if e.HasFixes {
		return fmt.Sprintf("this folder has changed, and %s has fixes that it lacks", e.Address)
	}
	return fmt.Sprintf("this folder is not the bundle that the unfinished items of %s were queued with", e.Address)
}

// share puts a folder's files in the store. A folder that has not changed since it was last shared leaves
// the shared bundle as it is, with the fixes that it has gained.
func share(ctx context.Context, tx *sql.Tx, address string, files bundles.Files, replace bool) error {
	const find = `SELECT origin, digest, EXISTS (SELECT FROM items WHERE bundle = $1 AND ` + unfinished + `)
		FROM shared_bundles WHERE address = $1 FOR UPDATE`
	var origin, shared bundles.Digest
	var inUse bool
	err := tx.QueryRowContext(ctx, find, address).Scan(&origin, &shared, &inUse)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	local := files.Digest()
	if !replace && local != shared {
		if local == origin {
			return nil
		}
		if hasFixes := shared != origin; hasFixes || inUse {
			return &ConflictError{Address: address, HasFixes: hasFixes}
		}
	}
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	const put = `INSERT INTO shared_bundles VALUES ($1, $2, $2, $3)
		ON CONFLICT (address) DO UPDATE SET origin = $2, digest = $2, data = $3`
	_, err = tx.ExecContext(ctx, put, address, string(local), string(data))
	return err
}

// bundleCache holds the shared bundles that a worker has read, by address.
type bundleCache struct {
	db     *sql.DB
	store  Store
	parsed map[string]cachedBundle
}

type cachedBundle struct {
	bundle *bundles.Bundle
	digest bundles.Digest
}

// current gives a bundle as it is now, with every fix that has been approved.
func (c *bundleCache) current(ctx context.Context, address string) (*bundles.Bundle, error) {
	var digest bundles.Digest
	row := c.db.QueryRowContext(ctx, "SELECT digest FROM shared_bundles WHERE address = $1", address)
	if err := row.Scan(&digest); err != nil {
		return nil, err
	}
	if cached := c.parsed[address]; cached.digest == digest {
		return cached.bundle, nil
	}
	files, err := c.store.SharedFiles(ctx, address)
	if err != nil {
		return nil, err
	}
	bundle, err := bundles.Parse(address, files)
	if err != nil { // It may be of a newer version than this worker.
		return nil, &UnfitError{runner.Refusal(err)}
	}
	c.parsed[address] = cachedBundle{bundle, bundle.Digest()}
	return bundle, nil
}

// declare gives other items' writes in the form that the verifier excuses. The bundle at the address own was
// read as the run began, and each other one is looked up once.
func (c *bundleCache) declare(ctx context.Context, others []otherWrite, own string) ([]verifier.Declared, error) {
	var writes []verifier.Declared
	found := map[string]*bundles.Bundle{own: c.parsed[own].bundle}
	for _, other := range others {
		if found[other.bundle] == nil {
			bundle, err := c.current(ctx, other.bundle)
			if err != nil {
				return nil, err
			}
			found[other.bundle] = bundle
		}
		bundle := found[other.bundle]
		for _, contract := range bundle.Contracts {
			values := bundles.NewValues(bundle.Flow.Params, other.params)
			writes = append(writes, verifier.Declared{Contract: contract, Params: values.Stored()})
		}
	}
	return writes, nil
}
