package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// Survey answers what a write needs to know of one snapshot. Count comes first, since a later effect may
// refer to the record that it finds for an earlier one.
type Survey struct {
	contract *contract.Contract
	snapshot source.Snapshot
	records  *records
	resolver *resolver
}

// NewSurvey reads a snapshot's catalog.
func NewSurvey(ctx context.Context, c *contract.Contract, params contract.Params, s source.Snapshot) (*Survey, error) {
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	records := newRecords(catalog)
	return &Survey{contract: c, snapshot: s, records: records, resolver: newResolver(c, params, s, records)}, nil
}

// FitsCatalog refuses an effect on a table or column that the database does not have.
func (s *Survey) FitsCatalog() error { return s.contract.FitsCatalog(s.records.catalog) }

// CheckAgreed refuses a contract that leaves something out which no person has agreed to.
func (s *Survey) CheckAgreed() error { return s.contract.CheckAgreed(s.records.catalog) }

// Census is how the effects stand in one snapshot.
type Census struct {
	// Counts has, for each effect, how many records are as it would leave them.
	Counts []int
	// Obstacle says that a record which the write needs is missing or doubled.
	Obstacle error
}

// Count counts the records that fit each effect.
func (s *Survey) Count(ctx context.Context) (Census, error) {
	var census Census
	for i := range s.contract.Effects {
		e := &s.contract.Effects[i]
		rows, err := s.fitting(ctx, e)
		if isLookupError(err) {
			census.Obstacle = err
		} else if err != nil {
			return Census{}, err
		}
		census.Counts = append(census.Counts, len(rows))
		if len(rows) > 0 && s.records.written[e.RefName()] == nil {
			s.records.written[e.RefName()] = rows[len(rows)-1]
		}
	}
	return census, nil
}

// fitting finds the records that are as an effect would leave them.
func (s *Survey) fitting(ctx context.Context, e *contract.Effect) ([]source.Row, error) {
	match, err := s.resolver.pattern(ctx, e, e.Match)
	if err != nil {
		return nil, err
	}
	rows, err := s.resolver.find(ctx, s.snapshot, e, match.certain())
	if err != nil {
		return nil, err
	}
	fields, err := s.resolver.fields(ctx, e, rows)
	switch {
	case err != nil:
		return nil, err
	case e.Kind == contract.FieldEquals && len(rows) > 1:
		return nil, &lookupError{e.DisplayName(), e.Match, len(rows)}
	case len(rows) == 0 && e.OverwritesMatch():
		maps.Copy(match.wants, fields.wants)
		return s.resolver.find(ctx, s.snapshot, e, match.certain())
	}
	return slices.DeleteFunc(rows, func(row source.Row) bool { return !fields.certain().fits(row) }), nil
}

// HasPicked reports whether there is a record that the contract picks out by some parameters, and by no others. Known is
// false when it picks none by them.
func (s *Survey) HasPicked(ctx context.Context, params []string) (there, known bool, err error) {
	other := func(name string) bool { return !slices.Contains(params, name) }
	for _, e := range picks(s.contract) {
		onRecords := slices.ContainsFunc(e.Match.Columns(), func(c string) bool { return e.Match[c].Effects() != nil })
		if by := e.Match.Params(); by == nil || slices.ContainsFunc(by, other) || onRecords {
			continue
		}
		match, err := s.resolver.pattern(ctx, e, e.Match)
		if isLookupError(err) {
			continue // That look-up is among the picks itself.
		}
		if err != nil {
			return false, false, err
		}
		rows, err := s.resolver.find(ctx, s.snapshot, e, match.certain())
		return len(rows) > 0, true, err
	}
	return false, false, nil
}

// picks lists a contract's look-ups as effects, and then its effects on records that must be there.
func picks(c *contract.Contract) []*contract.Effect {
	var lookups, updates []*contract.Effect
	for i := range c.Effects {
		e := &c.Effects[i]
		if e.Kind == contract.FieldEquals && !e.Optional || e.Kind == contract.RecordRemoved {
			updates = append(updates, e)
		}
		for _, m := range e.Matches() {
			for _, cell := range m.Columns() {
				for _, x := range slices.Backward(m[cell].Parts()) {
					table, _ := contract.SplitColumn(x.Ref)
					if x.Ref != "" {
						lookups = append(lookups, &contract.Effect{Table: table, Match: x.Where})
					}
				}
			}
		}
	}
	return append(lookups, updates...)
}

// UnknownCodes lists the choices whose codes nothing gives. Count has met all but those in sets of records.
func (s *Survey) UnknownCodes(ctx context.Context) ([]Choice, error) {
	for i := range s.contract.Effects {
		e := &s.contract.Effects[i]
		if !slices.ContainsFunc(e.Records, contract.Match.HasCodes) {
			continue
		}
		if _, err := s.resolver.newRows(ctx, e); err != nil && !isLookupError(err) {
			return nil, err
		}
	}
	var choices []Choice
	for _, g := range s.resolver.codes.guesses {
		choices = append(choices, g.Choice)
	}
	return choices, nil
}

// Existing is a record that has the business key of one that a write would add.
type Existing struct {
	Table, Row string
	// Differs lists the columns in which it is not as the write would make it.
	Differs []string
}

// FindExisting gives nil when there is no such record.
func (s *Survey) FindExisting(ctx context.Context) (*Existing, error) {
	for i := range s.contract.Effects {
		e := &s.contract.Effects[i]
		if len(e.UniqueBy) == 0 {
			continue
		}
		match, err := s.resolver.pattern(ctx, e, e.Match)
		if err != nil { // Count has given it already.
			continue
		}
		key := pattern{wants: maps.Clone(match.wants)}
		maps.DeleteFunc(key.wants, func(column string, _ want) bool { return !slices.Contains(e.UniqueBy, column) })
		rows, err := s.resolver.find(ctx, s.snapshot, e, key)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			name := rowName(s.records.catalog.Table(e.Table), rows[0])
			return &Existing{Table: e.DisplayName(), Row: name, Differs: match.misses(rows[0])}, nil
		}
	}
	return nil, nil
}
