package repair

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Teacher is Request.
type Teacher = Request

// Show proposes from Shown.
func (r Request) Show(ctx context.Context, shown []Demonstrated, additions Additions) (*Proposal, error) {
	return NewProposer(r, nil).Propose(ctx, Shown{Steps: shown, Additions: additions})
}

// Mend proposes from Search.
func Mend(ctx context.Context, setting Setting, backend backends.Backend, result *replay.Result) (*Proposal, error) {
	return advised(NewProposer(RequestAt(setting, result, result.Reason()), backend).Propose(ctx, Search{}))
}

// Pupil is a Proposer.
type Pupil struct{ proposer *Proposer }

// NewPupil is NewProposer.
func NewPupil(setting Setting, backend backends.Backend, result *replay.Result) *Pupil {
	return &Pupil{NewProposer(RequestAt(setting, result, result.Reason()), backend)}
}

// Click proposes from AgentClick.
func (p *Pupil) Click(ctx context.Context, screen *target.Screen, i int) (*Proposal, error) {
	return advised(p.proposer.Propose(ctx, AgentClick{screen, i}))
}

// Aim proposes from AgentTarget.
func (p *Pupil) Aim(ctx context.Context, screen *target.Screen, i int) (*Proposal, error) {
	return advised(p.proposer.Propose(ctx, AgentTarget{screen, i}))
}

func advised(p *Proposal, err error) (*Proposal, error) {
	switch {
	case errors.Is(err, ErrNoVerifier):
		err = fmt.Errorf("%w; record the task with --db", err)
	case errors.Is(err, ErrNotAQuestion):
		err = fmt.Errorf("%w; if it refuses the record, `reprise record BUNDLE --part rejection` teaches that", err)
	}
	return p, err
}
