package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// schema is the tables that a demonstration touched, by name. It says what their columns are for.
type schema map[string]*source.Table

// table finds a table. One that is not known has no key and no columns.
func (s schema) table(name string) *source.Table { return (&source.Catalog{Tables: s}).Table(name) }

// columnFor gives the first column of a table that has one of some meanings, or "".
func (s schema) columnFor(table string, meanings ...lexicon.Meaning) string {
	for _, meaning := range meanings {
		for _, name := range meaning.Entries() {
			if _, ok := s.table(table).Column(name); ok {
				return name
			}
		}
	}
	return ""
}

// author gives the columns in which a table's rows say who wrote them.
func (s schema) author(table string) contract.Author {
	return contract.Author{
		CreatedBy: s.columnFor(table, lexicon.CreatorColumn),
		ChangedBy: s.columnFor(table, lexicon.EditorColumn),
		ChangedAt: s.columnFor(table, lexicon.EditTimeColumn),
	}
}

// actor is author, where a column such as user_id may stand in for the creator's. That says whose a row is,
// but not who wrote it, so it never says which account is ours.
func (s schema) actor(table string) contract.Author {
	author := s.author(table)
	author.CreatedBy = s.columnFor(table, lexicon.CreatorColumn, lexicon.ActorColumn)
	return author
}

// linksOf lists where a column may lead. It has several where it refers to rows of several tables.
func (s schema) linksOf(table, column string) []source.ForeignKey {
	return filter(s.table(table).ForeignKeys, func(fk source.ForeignKey) bool {
		return slices.Equal(fk.Columns, []string{column})
	})
}

// foreignKey gives the first of those.
func (s schema) foreignKey(table, column string) (source.ForeignKey, bool) {
	if links := s.linksOf(table, column); links != nil {
		return links[0], true
	}
	return source.ForeignKey{}, false
}

func (s schema) isLink(table, column string) bool { return s.linksOf(table, column) != nil }

// isUnique reports whether a column is the primary key, or in another unique constraint.
func (s schema) isUnique(table, column string) bool {
	t := s.table(table)
	return slices.Equal(t.Key, []string{column}) ||
		slices.ContainsFunc(t.Unique, func(key []string) bool { return slices.Contains(key, column) })
}

var stampColumns = []lexicon.Meaning{
	lexicon.CreatorColumn, lexicon.EditorColumn, lexicon.EditTimeColumn, lexicon.VersionColumn,
}

// isAutomatic reports whether the database or the application fills a column, whatever the person does.
func (s schema) isAutomatic(table, name string) bool {
	if column, _ := s.table(table).Column(name); column.Generated {
		return true
	}
	return slices.ContainsFunc(stampColumns, func(m lexicon.Meaning) bool { return slices.Contains(m.Entries(), name) })
}

func (s schema) isDefault(table, name string, v source.Value) bool {
	column, _ := s.table(table).Column(name)
	literal, _, _ := strings.Cut(column.Default, "::")
	return column.Default != "" && v.Holds(source.Value{Kind: source.Text, Text: strings.Trim(literal, "'()")})
}

// linkColumn gives the column by which one changed row refers to another, or "".
func (s schema) linkColumn(from, to source.Change) string {
	for _, fk := range s.table(from.Table).ForeignKeys {
		if fk.Table != to.Table || len(fk.Columns) != 1 {
			continue
		}
		column := fk.Columns[0]
		v := from.Row()[column]
		if v.Text != "" && to.Row()[fk.References[0]].Text == v.Text && !s.isAutomatic(from.Table, column) {
			return column
		}
	}
	return ""
}

// refers reports whether one changed row refers to another.
func (s schema) refers(from, to source.Change) bool { return s.linkColumn(from, to) != "" }

var uuid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

func inForeignKey(table *source.Table, column string) bool {
	return slices.ContainsFunc(table.ForeignKeys, func(fk source.ForeignKey) bool {
		return slices.Contains(fk.Columns, column)
	})
}

// addLink notes a foreign key that the database does not declare. A key/value table's values are of all kinds,
// so that column gets none.
func (s schema) addLink(table, column, to, key string) {
	known := func(fk source.ForeignKey) bool { return fk.Table == to }
	if !slices.ContainsFunc(s.linksOf(table, column), known) && !isValueColumn(column) {
		t := *s.table(table)
		t.ForeignKeys = append(slices.Clip(t.ForeignKeys), source.ForeignKey{
			Columns: []string{column}, Table: to, References: []string{key},
		})
		s[table] = &t
	}
}

// namesAccount reports whether a column is named like one that says who wrote a row, or whose it is.
func namesAccount(column string) bool {
	subject, _ := subjectOf(column)
	names := slices.Concat(
		lexicon.CreatorColumn.Entries(),
		lexicon.EditorColumn.Entries(),
		lexicon.ActorColumn.Entries(),
	)
	return slices.ContainsFunc(names, func(name string) bool {
		known, _ := subjectOf(name)
		return known == subject
	})
}
