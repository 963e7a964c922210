package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
)

var keyColumn = regexp.MustCompile(`^(.+)_(?:id|guid|uuid)$`)

// withImpliedKeys adds the foreign keys that many applications leave undeclared: patient_id for patient.
func withImpliedKeys(catalog *verifier.Catalog, name string) *verifier.Table {
	table := verifier.Table{Name: name}
	if known := catalog.Tables[name]; known != nil {
		table = *known
	}
	table.ForeignKeys = slices.Clone(table.ForeignKeys)
	for _, column := range table.Columns {
		parts := keyColumn.FindStringSubmatch(strings.ToLower(column.Name))
		if parts == nil || refers(&table, column.Name) {
			continue
		}
		for _, guess := range []string{parts[1], parts[1] + "s"} {
			if to := catalog.Tables[guess]; to != nil && len(to.Key) == 1 && guess != name {
				table.ForeignKeys = append(
					table.ForeignKeys,
					verifier.ForeignKey{Columns: []string{column.Name}, Table: guess, References: to.Key},
				)
			}
		}
	}
	return &table
}

func refers(table *verifier.Table, column string) bool {
	return slices.ContainsFunc(
		table.ForeignKeys,
		func(fk verifier.ForeignKey) bool { return slices.Contains(fk.Columns, column) },
	)
}

var uuid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

// linkByValue takes a column that holds a new row's UUID for a foreign key, whatever it is called.
func (e *Evidence) linkByValue(changes []verifier.Change) {
	owners := map[verifier.Value]*verifier.Table{}
	for _, c := range changes {
		if table := e.table(
			c.Table,
		); c.Inserted() && len(table.Key) == 1 &&
			uuid.MatchString(c.After[table.Key[0]].Text) {
			owners[c.After[table.Key[0]]] = table
		}
	}
	for _, c := range changes {
		table := e.table(c.Table)
		for _, column := range columnsOf(c.After) {
			if to := owners[c.After[column]]; to != nil && to != table && !refers(table, column) {
				table.ForeignKeys = append(
					table.ForeignKeys,
					verifier.ForeignKey{Columns: []string{column}, Table: to.Name, References: to.Key},
				)
			}
		}
	}
}
