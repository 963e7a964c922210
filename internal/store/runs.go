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
	return list[runner.Record](ctx, s, "runs", query{}, "started DESC", limit)
}

// Run finds a run by its id or the end of it. With no id it gives the latest.
func (s *Store) Run(ctx context.Context, id string) (*runner.Record, error) {
	var whole query
	where(&whole, "id = ?", id)
	if found, _ := list[runner.Record](ctx, s, "runs", whole, "started DESC", 1); len(found) == 1 { // The search below reports a fault.
		return found[0], nil
	}
	var q query
	where(&q, fmt.Sprintf("substr(id, length(id) - %d + 1) = ?", len(id)), id)
	found, err := list[runner.Record](ctx, s, "runs", q, "started DESC", 2)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 && id == "":
		return nil, errors.New("there has been no run yet")
	case len(found) == 0:
		return nil, fmt.Errorf("there is no run %q; `reprise report --list 20` shows the latest", id)
	case len(found) > 1 && id != "":
		return nil, fmt.Errorf("several runs end in %q; give more of the id", id)
	}
	return found[0], nil
}

// LastRun gives a bundle's latest run, or nil.
func (s *Store) LastRun(ctx context.Context, bundle string) (*runner.Record, error) {
	var q query
	where(&q, "bundle = ?", bundle)
	found, err := list[runner.Record](ctx, s, "runs", q, "started DESC", 1)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}
