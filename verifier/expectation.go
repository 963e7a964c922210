package verifier

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// want is the values that pass for one column.
type want struct {
	values []Value
	// guess is set in place of values for a choice whose code is not known.
	guess *guess
	// link is set when the column ties the row to another record.
	link bool
	// own is set when the value comes from a parameter.
	own bool
}

// pattern is a Match with this write's values in it.
type pattern struct {
	wants        map[string]want
	absentIsNull bool
	// sure gives a guess no benefit of the doubt.
	sure bool
}

func (p pattern) passes(w want, v Value) bool {
	switch {
	case w.guess == nil:
		return slices.ContainsFunc(w.values, v.Holds)
	case p.sure:
		return w.guess.proves(v)
	}
	return w.guess.allows(v)
}

// misses lists the columns in which a row is not as expected.
func (p pattern) misses(row Row) []string {
	var columns, lists []string
	for column, w := range p.wants {
		if list, ranges := listOf(column); ranges && !slices.Contains(lists, list) {
			lists, columns = append(lists, list), append(columns, p.listMisses(row, list)...)
		} else if !ranges && !slices.ContainsFunc(row.at(column, p.absentIsNull), func(v Value) bool { return p.passes(w, v) }) {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return columns
}

func (p pattern) fits(row Row) bool { return len(p.misses(row)) == 0 }

// exact is the part of the pattern that a reader can look up.
func (p pattern) exact() Row {
	where := Row{}
	for column, w := range p.wants {
		if len(w.values) == 1 && !w.values[0].IsNull() {
			where[column] = w.values[0]
		}
	}
	return where
}

// resolver works out what one write expects. It looks records up in the baseline.
type resolver struct {
	contract *Contract
	baseline Snapshot
	catalog  *Catalog
	params   Row
	// guesses are the choices whose codes nothing gave.
	guesses *[]*guess
	// written holds each effect's record, by the effect's name, once it has been found.
	written map[string]Row
	// referred are the records that were looked up, by table.
	referred map[string][]Row
}

// lookupError says that the record which a parameter names is missing or doubled.
type lookupError struct {
	table string
	where Match
	count int
}

func (e *lookupError) Error() string {
	how := "no row"
	if e.count > 1 {
		how = "more than one row"
	}
	return fmt.Sprintf("%s of %s has %s", how, e.table, e.where)
}

func (r *resolver) with(item Row) *resolver {
	inner := *r
	inner.params = maps.Clone(r.params)
	maps.Copy(inner.params, item)
	return &inner
}

func (r *resolver) pattern(ctx context.Context, e *Effect, m Match) (pattern, error) {
	p := pattern{wants: map[string]want{}, absentIsNull: e.AbsentIsNull}
	for column, x := range e.checked(m) {
		w, err := r.want(ctx, x)
		if param := r.params[x.Param]; x.Codes != nil && !param.IsNull() && (param.Text != "" || x.Empty == "") {
			w, err = r.coded(ctx, e, column, x)
		}
		if err != nil {
			return p, err
		}
		p.wants[column] = w
	}
	return p, nil
}

func (r *resolver) want(ctx context.Context, x Expr) (want, error) {
	switch table, column := splitColumn(x.Ref + x.Effect); {
	case x.Const != nil:
		return want{values: []Value{*x.Const}}, nil
	case x.Param != "":
		return x.stored(r.params[x.Param]), nil
	case x.Effect != "":
		if row, ok := r.written[table]; ok {
			return want{values: []Value{row[column]}, link: true}, nil
		}
		return want{link: true}, nil
	case x.Empty != "" && r.empty(x.Where):
		return want{values: []Value{{}}, link: true}, nil
	default:
		row, err := r.lookup(ctx, table, x.Where)
		return want{values: []Value{row[column]}, link: true}, err
	}
}

// stored is what passes for a parameter.
func (x Expr) stored(param Value) want {
	w := want{own: true}
	switch {
	case param.IsNull() && x.Empty == "":
		w.values = []Value{{}}
	case param.Text == "" && x.Empty != "":
		w.values = map[Empty][]Value{EmptyEither: {{}, {Kind: Text}}, EmptyAsNull: {{}}, EmptyAsText: {{Kind: Text}}}[x.Empty]
	case x.Codes[param.Text].Const != nil:
		w.values = []Value{*x.Codes[param.Text].Const}
	case x.Codes == nil:
		w.values = Stored(param, x.As)
	}
	return w
}

// empty reports whether a match has parameters, and all of them are empty.
func (r *resolver) empty(matches ...Match) bool {
	var params []string
	for _, m := range matches {
		params = append(params, m.params()...)
	}
	return len(params) > 0 && !slices.ContainsFunc(params, func(name string) bool { return r.params[name].Text != "" })
}

func (r *resolver) lookup(ctx context.Context, table string, where Match) (Row, error) {
	e := &Effect{Table: table}
	p, err := r.pattern(ctx, e, where)
	if err != nil {
		return nil, err
	}
	p = p.certain()
	if i := slices.IndexFunc(r.referred[table], p.fits); i >= 0 {
		return r.referred[table][i], nil
	}
	rows, err := r.find(ctx, r.baseline, e, p)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, &lookupError{table, where, len(rows)}
	}
	r.referred[table] = append(r.referred[table], rows[0])
	return rows[0], nil
}

// find returns the rows of an effect's table or query that fit a pattern.
func (r *resolver) find(ctx context.Context, s Snapshot, e *Effect, p pattern) (rows []Row, err error) {
	for _, w := range p.wants {
		if len(w.values) == 0 && w.guess == nil {
			return nil, nil
		}
	}
	if e.Query != "" {
		rows, err = s.Query(ctx, e.Query, r.params)
	} else {
		rows, err = s.Find(ctx, e.Table, p.exact(), 0)
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return !p.fits(row) }), err
}

func (p pattern) columns() []string { return slices.Sorted(maps.Keys(p.wants)) }
