package verifier

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/words"
)

// subject finds the record that an update is about. The write may change the very value that picks it
// out, so a record that the baseline has is followed by its key.
func (j *judgement) subject(ctx context.Context, e *Effect, match pattern) (before, now []Row, err error) {
	if before, err = j.resolver.find(ctx, j.baseline, e, match); err != nil {
		return nil, nil, err
	}
	overwrites := slices.ContainsFunc(
		e.AllFields().Columns(),
		func(column string) bool { _, ok := e.Match[column]; return ok },
	)
	if key := j.table(e.Table).Key; overwrites && len(before) == 1 && len(key) > 0 {
		match = pattern{wants: map[string]want{}}
		for _, column := range key {
			match.wants[column] = want{values: []Value{before[0][column]}}
		}
	}
	now, err = j.resolver.find(ctx, j.now, e, match)
	return before, now, err
}

func (j *judgement) fieldsEqual(
	ctx context.Context,
	e *Effect,
	match pattern,
	sent bool,
	evidence *EffectEvidence,
) error {
	before, now, err := j.subject(ctx, e, match)
	j.targets[e.Table] = slices.Concat(j.targets[e.Table], before, now)
	if err != nil || !sent {
		return err
	}
	fields, err := j.pattern(ctx, e, e.AllFields())
	if err != nil {
		return err
	}
	if e.Kind == EnsureRecord {
		evidence.Outcome = "needs_review"
	}
	evidence.Found = len(now)
	switch {
	case len(now) > 1:
		for i, c := range j.diff.Changes {
			if c.Table == e.Table && c.Inserted() && j.isTarget(c) {
				j.claim(e, entry{c.After, i}, RoleUnexplained)
			}
		}
		j.find(
			Duplicate,
			e.Table,
			now[1],
			nil,
			"%d rows of %s have %s, where one should.",
			len(now),
			e.DisplayName(),
			e.Match,
		)
		return nil
	case len(now) == 0:
		j.waiting++
		j.find(Missing, e.Table, nil, nil, "No row of %s has %s.", e.DisplayName(), e.Match)
		return nil
	}
	en := entry{
		now[0],
		slices.IndexFunc(
			j.diff.Changes,
			func(c Change) bool { return c.Table == e.Table && !c.Deleted() && j.same(e.Table, c.After, now[0]) },
		),
	}
	if e.Query != "" {
		en.change = j.behind(
			e,
			now[0],
			func(c Change) bool { return !c.Deleted() && (len(before) == 0 || !c.Inserted()) },
		)
	}
	j.updates[en.change] = append(j.updates[en.change], e)
	j.afterwards = append(j.afterwards, func() { j.strayed(ctx, e, fields, now[0]) })
	if misses := fields.certain().
		misses(now[0]); len(misses) > 0 && len(before) == 1 &&
		!slices.ContainsFunc(fields.columns(), func(c string) bool { return before[0][c] != now[0][c] }) {
		j.waiting++
		j.written[e.RefName()] = now[0]
		j.find(
			WrongValue,
			e.Table,
			now[0],
			misses,
			"In %s (%s), %s did not change.",
			e.DisplayName(),
			j.rowName(e.Table, now[0]),
			words.List(misses),
		)
		return nil
	}
	if !fields.fits(now[0]) {
		j.claim(e, en, RoleUnexplained)
		if en.change >= 0 && !j.diff.Changes[en.change].Inserted() {
			j.lostUpdate(j.diff.Changes[en.change])
		}
		j.mismatch(e, fields, now[0], "The row")
		return nil
	}
	j.prove(e, match, slices.Concat(before, now)[0])
	j.prove(e, fields, now[0])
	j.claim(e, en, RoleEffect)
	if e.Kind == EnsureRecord {
		evidence.Outcome = map[bool]string{true: "found_existing", false: "created_and_verified"}[len(before) > 0]
	}
	if len(j.table(e.Table).Key) == 0 && len(before) == 1 { // With no key, an update is one row gone and another come.
		if old := slices.IndexFunc(
			j.diff.Changes,
			func(c Change) bool { return c.Table == e.Table && c.Deleted() && maps.Equal(c.Before, before[0]) },
		); old >= 0 {
			j.claim(e, entry{before[0], old}, RoleEffect)
			j.undeclared(Change{Table: e.Table, Before: before[0], After: now[0]}, []*Effect{e})
		}
	}
	return nil
}

// strayed finds an update's values in other records than the one that was meant.
func (j *judgement) strayed(ctx context.Context, e *Effect, fields pattern, meant Row) {
	for i, c := range j.diff.Changes {
		if c.Table == e.Table && j.roles[i] == "" && !c.Inserted() && !c.Deleted() &&
			!j.same(e.Table, c.After, meant) &&
			!fields.fits(c.Before) &&
			j.misplaced(ctx, e, entry{c.After, i}, fields) {
			j.roles[i] = RoleUnexplained
			j.find(
				WrongRecord,
				e.Table,
				c.After,
				c.Columns(),
				"It was saved to another record: %s, %s.",
				e.Table,
				j.rowName(e.Table, c.After),
			)
		}
	}
}
