package learn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// longestSampled is the size of the largest value that a sample keeps. A larger one is read as null.
const longestSampled = 8192

// probe makes bounded readings of one snapshot. None of them reads a large table through.
type probe struct {
	snapshot source.Snapshot
	dialect  source.Dialect
}

var errEnough = errors.New("enough rows were read")

// newest reads at most limit rows of a table, the last added first where the store can tell.
func (p probe) newest(ctx context.Context, t *source.Table, limit int) ([]source.Row, error) {
	if p.dialect == source.Files {
		rows, err := p.first(ctx, t, 0)
		slices.Reverse(rows)
		return rows[:min(len(rows), limit)], err
	}
	if !p.dialect.IsSQL() {
		return p.first(ctx, t, limit)
	}
	order := ""
	if len(t.Key) > 0 {
		order = " ORDER BY t." + strings.Join(p.quoteAll(t.Key), " DESC, t.") + " DESC"
	}
	query := func(order string) ([]source.Row, error) {
		return p.snapshot.Query(ctx, fmt.Sprintf("%s%s LIMIT %d", p.selectFrom(t), order, limit), nil)
	}
	if p.dialect == source.SQLite {
		if rows, err := query(" ORDER BY t._rowid_ DESC"); err == nil { // Most tables have one.
			return rows, nil
		}
	}
	return query(order)
}

// first reads the whole table when the limit is zero, which suits only one that is in memory.
func (p probe) first(ctx context.Context, t *source.Table, limit int) ([]source.Row, error) {
	var rows []source.Row
	err := p.snapshot.Scan(ctx, t.Name, func(row source.Row) error {
		rows = append(rows, maps.Clone(row))
		if len(rows) == limit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return rows, err
}

// keyed reads the rows that hold one of some values in a column, which must be indexed.
func (p probe) keyed(ctx context.Context, t *source.Table, key string, values []source.Value) ([]source.Row, error) {
	if p.dialect == source.Files {
		rows, err := p.first(ctx, t, 0)
		return holding(rows, key, values), err
	}
	if !p.dialect.IsSQL() || len(values) == 0 {
		return nil, nil
	}
	args := source.Row{}
	var markers []string
	for i, v := range values {
		name := fmt.Sprint("v", i)
		args[name] = v
		markers = append(markers, "%("+name+")s")
	}
	from := fmt.Sprintf("%s WHERE t.%s IN ", p.selectFrom(t), p.quote(key))
	query := strings.ReplaceAll(from, "%", "%%") + "(" + strings.Join(markers, ", ") + ")"
	return p.snapshot.Query(ctx, fmt.Sprintf("%s LIMIT %d", query, len(values)), args)
}

func (p probe) selectFrom(t *source.Table) string {
	size := "length"
	if p.dialect == source.PostgreSQL {
		size = "pg_column_size"
	}
	var list []string
	for _, c := range t.Columns {
		name := p.quote(c.Name)
		mayBeLarge := slices.Contains([]source.Kind{source.Null, source.Text, source.Bytes, source.Other}, c.Kind)
		if mayBeLarge {
			name = fmt.Sprintf("CASE WHEN %s(%[2]s) <= %d THEN %[2]s END AS %[2]s", size, name, longestSampled)
		}
		list = append(list, name)
	}
	table := []string{t.Name}
	if p.dialect != source.SQLite {
		table = strings.SplitN(t.Name, ".", 2)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + strings.Join(p.quoteAll(table), ".") + " t"
}

func (p probe) quote(name string) string {
	mark := `"`
	if p.dialect == source.MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

func (p probe) quoteAll(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = p.quote(name)
	}
	return quoted
}
