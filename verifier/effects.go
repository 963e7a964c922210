package verifier

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/words"
)

func (j *judgement) effect(ctx context.Context, e *Effect, sent bool) error {
	match, err := j.pattern(ctx, e, e.Match)
	evidence := EffectEvidence{Kind: e.Kind, Table: e.Table, Expected: e.RecordCount()}
	switch {
	case err != nil:
	case e.Kind == FieldEquals || e.Kind == EnsureRecord:
		err = j.fieldsEqual(ctx, e, match, sent, &evidence)
	case !sent:
		err = j.premature(ctx, e, match)
	case e.Kind == RecordRemoved:
		err = j.removed(ctx, e, match, &evidence)
	default:
		err = j.added(ctx, e, match, &evidence)
	}
	j.evidence.Effects = append(j.evidence.Effects, evidence)
	var lookup *lookupError
	if errors.As(err, &lookup) {
		if sent {
			j.find(Ambiguous, lookup.table, nil, nil, "The record cannot be told: %v.", err)
		}
		return nil
	}
	return err
}

// premature finds an effect that came about although no save was made, which no frame may overlook.
func (j *judgement) premature(ctx context.Context, e *Effect, match pattern) error {
	entries, err := j.moved(ctx, e, e.Kind != RecordRemoved)
	for _, en := range entries {
		if len(match.wants) > 0 && match.fits(en.row) && !j.declared(en) {
			j.claim(e, en, RoleUnexplained)
			j.find(
				OtherRow,
				e.Table,
				en.row,
				nil,
				"The write has reached %s (%s) all the same.",
				e.DisplayName(),
				j.rowName(e.Table, en.row),
			)
		}
	}
	return err
}

func (j *judgement) declared(en entry) bool {
	return en.change >= 0 && j.roles[en.change] == RoleDeclared
}

// entry is a row that came or went, with its place among the changes, or -1 for a query's.
type entry struct {
	row    Row
	change int
}

// moved lists the rows of an effect's table or query that came, or those that went.
func (j *judgement) moved(ctx context.Context, e *Effect, came bool) ([]entry, error) {
	var entries []entry
	if e.Query == "" {
		for i, c := range j.diff.Changes {
			if c.Table == e.Table && (came && c.Inserted() || !came && c.Deleted()) && j.effects[i] == nil {
				entries = append(entries, entry{c.Row(), i})
			}
		}
		return entries, nil
	}
	before, err := j.baseline.Query(ctx, e.Query, j.resolver.params)
	if err != nil {
		return nil, err
	}
	after, err := j.now.Query(ctx, e.Query, j.resolver.params)
	for _, c := range Pair(&Table{}, before, after) {
		if c.Inserted() == came {
			entries = append(
				entries,
				entry{c.Row(), j.behind(e, c.Row(), func(c Change) bool { return c.Deleted() != came })},
			)
		}
	}
	return entries, err
}

// behind finds the change that a query's row shows: of those that agree in every column that they share,
// the one that shares most. It gives -1 for none.
func (j *judgement) behind(e *Effect, row Row, possible func(Change) bool) int {
	best, most := -1, 0
	for i, c := range j.diff.Changes {
		shared := maps.Clone(row)
		maps.DeleteFunc(shared, func(column string, _ Value) bool { _, ok := c.Row()[column]; return !ok })
		if j.effects[i] == nil && possible(c) && len(shared) > most && (e.Table == "" || e.Table == c.Table) &&
			c.Row().Holds(shared) {
			best = i
			most = len(shared)
		}
	}
	return best
}

func (j *judgement) claim(e *Effect, en entry, role Role) {
	table := e.Table
	if en.change >= 0 {
		j.roles[en.change], j.effects[en.change], table = role, e, j.diff.Changes[en.change].Table
	}
	if _, known := j.written[e.RefName()]; !known {
		j.written[e.RefName()] = en.row
	}
	j.targets[table] = append(j.targets[table], en.row)
}

// mismatch says how a row differs from what was asked. It names columns and never their values.
func (j *judgement) mismatch(e *Effect, p pattern, row Row, subject string) {
	misses := p.misses(row)
	links := slices.DeleteFunc(slices.Clone(misses), func(column string) bool { return !p.wants[column].link })
	if len(links) > 0 {
		j.find(
			WrongRecord,
			e.Table,
			row,
			misses,
			"It was saved to another record: in %s (%s), %s is not the one asked for.",
			e.DisplayName(),
			j.rowName(e.Table, row),
			words.List(links),
		)
		return
	}
	j.find(
		WrongValue,
		e.Table,
		row,
		misses,
		"%s in %s (%s) has the wrong value in %s.",
		subject,
		e.DisplayName(),
		j.rowName(e.Table, row),
		words.List(misses),
	)
}

func (j *judgement) removed(ctx context.Context, e *Effect, match pattern, evidence *EffectEvidence) error {
	entries, err := j.moved(ctx, e, false)
	for _, en := range entries {
		if !match.fits(en.row) {
			continue
		}
		evidence.Found++
		if evidence.Found > e.RecordCount() {
			j.claim(e, en, RoleUnexplained)
			j.find(
				OtherRow,
				e.Table,
				en.row,
				nil,
				"One row too many was removed from %s (%s).",
				e.DisplayName(),
				j.rowName(e.Table, en.row),
			)
		} else {
			j.claim(e, en, RoleEffect)
			j.prove(e, match, en.row)
		}
	}
	if evidence.Found < e.RecordCount() {
		j.waiting++
		j.find(NotRemoved, e.Table, nil, nil, "The row in %s was not removed.", e.DisplayName())
	}
	return err
}
