package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/runner"
)

// PutRun adds a run or replaces it.
func (s *Store) PutRun(ctx context.Context, r *runner.Record) error {
	return put(ctx, s, nil, r, `INSERT INTO runs (data, id, bundle, started) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET data = excluded.data, started = excluded.started`, r.ID, r.Bundle, r.Started.UnixMicro())
}

// Runs lists the latest runs, newest first.
func (s *Store) Runs(ctx context.Context, limit int) ([]*runner.Record, error) {
	return list[runner.Record](ctx, s, runs, query{}, "started DESC", limit)
}

// Run finds a run by its id or the end of it. With no id it gives the latest.
func (s *Store) Run(ctx context.Context, id string) (*runner.Record, error) {
	found, err := s.runsEnding(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 && id == "":
		return nil, errors.New("there has been no run yet")
	case len(found) == 0:
		return nil, fmt.Errorf("there is no run %q; `reprise report --list 20` shows the latest", id)
	case len(found) > 1:
		return nil, fmt.Errorf("several runs end in %q; give more of the id", id)
	}
	return found[0], nil
}

// runsEnding gives the run that has an id, or else up to two whose ids end with it.
func (s *Store) runsEnding(ctx context.Context, id string) ([]*runner.Record, error) {
	if id == "" {
		return s.Runs(ctx, 1)
	}
	if found, err := documents[runner.Record](
		ctx,
		s,
		"SELECT data FROM runs WHERE id = $1",
		id,
	); err != nil ||
		len(found) == 1 {
		return found, err
	}
	// The search reads the index of ids alone, and no run but those that it finds.
	const ending = "SELECT data FROM runs WHERE id IN (SELECT id FROM runs WHERE substr(id, length(id) - length($1) + 1) = $1 LIMIT 2)"
	return documents[runner.Record](ctx, s, ending, id)
}

// LastRun gives a bundle's latest run, or nil.
func (s *Store) LastRun(ctx context.Context, bundle string) (*runner.Record, error) {
	var q query
	where(&q, "bundle = ?", bundle)
	found, err := list[runner.Record](ctx, s, runs, q, "started DESC", 1)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}
