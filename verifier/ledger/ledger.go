package ledger

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Ledger is the durable record of every attempt to write.
type Ledger interface {
	// Name says where the ledger is, with no credential.
	Name() string
	// IndexDir is a private folder on this machine for the indexes that rechecks need.
	IndexDir() string
	// Secret is the ledger's own 32 random bytes, which key every digest.
	Secret(ctx context.Context) ([]byte, error)
	// Owner names this process. Alive says, on any machine, whether an owner is still running.
	Owner(ctx context.Context) (string, error)
	Alive(ctx context.Context, owner string) (bool, error)
	// AddEntry gives ErrConflict when the entry's Key and Serial are taken. It is on disk on return.
	AddEntry(ctx context.Context, e *Entry) error
	// UpdateEntry raises e.Revision, or gives ErrConflict when the stored one is not e's.
	UpdateEntry(ctx context.Context, e *Entry) error
	// Entries lists the entries that pass a filter, newest first; under one key, by Serial.
	Entries(ctx context.Context, f Filter) ([]*Entry, error)
}

// Durable is a ledger that outlives its process, and so may have been written by an earlier release.
type Durable interface {
	Ledger
	// Origins lists those of the attempts that are keyed by their origin.
	Origins(ctx context.Context) ([]Origin, error)
}

// ErrConflict says that someone else changed the ledger first.
var ErrConflict = errors.New("another process changed this write's entry in the ledger")

// Filter picks entries. A zero field picks all.
type Filter struct {
	ID           string
	Key          string
	Database     string
	States       []State
	UpdatedSince time.Time
	DueBy        time.Time // a recheck is owed at or before this time
	Limit        int
}

// Passes reports whether an entry passes the filter, Limit apart.
func (f Filter) Passes(e *Entry) bool {
	switch {
	case f.ID != "" && f.ID != e.ID:
		return false
	case f.Key != "" && f.Key != e.Key:
		return false
	case f.Database != "" && f.Database != e.Database:
		return false
	case f.States != nil && !slices.Contains(f.States, e.State):
		return false
	case e.Updated.Before(f.UpdatedSince):
		return false
	}
	return f.DueBy.IsZero() || !e.RecheckDue.IsZero() && !e.RecheckDue.After(f.DueBy)
}
