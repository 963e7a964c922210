package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/reprise/reprise/repair"
)

// PutProposal adds a proposal whose revision is zero, and else replaces that revision.
func (s *Store) PutProposal(ctx context.Context, p *repair.Proposal) error {
	data, err := json.Marshal(p.Evidence)
	if err != nil {
		return err
	}
	next := *p
	evidence := sql.NullString{String: string(data), Valid: p.Evidence != nil || p.Revision == 0}
	next.Revision++
	if p.Revision == 0 {
		err = put(
			ctx,
			s,
			repair.ErrConflict,
			next,
			`INSERT INTO proposals (data, id, revision, state, bundle, created, evidence)
			VALUES ($1, $2, 1, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
			p.ID,
			string(p.State),
			p.Bundle,
			p.Created.UnixMicro(),
			evidence,
		)
	} else {
		err = put(
			ctx,
			s,
			repair.ErrConflict,
			next,
			`UPDATE proposals SET data = $1, revision = revision + 1, state = $2, created = $3, evidence = coalesce($4, evidence)
			WHERE id = $5 AND revision = $6`,
			string(p.State),
			p.Created.UnixMicro(),
			evidence,
			p.ID,
			p.Revision,
		)
	}
	if err == nil {
		p.Revision = next.Revision
	}
	return err
}

// Proposal finds one, with its evidence, by its id or the start of it.
func (s *Store) Proposal(ctx context.Context, id string) (*repair.Proposal, error) {
	var q query
	where(&q, "id BETWEEN ? AND ?", id, id+"zzzzzzzz")
	found, err := list[repair.Proposal](ctx, s, proposals, q, "id", 2)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 || id == "":
		return nil, fmt.Errorf("%w as %q; `reprise repair list` shows them", repair.ErrNoProposal, id)
	case len(found) > 1:
		return nil, fmt.Errorf("several proposals start with %q; give more of the id", id)
	}
	var evidence []byte
	if err := s.db.QueryRowContext(ctx, "SELECT evidence FROM proposals WHERE id = $1", found[0].ID).
		Scan(&evidence); err != nil {
		return nil, err
	}
	return found[0], json.Unmarshal(evidence, &found[0].Evidence)
}

// ProposalState says where the proposal with an id stands.
func (s *Store) ProposalState(ctx context.Context, id string) (state repair.State, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT state FROM proposals WHERE id = $1", id).Scan(&state)
	return state, err
}

// Proposals lists proposals without their evidence, newest first.
func (s *Store) Proposals(ctx context.Context, bundle string, states ...repair.State) ([]*repair.Proposal, error) {
	var q query
	whereIn(&q, "state", states)
	if bundle != "" {
		where(&q, "bundle = ?", bundle)
	}
	return list[repair.Proposal](ctx, s, proposals, q, "created DESC", 0)
}
