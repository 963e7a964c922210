package store

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/internal/home"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/retention"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
)

//go:embed migrations/*.sql
var migrations embed.FS

var (
	_ bundles.SharedStore = (*Store)(nil)
	_ contract.Store      = (*Store)(nil)
)

var (
	errAddress = errors.New("REPRISE_STORE is not a PostgreSQL address such as postgres://user@host/database; " +
		"percent-encode any punctuation in the password")
	errNotShared = errors.New("a queue needs a store that machines share; " +
		"set REPRISE_STORE to a PostgreSQL address such as postgres://user@host/database")
	errBundleChanged = errors.New("someone else changed the shared bundle at the same moment; try again")
)

// Store is an open state store. It is safe for concurrent use.
type Store struct {
	*sqlledger.Ledger
	batchTable
	home     string
	postgres bool

	runs      sqlrows.Documents[runner.Record]
	proposals sqlrows.Documents[repair.Proposal]
	shared    sqlrows.Documents[bundles.Files]
}

// Home is the state folder.
func Home() string { return home.Dir() }

// Open opens the store that the environment names, setting it up if need be.
func Open(ctx context.Context) (*Store, error) {
	address, err := environ.Secret("REPRISE_STORE")
	if err != nil {
		return nil, err
	}
	return OpenAt(ctx, Home(), address)
}

// OpenAt opens the SQLite store in a folder or, when address is not empty, a PostgreSQL one.
func OpenAt(ctx context.Context, home, address string) (*Store, error) {
	home, err := filepath.Abs(home)
	if err == nil {
		err = os.MkdirAll(home, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the state folder (REPRISE_HOME): %w", err)
	}
	further, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	l, err := sqlledger.OpenConfig(ctx, sqlledger.Config{
		URL:        address,
		Path:       filepath.Join(home, sqlledger.StateFile),
		Dir:        home,
		Migrations: &sqlrows.Migrations{Files: further},
	})
	if errors.Is(err, sqlledger.ErrAddress) {
		return nil, errAddress
	}
	if err != nil {
		return nil, err
	}
	return &Store{
		Ledger:     l,
		batchTable: batchTable{batches: table[runner.Batch](l, "batches"), runs: table[runner.Record](l, "runs")},
		home:       home,
		postgres:   address != "",
		runs:       table[runner.Record](l, "runs"),
		proposals:  table[repair.Proposal](l, "proposals"),
		shared:     table[bundles.Files](l, "shared_bundles"),
	}, nil
}

func table[T any](l *sqlledger.Ledger, name string) sqlrows.Documents[T] {
	return sqlrows.Documents[T]{DB: l.DB(), Store: l.Name(), Table: name, Column: "data"}
}

// Home is the store's folder on this machine.
func (s *Store) Home() string { return s.home }

// Postgres gives the database of a store that machines share.
func (s *Store) Postgres() (*sql.DB, error) {
	if !s.postgres {
		return nil, errNotShared
	}
	return s.DB(), nil
}

// PutRun adds a run or replaces it.
func (s *Store) PutRun(ctx context.Context, r *runner.Record) error {
	const put = `INSERT INTO runs (data, id, bundle, started) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET data = excluded.data, started = excluded.started, expired = 0`
	return s.runs.Put(ctx, r, nil, put, r.ID, r.Bundle, r.Started.UnixMicro())
}

// Expire takes the records' data out of the runs, proposals and queued items that have been kept long enough.
func (s *Store) Expire(ctx context.Context, cutoffs retention.Cutoffs) error {
	return expiry{s}.apply(ctx, cutoffs)
}

// Runs lists the latest runs, newest first.
func (s *Store) Runs(ctx context.Context, limit int) ([]*runner.Record, error) {
	return s.runs.List(ctx, sqlrows.Query{OrderBy: "started DESC", Limit: limit})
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
	var exact, ending sqlrows.Query
	exact.Where("id = ?", id)
	found, err := s.runs.List(ctx, exact)
	if err != nil || len(found) == 1 {
		return found, err
	}
	// The search reads the index of ids alone, and no run but those that it finds.
	ending.Where("id IN (SELECT id FROM runs WHERE substr(id, length(id) - length(?) + 1) = ? LIMIT 2)", id, id)
	return s.runs.List(ctx, ending)
}

// LastRun gives a bundle's latest run, or nil.
func (s *Store) LastRun(ctx context.Context, bundle string) (*runner.Record, error) {
	q := sqlrows.Query{OrderBy: "started DESC", Limit: 1}
	q.Where("bundle = ?", bundle)
	found, err := s.runs.List(ctx, q)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// PutProposal adds a proposal whose revision is zero, and else replaces that revision. One that was read without
// its evidence keeps the stored evidence.
func (s *Store) PutProposal(ctx context.Context, p *repair.Proposal) error {
	const (
		add = `INSERT INTO proposals (data, id, state, created, evidence, bundle, revision)
			VALUES ($1, $2, $3, $4, $5, $6, 1) ON CONFLICT DO NOTHING`
		replace = `UPDATE proposals
			SET data = $1, state = $3, created = $4, evidence = coalesce($5, evidence), revision = revision + 1,
				expired = 0
			WHERE id = $2 AND revision = $6`
	)
	data, err := json.Marshal(p.Evidence)
	if err != nil {
		return err
	}
	isNew := p.Revision == 0
	evidence := sql.NullString{String: string(data), Valid: isNew || p.Evidence != nil}
	args := []any{p.ID, string(p.State), p.Created.UnixMicro(), evidence}
	next := *p
	next.Revision++
	if isNew {
		err = s.proposals.Put(ctx, &next, repair.ErrConflict, add, append(args, p.Bundle)...)
	} else {
		err = s.proposals.Put(ctx, &next, repair.ErrConflict, replace, append(args, p.Revision)...)
	}
	if err != nil {
		return err
	}
	p.Revision = next.Revision
	return nil
}

// Proposal finds one, with its evidence, by its id or the start of it.
func (s *Store) Proposal(ctx context.Context, id string) (*repair.Proposal, error) {
	const afterAnyRest = "zzzzzzzz" // An id is hexadecimal.
	q := sqlrows.Query{OrderBy: "id", Limit: 2}
	q.Where("id BETWEEN ? AND ?", id, id+afterAnyRest)
	found, err := s.proposals.List(ctx, q)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 || id == "":
		return nil, fmt.Errorf("%w as %q; `reprise repair list` shows them", repair.ErrNoProposal, id)
	case len(found) > 1:
		return nil, fmt.Errorf("several proposals start with %q; give more of the id", id)
	}
	p := found[0]
	var evidence []byte
	err = s.DB().QueryRowContext(ctx, "SELECT evidence FROM proposals WHERE id = $1", p.ID).Scan(&evidence)
	if err != nil {
		return nil, err
	}
	return p, json.Unmarshal(evidence, &p.Evidence)
}

// ProposalState says where the proposal with an id stands.
func (s *Store) ProposalState(ctx context.Context, id string) (repair.State, error) {
	var state repair.State
	err := s.DB().QueryRowContext(ctx, "SELECT state FROM proposals WHERE id = $1", id).Scan(&state)
	return state, err
}

// Proposals lists proposals without their evidence, newest first.
func (s *Store) Proposals(ctx context.Context, bundle string, states ...repair.State) ([]*repair.Proposal, error) {
	q := sqlrows.Query{OrderBy: "created DESC"}
	sqlrows.WhereIn(&q, "state", states)
	if bundle != "" {
		q.Where("bundle = ?", bundle)
	}
	return s.proposals.List(ctx, q)
}

// SharedFiles gives a shared bundle's files.
func (s *Store) SharedFiles(ctx context.Context, address string) (bundles.Files, error) {
	var q sqlrows.Query
	q.Where("address = ?", address)
	found, err := s.shared.List(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no bundle %s in %s", address, s.Name())
	}
	return *found[0], nil
}

// ReplaceShared replaces a shared bundle's files, unless someone else has since they were read.
func (s *Store) ReplaceShared(ctx context.Context, address string, before bundles.Digest, files bundles.Files) error {
	const replace = "UPDATE shared_bundles SET data = $1, digest = $2 WHERE address = $3 AND digest = $4"
	return s.shared.Put(ctx, &files, errBundleChanged, replace, string(files.Digest()), address, string(before))
}

// ReadFile gives one file of a shared bundle.
func (s *Store) ReadFile(ctx context.Context, path string) ([]byte, error) {
	address, name := sharedpath.Split(path)
	files, err := s.SharedFiles(ctx, address)
	if err != nil {
		return nil, err
	}
	data, ok := files[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return data, nil
}

// ReplaceFile replaces one file of a shared bundle.
func (s *Store) ReplaceFile(ctx context.Context, path string, before, after []byte) error {
	address, name := sharedpath.Split(path)
	files, err := s.SharedFiles(ctx, address)
	if err != nil {
		return err
	}
	if !bytes.Equal(files[name], before) {
		return errBundleChanged
	}
	digest := files.Digest()
	files[name] = after
	return s.ReplaceShared(ctx, address, digest, files)
}
