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
	evidence := EffectEvidence{Kind: e.Kind, Table: e.Table, Expected: e.count()}
	switch {
	case err != nil:
	case e.Kind == FieldEquals || e.Kind == EnsureRecord:
		err = j.fieldsEqual(ctx, e, match, sent, &evidence)
	case !sent:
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
			entries = append(entries, entry{c.Row(), j.behind(c.Row(), came)})
		}
	}
	return entries, err
}

// behind finds the change that a query's row shows: one that agrees in every column that they share.
func (j *judgement) behind(row Row, came bool) int {
	for i, c := range j.diff.Changes {
		shared := maps.Clone(row)
		maps.DeleteFunc(shared, func(column string, _ Value) bool { _, ok := c.Row()[column]; return !ok })
		if j.effects[i] == nil && c.Deleted() != came && len(shared) > 0 && c.Row().Holds(shared) {
			return i
		}
	}
	return -1
}

func (j *judgement) claim(e *Effect, en entry, role Role) {
	table := e.Table
	if en.change >= 0 {
		j.roles[en.change], j.effects[en.change], table = role, e, j.diff.Changes[en.change].Table
	}
	if _, known := j.written[e.name()]; !known {
		j.written[e.name()] = en.row
	}
	j.targets[table] = append(j.targets[table], en.row)
}

// expected lists a pattern for each row that an effect must add.
func (j *judgement) expected(ctx context.Context, e *Effect, match pattern) ([]pattern, error) {
	if e.Kind == RecordWritten {
		return slices.Repeat([]pattern{match}, e.count()), nil
	}
	items := []Row{nil}
	if e.Each != "" {
		items = j.params.Lists[e.Each]
	}
	var all []pattern
	for _, item := range items {
		for _, record := range e.Records {
			p, err := j.with(item).pattern(ctx, e, record)
			if err != nil {
				return nil, err
			}
			maps.Copy(p.wants, match.wants)
			all = append(all, p)
		}
	}
	return all, nil
}

func (j *judgement) added(ctx context.Context, e *Effect, match pattern, evidence *EffectEvidence) error {
	patterns, err := j.expected(ctx, e, match)
	if err != nil {
		return err
	}
	entries, err := j.moved(ctx, e, true)
	if err != nil {
		return err
	}
	take := func(test func(entry) bool) (entry, bool) {
		// A row that another write has declared is taken last, since the two may be equal.
		i := slices.IndexFunc(entries, func(en entry) bool { return test(en) && (en.change < 0 || j.roles[en.change] != RoleDeclared) })
		if i < 0 {
			return entry{}, false
		}
		en := entries[i]
		entries = slices.Delete(entries, i, i+1)
		return en, true
	}
	var unmet []pattern
	for _, p := range patterns {
		if en, ok := take(func(en entry) bool { return p.fits(en.row) && !j.othersRow(en) }); ok {
			j.claim(e, en, RoleEffect)
		} else {
			unmet = append(unmet, p)
		}
	}
	evidence.Expected, evidence.Found = len(patterns), len(patterns)-len(unmet)
	for _, p := range unmet {
		if en, ok := take(func(en entry) bool { return j.resembles(en, p, 1) }); ok {
			j.claim(e, en, RoleUnexplained)
			j.mismatch(e, p, en.row, "The new row")
		} else if !e.Optional || !j.empty(e.Match) {
			j.waiting++
			j.find(Missing, e.Table, nil, nil, "The new row in %s is missing.", e.source())
		}
	}
	for _, en := range entries {
		copies := slices.ContainsFunc(patterns, func(p pattern) bool { return p.fits(en.row) })
		switch {
		case j.othersRow(en) || en.change >= 0 && j.roles[en.change] == RoleDeclared || j.laterEffect(e):
		case copies:
			j.claim(e, en, RoleUnexplained)
			j.find(Duplicate, e.Table, en.row, nil, "It was saved twice: %s has a second copy (%s).", e.source(), j.rowName(e.Table, en.row))
		case e.Kind == NewRecords && match.fits(en.row):
			j.claim(e, en, RoleUnexplained)
			j.find(OtherRow, e.Table, en.row, nil, "%s has a new row that is not in the set (%s).", e.source(), j.rowName(e.Table, en.row))
		case slices.ContainsFunc(patterns, func(p pattern) bool { return j.resembles(en, p, len(p.wants)) }):
			j.claim(e, en, RoleUnexplained)
			j.find(WrongRecord, e.Table, en.row, nil, "A copy was also saved to another record: %s, %s.", e.source(), j.rowName(e.Table, en.row))
		}
	}
	return nil
}

// laterEffect reports whether an effect after this one may yet claim rows of the same table.
func (j *judgement) laterEffect(e *Effect) bool {
	for i := len(j.contract.Effects) - 1; &j.contract.Effects[i] != e; i-- {
		if later := &j.contract.Effects[i]; later.Table == e.Table && (later.Kind == RecordWritten || later.Kind == NewRecords) {
			return true
		}
	}
	return false
}

func (j *judgement) othersRow(en entry) bool {
	return en.change >= 0 && j.byAnother(j.diff.Changes[en.change])
}

// resembles reports whether a new row that does not fit is this write gone wrong. It must hold at least
// so many of the write's own values, or all of them. When one would do and the whole database is guarded,
// any unexplained row of the table is ours.
func (j *judgement) resembles(en entry, p pattern, least int) bool {
	if j.othersRow(en) {
		return false
	}
	misses, own, held, linked := p.misses(en.row), 0, 0, false
	for column, w := range p.wants {
		hit := !slices.Contains(misses, column)
		linked = linked || w.link && hit
		if w.own && !w.except && len(w.values) > 0 && w.values[0].Text != "" && w.values[0].Kind != Bool {
			if own++; hit {
				held++
			}
		}
	}
	if least == 1 {
		return j.contract.Frame.Database != nil || linked || held > 0 && 2*held >= own
	}
	return own > 0 && held == own
}

// mismatch says how a row differs from what was asked. It names columns and never their values.
func (j *judgement) mismatch(e *Effect, p pattern, row Row, subject string) {
	misses := p.misses(row)
	links := slices.DeleteFunc(slices.Clone(misses), func(column string) bool { return !p.wants[column].link })
	if len(links) > 0 {
		j.find(WrongRecord, e.Table, row, misses, "It was saved to another record: in %s (%s), %s is not the one asked for.", e.source(), j.rowName(e.Table, row), words.List(links))
		return
	}
	j.find(WrongValue, e.Table, row, misses, "%s in %s (%s) has the wrong value in %s.", subject, e.source(), j.rowName(e.Table, row), words.List(misses))
}

func (j *judgement) removed(ctx context.Context, e *Effect, match pattern, evidence *EffectEvidence) error {
	entries, err := j.moved(ctx, e, false)
	for _, en := range entries {
		if !match.fits(en.row) {
			continue
		}
		if evidence.Found++; evidence.Found > e.count() {
			j.claim(e, en, RoleUnexplained)
			j.find(OtherRow, e.Table, en.row, nil, "One row too many was removed from %s (%s).", e.source(), j.rowName(e.Table, en.row))
		} else {
			j.claim(e, en, RoleEffect)
		}
	}
	if evidence.Found < e.count() {
		j.waiting++
		j.find(NotRemoved, e.Table, nil, nil, "The row in %s was not removed.", e.source())
	}
	return err
}

// subject finds the record that an update is about. The write may change the very value that picks it
// out, so a record that the baseline has is followed by its key.
func (j *judgement) subject(ctx context.Context, e *Effect, match pattern) (before, now []Row, err error) {
	if before, err = j.resolver.find(ctx, j.baseline, e, match); err != nil {
		return nil, nil, err
	}
	overwrites := slices.ContainsFunc(e.fields().columns(), func(column string) bool { _, ok := e.Match[column]; return ok })
	if key := j.table(e.Table).Key; overwrites && len(before) == 1 && len(key) > 0 {
		match = pattern{wants: map[string]want{}}
		for _, column := range key {
			match.wants[column] = want{values: []Value{before[0][column]}}
		}
	}
	now, err = j.resolver.find(ctx, j.now, e, match)
	return before, now, err
}

func (j *judgement) fieldsEqual(ctx context.Context, e *Effect, match pattern, sent bool, evidence *EffectEvidence) error {
	before, now, err := j.subject(ctx, e, match)
	if j.targets[e.Table] = append(j.targets[e.Table], before...); err != nil || !sent {
		return err
	}
	fields, err := j.pattern(ctx, e, e.fields())
	if err != nil {
		return err
	}
	if e.Kind == EnsureRecord {
		evidence.Outcome = "needs_review"
	}
	switch evidence.Found = len(now); {
	case len(now) > 1:
		j.find(Duplicate, e.Table, now[1], nil, "%d rows of %s have %s, where one should.", len(now), e.source(), e.Match)
		return nil
	case len(now) == 0:
		j.waiting++
		j.find(Missing, e.Table, nil, nil, "No row of %s has %s.", e.source(), e.Match)
		return nil
	}
	en := entry{now[0], slices.IndexFunc(j.diff.Changes, func(c Change) bool { return c.Table == e.Table && !c.Deleted() && j.same(e.Table, c.After, now[0]) })}
	if e.Query != "" {
		en.change = j.behind(now[0], true)
	}
	misses := fields.misses(now[0])
	if len(misses) > 0 && len(before) == 1 && !slices.ContainsFunc(fields.columns(), func(c string) bool { return before[0][c] != now[0][c] }) {
		j.waiting++
		j.written[e.name()] = now[0]
		j.find(WrongValue, e.Table, now[0], misses, "In %s (%s), %s did not change.", e.source(), j.rowName(e.Table, now[0]), words.List(misses))
		return nil
	}
	if len(misses) > 0 {
		j.claim(e, en, RoleUnexplained)
		j.mismatch(e, fields, now[0], "The row")
		return nil
	}
	if j.claim(e, en, RoleEffect); e.Kind == EnsureRecord {
		evidence.Outcome = map[bool]string{true: "found_existing", false: "created_and_verified"}[len(before) > 0]
	}
	if len(j.table(e.Table).Key) == 0 && len(before) == 1 { // With no key, an update is one row gone and another come.
		if old := slices.IndexFunc(j.diff.Changes, func(c Change) bool { return c.Table == e.Table && c.Deleted() && maps.Equal(c.Before, before[0]) }); old >= 0 {
			j.claim(e, entry{before[0], old}, RoleEffect)
			j.undeclared(Change{Table: e.Table, Before: before[0], After: now[0]})
		}
	}
	return nil
}
