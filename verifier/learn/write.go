package learn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

// ErrNoWrite says that nothing which changed holds a parameter or belongs to a record that one names.
var ErrNoWrite = errors.New("nothing that changed in the database holds a parameter's value")

// FromWrite learns the contract of one write, which the function makes. With no screen to go by, it
// works out which parameters pick a record, and takes the words true and false for a checkbox.
func FromWrite(
	ctx context.Context,
	r verifier.Reader,
	params []Param,
	skip []string,
	write func() error,
) (*verifier.Contract, error) {
	t, err := Track(ctx, r, skip...)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	time.Sleep(lull) // to see who else is writing
	if _, err := t.Mark(ctx); err != nil {
		return nil, err
	}
	if err := write(); err != nil {
		return nil, err
	}
	e, err := t.Finish(ctx)
	if err != nil {
		return nil, err
	}
	params = slices.Clone(params)
	for i, p := range params {
		if p.Value.Text == "true" || p.Value.Text == "false" {
			params[i].Value.Kind = verifier.Bool
		}
	}
	newStudy(e, Demonstration{Params: params}, 0).guessSelectors()
	saves, err := Learn(e, Demonstration{Params: params, Saves: []int{0}})
	if err != nil {
		return nil, err
	}
	if len(saves) == 0 {
		return nil, ErrNoWrite
	}
	return saves[0].Contract, nil
}

var identifier = lexicon.Pattern(`(^|_){identifier-column}$`)

// guessSelectors marks the parameters that name a record which was there before. In each such record
// the best witness counts: the others may be fields that were given the value they had.
func (s *study) guessSelectors() {
	added := func(table string, row verifier.Row) bool {
		return slices.ContainsFunc(
			s.changes,
			func(c verifier.Change) bool { return c.Table == table && c.Inserted() && maps.Equal(c.After, row) },
		)
	}
	consider := func(table string, row verifier.Row) {
		if s.logs(table) || added(table, row) {
			return
		}
		best, score := -1, -1
		for i, p := range s.Params {
			for _, column := range columnsOf(row) {
				unique := rank(s.table(table), column) == 0
				_, link := s.foreignKey(table, column)
				if _, ok := holds(
					row[column],
					p,
				); !ok || link || p.Choice || !p.telling() && (!unique || !called(column, p)) ||
					moment.MatchString(row[column].Text) {
					continue
				}
				n := 0
				if unique {
					n += 2
				}
				if identifier().MatchString(column) {
					n++
				}
				if n > score {
					best, score = i, n
				}
			}
		}
		if best >= 0 && (score > 0 || !s.busy()) {
			s.Params[best].Selects = true
		}
	}
	for _, c := range s.changes {
		if c.Before != nil {
			consider(c.Table, c.Before)
		}
		for _, fk := range s.table(c.Table).ForeignKeys {
			if v := c.Row()[fk.Columns[0]]; !v.IsNull() && !s.machinery(c.Table, fk.Columns[0]) {
				consider(fk.Table, s.earlier(fk, v))
			}
		}
	}
}
