package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"path/filepath"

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
	return s.writeEntry(
		ctx,
		e,
		`INSERT INTO attempts (entry, id, revision, state, updated, recheck_due, write_key, serial, database_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
		e.Key,
		e.Serial,
		e.Database,
	)
}

// UpdateEntry replaces an attempt, unless someone else has since it was read.
func (s *Store) UpdateEntry(ctx context.Context, e *verifier.Entry) error {
	next := *e
	next.Revision++
	err := s.writeEntry(
		ctx,
		&next,
		`UPDATE attempts SET entry = $1, revision = $3, state = $4, updated = $5, recheck_due = $6
		WHERE id = $2 AND revision = $7`,
		e.Revision,
	)
	if err == nil {
		e.Revision++
	}
	return err
}

func (s *Store) writeEntry(ctx context.Context, e *verifier.Entry, statement string, more ...any) error {
	due := sql.NullInt64{Int64: e.RecheckDue.UnixNano(), Valid: !e.RecheckDue.IsZero()}
	return put(
		ctx,
		s,
		verifier.ErrConflict,
		e,
		statement,
		append([]any{e.ID, e.Revision, string(e.State), e.Updated.UnixNano(), due}, more...)...)
}

// Entries lists attempts, newest first.
func (s *Store) Entries(ctx context.Context, f verifier.Filter) ([]*verifier.Entry, error) {
	var q query
	order := "updated DESC"
	whereIn(&q, "state", f.States)
	if f.ID != "" {
		where(&q, "id = ?", f.ID)
	}
	if f.Key != "" {
		where(&q, "write_key = ?", f.Key)
		order = "serial DESC"
	}
	if f.Database != "" {
		where(&q, "database_id = ?", f.Database)
	}
	if !f.UpdatedSince.IsZero() {
		where(&q, "updated >= ?", f.UpdatedSince.UnixNano())
	}
	if !f.DueBy.IsZero() {
		where(&q, "recheck_due <= ?", f.DueBy.UnixNano())
		order = "recheck_due DESC"
	}
	return list[verifier.Entry](ctx, s, attempts, q, order, f.Limit)
}
