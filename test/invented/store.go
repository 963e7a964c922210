package invented

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// row has a SQL literal for each column, by the column's plain name. A column that is left out is null.
type row map[string]string

// column is one column, under its plain name.
type column struct {
	name, sqlType string
	// to is the table that it refers to, or "".
	to     string
	unique bool
	// fixed says that it has its plain name in every style, as those of a framework do.
	fixed bool
}

type table struct {
	name    string
	columns []column
	rows    []row
}

// keyStyle is a way to make keys.
type keyStyle int

const (
	serialKeys keyStyle = iota
	uuidKeys
	letteredKeys // C000012
	keyStyles
)

// store keeps an application's rows, and writes down the SQL that changes them.
type store struct {
	random   *rand.Rand
	style    style
	keys     keyStyle
	declared bool
	tables   []*table
	// pending has the statements since they were last taken. None are kept while it is nil.
	pending []string
}

func quote(name string) string { return `"` + name + `"` }

func text(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func (s *store) table(name string) *table {
	return s.tables[slices.IndexFunc(s.tables, func(t *table) bool { return t.name == name })]
}

func (s *store) tableName(name string) string { return quote(s.style.table(name)) }

func (s *store) columnName(t *table, name string) string {
	i := slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
	switch {
	case name == "id":
		return quote(s.style.key(t.name))
	case t.columns[i].fixed:
		return quote(name)
	case t.columns[i].to != "":
		return quote(s.style.link(name))
	}
	return quote(s.style.name(name))
}

// define adds a table, with those of some columns that have a name, in an order of its own.
func (s *store) define(name string, columns ...column) {
	columns = slices.DeleteFunc(columns, func(c column) bool { return c.name == "" })
	s.tables = append(s.tables, &table{name: name, columns: columns})
}

func (s *store) keyType() string {
	if s.keys == serialKeys {
		return "INTEGER"
	}
	return "TEXT"
}

func (s *store) create(t *table) string {
	parts := []string{s.columnName(t, "id") + " " + s.keyType() + " PRIMARY KEY"}
	for _, c := range t.columns {
		part := s.columnName(t, c.name) + " " + c.sqlType
		if c.to != "" {
			part += s.keyType()
		}
		if c.to != "" && s.declared {
			part += " REFERENCES " + s.tableName(c.to)
		}
		if c.unique {
			part += " UNIQUE"
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", s.tableName(t.name), strings.Join(parts, ", "))
}

func (s *store) token() string {
	return fmt.Sprintf("%016x%016x", s.random.Uint64(), s.random.Uint64())
}

// insert adds a row, less what its table has no column for, and gives it its key.
func (s *store) insert(name string, r row) row {
	t := s.table(name)
	maps.DeleteFunc(r, func(key, _ string) bool { return !t.has(key) })
	switch s.keys {
	case uuidKeys:
		r["id"] = text(s.token())
	case letteredKeys:
		r["id"] = text(fmt.Sprintf("%c%06d", 'A'+slices.Index(s.tables, t), len(t.rows)+1))
	default:
		r["id"] = fmt.Sprint(len(t.rows) + 1)
	}
	t.rows = append(t.rows, r)
	if s.pending != nil {
		s.pending = append(s.pending, s.insertion(t, []row{r}))
	}
	return r
}

func (t *table) has(name string) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.name == name })
}

func (s *store) insertion(t *table, rows []row) string {
	names := []string{s.columnName(t, "id")}
	for _, c := range t.columns {
		names = append(names, s.columnName(t, c.name))
	}
	var tuples []string
	for _, r := range rows {
		values := []string{r["id"]}
		for _, c := range t.columns {
			values = append(values, orNull(r[c.name]))
		}
		tuples = append(tuples, "("+strings.Join(values, ", ")+")")
	}
	const format = "INSERT INTO %s (%s) VALUES %s"
	return fmt.Sprintf(format, s.tableName(t.name), strings.Join(names, ", "), strings.Join(tuples, ", "))
}

func orNull(literal string) string {
	if literal == "" {
		return "NULL"
	}
	return literal
}

// update changes those of some columns that a row's table has.
func (s *store) update(name string, r, changes row) {
	t := s.table(name)
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if !t.has(key) {
			continue
		}
		r[key] = changes[key]
		if s.pending != nil {
			const format = "UPDATE %s SET %s = %s WHERE %s = %s"
			set := fmt.Sprintf(
				format,
				s.tableName(name),
				s.columnName(t, key),
				orNull(r[key]),
				s.columnName(t, "id"),
				r["id"],
			)
			s.pending = append(s.pending, set)
		}
	}
}

// dump gives the statements that make the database as it is now.
func (s *store) dump() []string {
	const rowsPerStatement = 200
	var all []string
	for _, t := range s.tables {
		all = append(all, s.create(t))
		for rows := range slices.Chunk(t.rows, rowsPerStatement) {
			all = append(all, s.insertion(t, rows))
		}
	}
	return all
}
