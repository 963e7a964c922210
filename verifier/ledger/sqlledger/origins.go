package sqlledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/ledger"
)

// readOrigins gives the origins of the attempts that earlier releases keyed. Finding them reads every attempt, so
// the answer is stored.
func readOrigins(ctx context.Context, db *sql.DB) ([]ledger.Origin, error) {
	var stored []byte
	err := db.QueryRowContext(ctx, "SELECT value FROM settings WHERE name = 'origins'").Scan(&stored)
	if errors.Is(err, sql.ErrNoRows) {
		return findOrigins(ctx, db)
	}
	if err != nil {
		return nil, err
	}
	var origins []ledger.Origin
	return origins, json.Unmarshal(stored, &origins)
}

func findOrigins(ctx context.Context, db *sql.DB) ([]ledger.Origin, error) {
	rows, err := db.QueryContext(ctx, "SELECT entry FROM attempts")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := map[ledger.Origin]bool{}
	for rows.Next() {
		var text []byte
		var e ledger.Entry
		if err := errors.Join(rows.Scan(&text), json.Unmarshal(text, &e)); err != nil {
			return nil, err
		}
		if e.KeyedByOrigin() && !e.Trace.Observed {
			found[e.Origin()] = true
		}
	}
	origins := slices.Collect(maps.Keys(found))
	text, err := json.Marshal(origins)
	if err := errors.Join(err, rows.Err()); err != nil {
		return nil, err
	}
	_, err = db.ExecContext(ctx, "INSERT INTO settings VALUES ('origins', $1) ON CONFLICT DO NOTHING", string(text))
	return origins, err
}
