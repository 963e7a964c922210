package judge

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// records are the rows that a write concerns. They say how close to it any other change is.
type records struct {
	catalog *source.Catalog
	// targets are the records that the effects are about, and referred those that were looked up, by table.
	targets, referred map[string][]source.Row
	// written holds each effect's record, by the effect's name, once it has been found.
	written map[string]source.Row
	// period is when the write was made.
	period source.Period
}

func newRecords(catalog *source.Catalog) *records {
	return &records{
		catalog:  catalog,
		targets:  map[string][]source.Row{},
		referred: map[string][]source.Row{},
		written:  map[string]source.Row{},
	}
}

func (r *records) addTargets(table string, rows ...source.Row) {
	r.targets[table] = append(r.targets[table], rows...)
}

// among reports whether a row's key is that of one of its table's rows in a set.
func (r *records) among(set map[string][]source.Row, table string, row source.Row) bool {
	t := r.catalog.Table(table)
	return slices.ContainsFunc(set[table], func(other source.Row) bool { return t.SameRow(other, row) })
}

func (r *records) isTarget(c source.Change) bool { return r.among(r.targets, c.Table, c.Row()) }

// near reports whether a change is to a row that the write touches or refers to.
func (r *records) near(c source.Change) bool {
	if r.isTarget(c) || r.among(r.referred, c.Table, c.Row()) {
		return true
	}
	for table, rows := range r.targets {
		if slices.ContainsFunc(rows, func(row source.Row) bool { return r.refers(table, row, c.Table, c.Row()) }) {
			return true
		}
	}
	return false
}

// isChild reports whether a change is to a row that belongs to a record that the write makes or changes.
// A record that is only marked, as a patient is by a new visit, has other people's children too.
func (r *records) isChild(c source.Change) bool {
	for table, rows := range r.targets {
		for _, row := range rows {
			belongs := r.refers(c.Table, c.Before, table, row) || r.refers(c.Table, c.After, table, row)
			if belongs && !r.among(r.referred, table, row) {
				return true
			}
		}
	}
	return false
}

// tied reports whether a change has anything to do with the write: it is near, a child, or a new row beside
// one of the write's own that refers to all of the same records.
func (r *records) tied(c source.Change) bool {
	return r.near(c) || r.isChild(c) || c.Inserted() && r.isSibling(c)
}

func (r *records) isSibling(c source.Change) bool {
	return slices.ContainsFunc(r.targets[c.Table], func(ours source.Row) bool {
		shared := false
		for table, rows := range r.referred {
			for _, row := range rows {
				if !r.refers(c.Table, ours, table, row) {
					continue
				}
				shared = r.refers(c.Table, c.After, table, row)
				if !shared {
					return false
				}
			}
		}
		return shared
	})
}

// refers reports whether a row of one table has a foreign key to a row of another.
func (r *records) refers(table string, row source.Row, toTable string, to source.Row) bool {
	return slices.ContainsFunc(r.catalog.Table(table).ForeignKeys, func(fk source.ForeignKey) bool {
		for i, column := range fk.Columns {
			if fk.Table != toTable || row[column].IsNull() || !to[fk.References[i]].Holds(row[column]) {
				return false
			}
		}
		return true
	})
}

// isRevision reports whether a change adds a target's revision to the history, and so is judged as one.
func (r *records) isRevision(v *contract.Versions, c source.Change) bool {
	if v == nil || v.History != c.Table || !c.Inserted() {
		return false
	}
	for table, rows := range r.targets {
		key := r.catalog.Table(table).Key
		if !v.Covers(table) || len(key) != 1 {
			continue
		}
		if slices.ContainsFunc(rows, func(row source.Row) bool { return row[key[0]].Text == c.After[v.Row].Text }) {
			return true
		}
	}
	return false
}
