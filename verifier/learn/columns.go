package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier"
)

var (
	createdBy = []string{"create_uid", "created_by", "created_by_id", "creator_id", "creator", "author", "author_id", "owner", "user_id", "username", "user_name", "actor", "login"}
	changedBy = []string{"write_uid", "updated_by", "modified_by", "changed_by", "updated_by_id", "last_modified_by", "edited_by"}
	changedAt = []string{"write_date", "modified"}
	counters  = []string{"version", "row_version", "lock_version", "revision", "meta.versionId"}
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
	return e.column(table, createdBy), e.column(table, changedBy)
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
	return column.Generated || slices.Contains(slices.Concat(createdBy[:5], changedBy, changedAt, counters), name)
}
