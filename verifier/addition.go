package verifier

import (
	"context"
	"maps"
	"slices"
)

// expected lists a pattern for each row that an effect must add.
func (j *judgement) expected(ctx context.Context, e *Effect, match pattern) ([]pattern, error) {
	if e.Kind == RecordWritten {
		return slices.Repeat([]pattern{match}, e.RecordCount()), nil
	}
	items := []Row{nil}
	if e.Each != "" {
		items = j.params.Lists[e.Each]
	}
	var all []pattern
	for n, item := range items {
		own := j.with(item)
		if e.Each != "" {
			own.written = j.writtenFor(e.Each, n)
		}
		for _, record := range e.Records {
			whole := Match{}
			maps.Copy(whole, record)
			maps.Copy(whole, e.Match)
			p, err := own.pattern(ctx, e, whole)
			if err != nil {
				return nil, err
			}
			all = append(all, p)
		}
	}
	return all, nil
}

// itemOf is one item of a list parameter, as one effect wrote it.
type itemOf struct {
	list, effect string
	item         int
}

// writtenFor gives the effects' records as a list's item sees them: of an effect for each of that list,
// the item's own. That ties a line's rows in other tables to the line.
func (j *judgement) writtenFor(list string, item int) map[string]Row {
	written := maps.Clone(j.written)
	for _, e := range j.contract.Effects {
		if row, found := j.lines[itemOf{list, e.RefName(), item}]; found {
			written[e.RefName()] = row
		} else if e.Each == list {
			delete(written, e.RefName())
		}
	}
	return written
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
		i := slices.IndexFunc(entries, func(en entry) bool { return test(en) && !j.declared(en) })
		if i < 0 {
			return entry{}, false
		}
		en := entries[i]
		entries = slices.Delete(entries, i, i+1)
		return en, true
	}
	var unmet []pattern
	for n, p := range patterns {
		// The flow may run under another account than it was learned with, so any author will do at a pinch.
		en, ok := take(func(en entry) bool { return p.certain().fits(en.row) && !j.othersRow(en) })
		if !ok {
			en, ok = take(func(en entry) bool { return p.fits(en.row) && !j.othersRow(en) })
		}
		if !ok {
			en, ok = take(func(en entry) bool { return p.fits(en.row) })
		}
		if ok {
			j.prove(e, p, en.row)
			j.claim(e, en, RoleEffect)
			if e.Each != "" {
				j.lines[itemOf{e.Each, e.RefName(), n / len(e.Records)}] = en.row
			}
		} else {
			unmet = append(unmet, p)
		}
	}
	evidence.Expected = len(patterns)
	evidence.Found = len(patterns) - len(unmet)
	j.adoptAuthors()
	for _, p := range unmet {
		if i := j.nearest(entries, p); i >= 0 {
			en := entries[i]
			entries = slices.Delete(entries, i, i+1)
			j.claim(e, en, RoleUnexplained)
			j.mismatch(e, p, en.row, "The new row")
		} else if !e.Optional || !j.empty(e.Match) {
			j.waiting++
			j.find(Missing, e.Table, nil, nil, "The new row in %s is missing.", e.DisplayName())
		}
	}
	j.afterwards = append(j.afterwards, func() { j.surplus(ctx, e, match, patterns, entries) })
	return nil
}

// surplus finds, among new rows that no effect has taken, those that are this one's over again.
func (j *judgement) surplus(ctx context.Context, e *Effect, match pattern, patterns []pattern, entries []entry) {
	for _, en := range entries {
		copies := slices.ContainsFunc(patterns, func(p pattern) bool { return p.fits(en.row) })
		switch {
		case j.othersRow(en) && !copies || j.declared(en) || en.change >= 0 && j.effects[en.change] != nil:
		case copies:
			j.claim(e, en, RoleUnexplained)
			j.find(
				Duplicate,
				e.Table,
				en.row,
				nil,
				"It was saved twice: %s has a second copy (%s).",
				e.DisplayName(),
				j.rowName(e.Table, en.row),
			)
		case e.Kind == NewRecords && match.fits(en.row):
			j.claim(e, en, RoleUnexplained)
			j.find(
				OtherRow,
				e.Table,
				en.row,
				nil,
				"%s has a new row that is not in the set (%s).",
				e.DisplayName(),
				j.rowName(e.Table, en.row),
			)
		case slices.ContainsFunc(patterns, func(p pattern) bool { return j.misplaced(ctx, e, en, p) }):
			j.claim(e, en, RoleUnexplained)
			j.find(
				WrongRecord,
				e.Table,
				en.row,
				nil,
				"A copy was also saved to another record: %s, %s.",
				e.DisplayName(),
				j.rowName(e.Table, en.row),
			)
		}
	}
}

func (j *judgement) othersRow(en entry) bool {
	return en.change >= 0 && j.byAnother(j.diff.Changes[en.change])
}

// entered lists the columns that hold what was typed or chosen, checkboxes and empty values apart.
func (p pattern) entered() []string {
	return slices.DeleteFunc(p.columns(), func(column string) bool {
		w := p.wants[column]
		return !w.own || len(w.values) == 0 || w.values[0].Text == "" || w.values[0].Kind == Bool
	})
}

// nearest finds the row that is likeliest to be a pattern's gone wrong, or gives -1.
func (j *judgement) nearest(entries []entry, p pattern) int {
	best := -1
	fewest := len(p.wants) + 1
	for i := 0; i < len(entries) && fewest > 1; i++ {
		if n := len(p.misses(entries[i].row)); n < fewest && !j.declared(entries[i]) && j.resembles(entries[i], p) {
			best, fewest = i, n
		}
	}
	return best
}

// resembles reports whether a new row that does not fit is this write gone wrong. When the whole
// database is guarded, any unexplained row of the table is; otherwise it must hold half of the write's values.
func (j *judgement) resembles(en entry, p pattern) bool {
	misses := p.misses(en.row)
	entered := p.entered()
	hit := func(column string) bool { return !slices.Contains(misses, column) }
	held := len(slices.DeleteFunc(slices.Clone(entered), func(column string) bool { return !hit(column) }))
	linked := slices.ContainsFunc(p.columns(), func(column string) bool { return p.wants[column].link && hit(column) })
	return !j.othersRow(en) && (j.contract.Frame.Database != nil || linked || held > 0 && 2*held >= len(entered))
}

// misplaced reports whether another record got all that was entered. Where nothing says whose a change
// is, a colleague may have entered the same, so the values must be ones that no record had before.
func (j *judgement) misplaced(ctx context.Context, e *Effect, en entry, p pattern) bool {
	entered := p.entered()
	if len(entered) == 0 || j.othersRow(en) || j.declared(en) ||
		slices.ContainsFunc(p.misses(en.row), func(column string) bool { return slices.Contains(entered, column) }) {
		return false
	}
	if j.contract.Frame.Database != nil || e.Query != "" {
		return true
	}
	earlier, err := j.baseline.Find(ctx, e.Table, en.row.Only(entered), 1)
	return err != nil ||
		len(earlier) == 0 &&
			slices.ContainsFunc(entered, func(column string) bool { return en.row[column].Kind == Text })
}
