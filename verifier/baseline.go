package verifier

import (
	"context"
	"errors"
	"maps"
	"slices"
)

func (a *Attempt) readBaseline(ctx context.Context) (err error) {
	if a.baseline, err = a.verifier.reader.Snapshot(ctx, a.write.Contract.Scope()); err != nil {
		return err
	}
	j, err := newJudgement(ctx, a.write.Contract, a.write.Params, a.baseline, a.baseline, &Diff{})
	if err != nil {
		return err
	}
	if err := j.contract.FitsCatalog(j.catalog); err != nil {
		return err
	}
	if a.entry.Trace.Before, a.obstacle, err = j.census(ctx); err != nil {
		return err
	}
	if a.guesses, err = j.allGuesses(ctx); err != nil {
		return err
	}
	if len(a.guesses) > 0 && a.adoptCodes(ctx) {
		a.release()
		return a.readBaseline(ctx)
	}
	a.exists, err = j.existing(ctx)
	return err
}

// census counts the records that fit each effect just now. The obstacle is a record that the write
// needs and that is missing or doubled.
func (j *judgement) census(ctx context.Context) (counts []int, obstacle, err error) {
	for i := range j.contract.Effects {
		e := &j.contract.Effects[i]
		rows, err := j.fitting(ctx, e)
		if lookup := new(*lookupError); errors.As(err, lookup) {
			obstacle = *lookup
			err = nil
		}
		if err != nil {
			return nil, nil, err
		}
		counts = append(counts, len(rows))
		if len(rows) > 0 && j.written[e.RefName()] == nil {
			j.written[e.RefName()] = rows[len(rows)-1]
		}
	}
	return counts, obstacle, nil
}

// fitting finds the records that are as an effect would leave them.
func (j *judgement) fitting(ctx context.Context, e *Effect) ([]Row, error) {
	match, err := j.pattern(ctx, e, e.Match)
	if err != nil {
		return nil, err
	}
	fields, err := j.pattern(ctx, e, e.AllFields())
	if err != nil {
		return nil, err
	}
	match, fields = match.certain(), fields.certain()
	rows, err := j.resolver.find(ctx, j.now, e, match)
	if e.Kind == FieldEquals && len(rows) > 1 {
		return nil, &lookupError{e.DisplayName(), e.Match, len(rows)}
	}
	if len(rows) == 0 && err == nil &&
		slices.ContainsFunc(fields.columns(), func(c string) bool { _, ok := e.Match[c]; return ok }) {
		maps.Copy(match.wants, fields.wants) // The write changes the value that picked the record out.
		return j.resolver.find(ctx, j.now, e, match)
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return !fields.fits(row) }), err
}

// existing finds a record with the business key of one that the write would add.
func (j *judgement) existing(ctx context.Context) (*ExistsError, error) {
	for i := range j.contract.Effects {
		e := &j.contract.Effects[i]
		match, err := j.pattern(ctx, e, e.Match)
		if len(e.UniqueBy) == 0 || err != nil {
			continue
		}
		key := pattern{wants: maps.Clone(match.wants)}
		maps.DeleteFunc(key.wants, func(column string, _ want) bool { return !slices.Contains(e.UniqueBy, column) })
		rows, err := j.resolver.find(ctx, j.baseline, e, key)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			return &ExistsError{e.DisplayName(), j.rowName(e.Table, rows[0]), match.misses(rows[0])}, nil
		}
	}
	return nil, nil
}
