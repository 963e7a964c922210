package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/verifier"
)

var _ verifier.Ledger = (*Store)(nil)

// IndexDir is where this machine keeps the indexes that rechecks need.
func (s *Store) IndexDir() string { return filepath.Join(s.home, "rechecks") }

// Secret is the store's own random key, made at its first use.
func (s *Store) Secret(ctx context.Context) ([]byte, error) {
	var text string
	err := s.db.QueryRowContext(ctx, "SELECT value FROM settings WHERE name = 'secret'").Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		secret := make([]byte, 32)
		rand.Read(secret)
		err = s.db.QueryRowContext(ctx, `INSERT INTO settings VALUES ('secret', $1)
			ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value`, hex.EncodeToString(secret)).Scan(&text)
	}
	if err != nil {
		return nil, err
	}
	return hex.DecodeString(text)
}

// AddEntry records a new attempt.
func (s *Store) AddEntry(ctx context.Context, e *verifier.Entry) error {
	return s.writeEntry(ctx, e, `INSERT INTO attempts (id, revision, state, updated, recheck_due, entry, write_key, serial, database_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`, e.Key, e.Serial, e.Database)
}

// UpdateEntry replaces an attempt, unless someone else has since it was read.
func (s *Store) UpdateEntry(ctx context.Context, e *verifier.Entry) error {
	next := *e
	next.Revision++
	err := s.writeEntry(ctx, &next, `UPDATE attempts SET revision = $2, state = $3, updated = $4, recheck_due = $5, entry = $6
		WHERE id = $1 AND revision = $7`, e.Revision)
	if err == nil {
		e.Revision++
	}
	return err
}

func (s *Store) writeEntry(ctx context.Context, e *verifier.Entry, statement string, more ...any) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	due := sql.NullInt64{Int64: e.RecheckDue.UnixNano(), Valid: !e.RecheckDue.IsZero()}
	result, err := s.db.ExecContext(ctx, statement, append([]any{e.ID, e.Revision, string(e.State), e.Updated.UnixNano(), due, string(data)}, more...)...)
	if err != nil {
		return fmt.Errorf("cannot write to the ledger in %s: %w", s.name, err)
	}
	n, err := result.RowsAffected()
	if err == nil && n == 0 {
		return verifier.ErrConflict
	}
	return err
}

// Entries lists attempts, newest first.
func (s *Store) Entries(ctx context.Context, f verifier.Filter) ([]*verifier.Entry, error) {
	var args []any
	bind := func(v any) string {
		args = append(args, v)
		return fmt.Sprintf("$%d", len(args))
	}
	query, order := "SELECT entry FROM attempts WHERE TRUE", " ORDER BY updated DESC"
	if f.ID != "" {
		query += " AND id = " + bind(f.ID)
	}
	if f.Key != "" {
		query, order = query+" AND write_key = "+bind(f.Key), " ORDER BY serial DESC"
	}
	if f.Database != "" {
		query += " AND database_id = " + bind(f.Database)
	}
	if len(f.States) > 0 {
		var states []string
		for _, state := range f.States {
			states = append(states, bind(string(state)))
		}
		query += " AND state IN (" + strings.Join(states, ", ") + ")"
	}
	if !f.UpdatedSince.IsZero() {
		query += " AND updated >= " + bind(f.UpdatedSince.UnixNano())
	}
	if !f.DueBy.IsZero() {
		query, order = query+" AND recheck_due <= "+bind(f.DueBy.UnixNano()), " ORDER BY recheck_due DESC"
	}
	if f.Limit > 0 {
		order += " LIMIT " + bind(f.Limit)
	}
	return documents[verifier.Entry](ctx, s, query+order, args...)
}
