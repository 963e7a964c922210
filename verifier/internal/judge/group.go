package judge

import (
	"context"
	"slices"

	"github.com/reprise/reprise/verifier/verdict"
)

// Group is some writes that share one window. A change that one has claimed is no finding against the others.
type Group struct {
	window Window
	writes []Write
	// claims say, for each write, which changes are its own. One that could not be judged claims none.
	claims     [][]bool
	judgements []*Judgement
	failures   []error
}

// Together judges some writes in order, each taking the changes that it asked for. Of two writes that a
// single row would satisfy, the first gets it. Only the last has been judged in the light of all the others.
func Together(ctx context.Context, window Window, writes []Write) *Group {
	if catalog, err := window.After.Catalog(ctx); err == nil { // Judging reports a failure.
		for _, w := range writes {
			window.Diff = withoutRenumbering(catalog, window.Diff, w.Contract)
		}
	}
	g := &Group{
		window:     window,
		writes:     writes,
		claims:     make([][]bool, len(writes)),
		judgements: make([]*Judgement, len(writes)),
		failures:   make([]error, len(writes)),
	}
	for i := range writes {
		g.judge(ctx, i)
		g.claims[i] = g.claimsOf(i, (*Judgement).askedFor)
	}
	return g
}

// AssignFaults judges every write in the light of all the others. Each takes, of the changes that none
// asked for, those that are its own gone wrong, so that one write's fault does not count against the rest.
func (g *Group) AssignFaults(ctx context.Context) {
	if len(g.writes) == 1 {
		return
	}
	withFaults := make([][]bool, len(g.writes))
	for i := range g.writes {
		g.judge(ctx, i)
		withFaults[i] = g.claimsOf(i, (*Judgement).answersFor)
	}
	g.claims = withFaults
	for i, j := range g.judgements {
		if j != nil && !j.Clean() {
			g.judge(ctx, i)
		}
	}
}

// Judgement gives one write's judgement, or why it could not be judged.
func (g *Group) Judgement(i int) (*Judgement, error) { return g.judgements[i], g.failures[i] }

// SharesBlame reports whether all that stands against a write might as well be another's doing.
func (g *Group) SharesBlame(i int) bool {
	j := g.judgements[i]
	if len(g.writes) == 1 || j == nil || j.Clean() {
		return false
	}
	for change, claimed := range g.claims[i] {
		if claimed && j.found.roles[change] == verdict.RoleUnexplained {
			return false
		}
	}
	return !slices.ContainsFunc(j.found.reasons, concernsTheWrite)
}

// concernsTheWrite reports whether a finding is about the write's own records, and not merely in its window.
func concernsTheWrite(r verdict.Reason) bool {
	switch r.Cause {
	case verdict.OtherRow, verdict.OtherTable, verdict.SchemaChanged, verdict.SequenceMoved, verdict.CounterBack:
		return false
	}
	return true
}

func (g *Group) judge(ctx context.Context, i int) {
	declared := make([]bool, len(g.window.Diff.Changes))
	for _, claims := range g.claims {
		for change, claimed := range claims {
			declared[change] = declared[change] || claimed
		}
	}
	for change, own := range g.claims[i] {
		declared[change] = declared[change] && !own
	}
	g.judgements[i], g.failures[i] = judgeOne(ctx, g.window, g.writes[i], declared)
}

func (g *Group) claimsOf(i int, owns func(j *Judgement, change int) bool) []bool {
	j := g.judgements[i]
	if j == nil {
		return nil
	}
	claims := make([]bool, len(g.window.Diff.Changes))
	for change := range claims {
		claims[change] = owns(j, change)
	}
	return claims
}
