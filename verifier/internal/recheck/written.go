package recheck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

const (
	// mostAbove is how many rows may have a higher key than a new one, for the keys to count as rising.
	mostAbove = 200
	// mostScanned bounds the reading of a table in which nothing can be looked up.
	mostScanned = 20_000
)

var errTooManyRows = errors.New("there are too many rows")

// MainEffect is the position of the effect that stands for a write: the one that holds most of its parameters, and
// of several such the first that adds a record.
func MainEffect(c *contract.Contract) int {
	weight := func(e *contract.Effect) int {
		params := len(slices.Compact(slices.Sorted(slices.Values(e.Params()))))
		switch {
		case e.Optional:
			return 0
		case e.Kind == contract.RecordWritten:
			return 2*params + 2
		}
		return 2*params + 1
	}
	main := 0
	for i := range c.Effects {
		if weight(&c.Effects[i]) > weight(&c.Effects[main]) {
			main = i
		}
	}
	return main
}

// MayGo reports whether a contract lets rows go from its main effect's table, as they do from a queue. That such a
// record is gone says nothing against its write.
func MayGo(c *contract.Contract) bool {
	table := c.Effects[MainEffect(c)].Table
	return slices.ContainsFunc(c.Frame.Allowances(), func(a contract.Allowance) bool {
		return a.Table == table && (a.Mode == contract.Removed || a.Mode == contract.Transient)
	})
}

// ScopeToFind is the least scope of a snapshot in which the records of some attempts can be found.
func ScopeToFind(d source.Dialect, attempts ...*ledger.Entry) source.Scope {
	tables := []string{}
	for _, e := range attempts {
		if table := e.Trace.Record.Table; !d.IsSQL() && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return source.Scope{Tables: tables}
}

// rowFinder looks for the records of earlier writes in one snapshot.
type rowFinder struct {
	secret   digest.Secret
	dialect  source.Dialect
	snapshot source.Snapshot
	// read has the rows that were read of each table, which serve for every later record of it.
	read map[string]*readRows
}

// readRows are a table's rows from some key on, or all of them.
type readRows struct {
	rows []source.Row
	// whole is not set when the table is too large, or could not be read.
	whole bool
	// byCells has them by their hashes in some columns, for each set of columns that was asked for.
	byCells map[string]map[string][]source.Row
}

func newRowFinder(secret digest.Secret, dialect source.Dialect, s source.Snapshot) *rowFinder {
	return &rowFinder{secret: secret, dialect: dialect, snapshot: s, read: map[string]*readRows{}}
}

// describe gives what is remembered of the record that a judgement found for a contract's main effect, or nil.
func (f *rowFinder) describe(ctx context.Context, c *contract.Contract, subjects judge.Subjects) *ledger.Record {
	e := &c.Effects[MainEffect(c)]
	row := subjects.Written[e.RefName()]
	catalog, err := f.snapshot.Catalog(ctx)
	if err != nil || row == nil || e.Kind != contract.RecordWritten || e.Query != "" {
		return nil
	}
	r := &ledger.Record{Table: e.Table, Entered: source.Row{}, Fixed: source.Row{}}
	r.MayGo = MayGo(c) || f.dialect == source.Files // Files are written for other programs to take away.
	for cell, x := range e.Checked(e.Match) {
		for _, column := range storedColumns(row, cell) {
			switch {
			case len(x.Params()) > 0:
				r.Entered[column] = f.secret.Hash(row[column])
			case x.Const != nil:
				r.Fixed[column] = f.secret.Hash(row[column])
			}
		}
	}
	table := catalog.Table(e.Table)
	if len(r.Entered) == 0 || table == nil {
		return nil
	}
	entered := func(column string) bool { return !r.Entered[column].IsNull() }
	if len(table.Key) > 0 && !slices.ContainsFunc(table.Key, entered) {
		r.Key = row.Only(table.Key)
		r.Rising = f.rises(ctx, table, r)
	}
	others, known := f.copies(ctx, r)
	if !known {
		others = ledger.Uncounted
	}
	r.Others = others
	return r
}

// storedColumns lists those of a row's columns that a contract's cell is made of, or that its path stands for.
func storedColumns(row source.Row, cell string) []string {
	paths := contract.ColumnsOf(cell)
	return slices.DeleteFunc(row.Columns(), func(column string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return source.PathCovers(path, column) })
	})
}

// rises reports whether a new record's key is a number that the table gave it, and nearly the highest.
func (f *rowFinder) rises(ctx context.Context, table *source.Table, r *ledger.Record) bool {
	column, _ := table.Column(table.Key[0])
	if !f.dialect.IsSQL() || len(table.Key) > 1 || !column.Generated || r.Key[column.Name].Kind != source.Number {
		return false
	}
	rows, err := f.from(ctx, r, mostAbove)
	if err != nil || len(rows) == mostAbove {
		return false
	}
	f.read[r.Table] = &readRows{rows: rows, whole: true}
	return true
}

// from reads a table from a record's key upwards, which its index makes cheap.
func (f *rowFinder) from(ctx context.Context, r *ledger.Record, limit int) ([]source.Row, error) {
	column := r.Key.Columns()[0]
	table := f.quote(r.Table)
	if schema, name, qualified := strings.Cut(r.Table, "."); qualified && f.dialect != source.SQLite {
		table = f.quote(schema) + "." + f.quote(name)
	}
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s >= %%(first)s LIMIT %d", table, f.quote(column), limit)
	return f.snapshot.Query(ctx, query, source.Row{"first": r.Key[column]})
}

func (f *rowFinder) quote(name string) string {
	mark := `"`
	if f.dialect == source.MySQL {
		mark = "`"
	}
	return mark + strings.NewReplacer(mark, mark+mark, "%", "%%").Replace(name) + mark
}

// rowsFor reads the rows among which a record and its copies are. Records are asked for oldest first.
func (f *rowFinder) rowsFor(ctx context.Context, r *ledger.Record) *readRows {
	if !r.Rising {
		return f.all(ctx, r.Table)
	}
	if f.read[r.Table] == nil {
		rows, err := f.from(ctx, r, source.MaxChanges)
		f.read[r.Table] = &readRows{rows: rows, whole: err == nil && len(rows) < source.MaxChanges}
	}
	return f.read[r.Table]
}

// all reads a whole table, if it is small.
func (f *rowFinder) all(ctx context.Context, table string) *readRows {
	name := "all of " + table
	if f.read[name] != nil {
		return f.read[name]
	}
	read := &readRows{}
	err := f.snapshot.Scan(ctx, table, func(row source.Row) error {
		if len(read.rows) == mostScanned {
			return errTooManyRows
		}
		read.rows = append(read.rows, maps.Clone(row))
		return nil
	})
	read.whole = err == nil
	f.read[name] = read
	return read
}

// alike gives those of some rows that equal a record in all that its effect checks.
func (f *rowFinder) alike(read *readRows, r *ledger.Record) []source.Row {
	cells := r.Cells()
	columns := cells.Columns()
	name := strings.Join(columns, "\x00")
	if read.byCells[name] == nil {
		byCells := map[string][]source.Row{}
		for _, row := range read.rows {
			key := f.secret.HashRow(row.Only(columns)).Key(nil)
			byCells[key] = append(byCells[key], row)
		}
		read.byCells = map[string]map[string][]source.Row{name: byCells}
	}
	return read.byCells[name][cells.Key(nil)]
}

// copies counts the other rows that equal a record. Known is false when that cannot be told at a bounded cost.
func (f *rowFinder) copies(ctx context.Context, r *ledger.Record) (others int, known bool) {
	if r.Key != nil && !r.Rising {
		return f.copiesByValue(ctx, r)
	}
	read := f.rowsFor(ctx, r)
	alike := f.alike(read, r)
	if r.Key == nil {
		return len(alike) - 1, read.whole
	}
	column := r.Key.Columns()[0]
	for _, row := range alike {
		key := source.Decimal(row[column].Text)
		if key != nil && key.Cmp(source.Decimal(r.Key[column].Text)) > 0 {
			others++
		}
	}
	isOwn := func(row source.Row) bool { return row[column] == r.Key[column] }
	if others > 0 && !slices.ContainsFunc(read.rows, isOwn) {
		others-- // One of them is the record itself, written afresh.
	}
	return others, read.whole
}

// copiesByValue reads the values from the record itself, since the ledger has none, and has the database look for them.
func (f *rowFinder) copiesByValue(ctx context.Context, r *ledger.Record) (others int, known bool) {
	own, err := f.snapshot.Find(ctx, r.Table, r.Key, 1)
	if err != nil || len(own) == 0 || !isCopy(f.secret, r, own[0]) {
		return 0, false
	}
	where := own[0].Only(r.Cells().Columns())
	maps.DeleteFunc(where, func(_ string, v source.Value) bool { return v.IsNull() })
	rows, err := f.snapshot.Find(ctx, r.Table, where, 0)
	return len(f.alike(&readRows{rows: rows}, r)) - 1, err == nil
}

// gone reports whether a record is certainly no longer there. Its key may have gone to another write's record, and
// an application that writes a table afresh gives it a new one.
func (f *rowFinder) gone(ctx context.Context, r *ledger.Record, keyTaken bool) bool {
	if r.Key != nil && !keyTaken {
		if own, err := f.snapshot.Find(ctx, r.Table, r.Key, 1); err != nil || len(own) > 0 {
			return false
		}
	}
	read := f.all(ctx, r.Table)
	if !read.whole {
		return r.Key != nil && len(read.rows) == mostScanned
	}
	return len(f.alike(read, r)) == 0
}

func isCopy(secret digest.Secret, r *ledger.Record, row source.Row) bool {
	cells := r.Cells()
	return maps.Equal(secret.HashRow(row.Only(cells.Columns())), cells)
}

// HasRecord reports whether a snapshot has a record, which may be nil, under its key. A restored backup gives keys out
// again, so nearly all that was entered must be as it was.
func HasRecord(ctx context.Context, secret digest.Secret, s source.Snapshot, r *ledger.Record) (bool, error) {
	if r == nil || r.Key == nil {
		return false, nil
	}
	rows, err := s.Find(ctx, r.Table, r.Key, 1)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	same := 0
	for column, hash := range r.Entered {
		if secret.Hash(rows[0][column]) == hash {
			same++
		}
	}
	// One cell may have been corrected. With fewer than three, that leaves too little to know it by.
	return same == len(r.Entered) || same == len(r.Entered)-1 && same >= 2, nil
}

// IsGone reports whether a snapshot certainly has neither a record nor a copy of it.
func IsGone(ctx context.Context, secret digest.Secret, d source.Dialect, s source.Snapshot, r *ledger.Record) bool {
	return newRowFinder(secret, d, s).gone(ctx, r, false)
}
