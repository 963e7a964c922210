package verifier

import (
	"context"
	"slices"
)

// panel judges the writes that share one difference between two snapshots. A change that one has claimed
// is no finding against the others.
type panel struct {
	before, after Snapshot
	diff          *Diff
	// claims say, for each write, which changes are its own.
	claims [][]bool
}

// judge judges the write in one seat.
func (p *panel) judge(ctx context.Context, seat int, w Declared, sent bool) (*judgement, error) {
	j, err := newJudgement(ctx, w.Contract, w.Params, p.before, p.after, p.diff)
	if err != nil {
		return nil, err
	}
	for k := range p.diff.Changes {
		claimed := func(claims []bool) bool { return claims != nil && claims[k] }
		if !claimed(p.claims[seat]) && slices.ContainsFunc(p.claims, claimed) {
			j.roles[k] = RoleDeclared
		}
	}
	if err := j.judge(ctx, sent); err != nil {
		return nil, err
	}
	return j, nil
}

// claimed marks the changes that a write asked for and, with faults, those that are its own gone wrong.
// A write that could not be judged claims none.
func (j *judgement) claimed(faults bool) []bool {
	if j == nil {
		return nil
	}
	claims := make([]bool, len(j.roles))
	for k, role := range j.roles {
		claims[k] = role == RoleEffect || role == RoleBookkeeping ||
			faults && role == RoleUnexplained && (j.effects[k] != nil || j.near(j.diff.Changes[k]))
	}
	return claims
}
