package bookkeeping

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// AuditLog is what one log's new entries say of who wrote what.
type AuditLog struct {
	contract.Audit
	catalog *source.Catalog
	// writers holds the accounts that wrote to each record.
	writers map[loggedRow][]source.Value
	// changed has the rows that changed, by which a record's owner is found through its parent.
	changed map[loggedRow]source.Change
}

// loggedRow is a row as an audit log names it.
type loggedRow struct{ table, key string }

// ReadAuditLog reads the entries that are among some changes.
func ReadAuditLog(log contract.Audit, catalog *source.Catalog, changes []source.Change) *AuditLog {
	l := &AuditLog{
		Audit:   log,
		catalog: catalog,
		writers: map[loggedRow][]source.Value{},
		changed: map[loggedRow]source.Change{},
	}
	for _, c := range changes {
		l.changed[l.name(c.Table, c.Row())] = c
		key := c.After[cmp.Or(log.Row, log.Owner)]
		if c.Table == log.Table && c.Inserted() && key.Text != "" && !log.IsRead(c.After) {
			row := loggedRow{cmp.Or(log.About, c.After[log.TableColumn].Text), key.Text}
			l.writers[row] = append(l.writers[row], c.After[log.Author])
		}
	}
	return l
}

// name gives a row as a log would name it. A row with no single key has no name.
func (l *AuditLog) name(table string, row source.Row) loggedRow {
	if key := l.catalog.Table(table).Key; len(key) == 1 {
		return loggedRow{table, row[key[0]].Text}
	}
	return loggedRow{}
}

// AuthorsOf lists the accounts that the log names for a change. An entry of the log is its own author's.
func (l *AuditLog) AuthorsOf(c source.Change) []source.Value {
	if c.Table == l.Table && c.Inserted() {
		return []source.Value{c.After[l.Author]}
	}
	var all []source.Value
	for _, record := range l.subjects(c) {
		writers := l.writers[record]
		if writers == nil && record.table == l.About && l.Owner != "" {
			writers = []source.Value{{}} // A row that moves between owners needs an entry for each.
		}
		all = append(all, writers...)
	}
	if len(all) == 1 && all[0].IsNull() {
		return nil
	}
	return all
}

// Writers lists the accounts that the log says wrote to a record, or to what belongs to it.
func (l *AuditLog) Writers(table string, row source.Row) []source.Value {
	return l.writers[l.name(table, row)]
}

// Covers reports whether the entries about a record speak for a change.
func (l *AuditLog) Covers(table string, row source.Row, c source.Change) bool {
	return c.Table != l.Table && slices.Contains(l.subjects(c), l.name(table, row))
}

// subjects lists the records whose entries speak for a change: its own row, or the record that it belongs to.
func (l *AuditLog) subjects(c source.Change) []loggedRow {
	if l.Owner == "" || c.Table == l.About {
		return []loggedRow{l.name(c.Table, c.Row())}
	}
	var owners []loggedRow
	for _, row := range []source.Row{c.Before, c.After} {
		if owner, ok := l.owner(c.Table, row, farthestOwner); ok && (owners == nil || owners[0] != owner) {
			owners = append(owners, owner)
		}
	}
	return owners
}

// farthestOwner is how many parents may lie between a row and its owner, as a visit does for its lines.
const farthestOwner = 2

// owner finds the record that a row belongs to: by a column named like the log's own, by a foreign key, or
// through a parent that changed too.
func (l *AuditLog) owner(table string, row source.Row, parents int) (loggedRow, bool) {
	if key := row[l.Owner]; key.Text != "" && l.About != "" {
		return loggedRow{l.About, key.Text}, true
	}
	links := l.catalog.Table(table).ForeignKeys
	for _, fk := range links {
		if key := row[fk.Columns[0]]; fk.Table == l.About && key.Text != "" {
			return loggedRow{fk.Table, key.Text}, true
		}
	}
	for _, fk := range links {
		parent, changed := l.changed[loggedRow{fk.Table, row[fk.Columns[0]].Text}]
		if !changed || parents == 0 {
			continue
		}
		if owner, ok := l.owner(parent.Table, parent.Row(), parents-1); ok {
			return owner, true
		}
	}
	return loggedRow{}, false
}
