package learn

import (
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

func (e *Evidence) column(table string, names []string) string {
	for _, name := range names {
		if _, ok := e.table(table).Column(name); ok {
			return name
		}
	}
	return ""
}

func (e *Evidence) authorColumns(table string) (created, changed string) {
	makers := slices.Concat(lexicon.CreatorColumn.Entries(), lexicon.ActorColumn.Entries())
	return e.column(table, makers), e.column(table, lexicon.EditorColumn.Entries())
}

func (e *Evidence) foreignKey(table, column string) (verifier.ForeignKey, bool) {
	keys := e.table(table).ForeignKeys
	i := slices.IndexFunc(keys, func(fk verifier.ForeignKey) bool { return slices.Equal(fk.Columns, []string{column}) })
	if i < 0 {
		return verifier.ForeignKey{}, false
	}
	return keys[i], true
}

// machinery reports whether the database or the application fills a column, whatever the person does.
func (e *Evidence) machinery(table, name string) bool {
	column, _ := e.table(table).Column(name)
	stamps := []lexicon.Meaning{
		lexicon.CreatorColumn,
		lexicon.EditorColumn,
		lexicon.EditTimeColumn,
		lexicon.VersionColumn,
	}
	return column.Generated ||
		slices.ContainsFunc(stamps, func(m lexicon.Meaning) bool { return slices.Contains(m.Entries(), name) })
}
