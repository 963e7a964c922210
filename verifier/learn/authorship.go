package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// systemAccount is how an application signs what it writes for itself, which is no colleague's doing.
const systemAccount = "0"

// authorship is how a database says who wrote what, and which account is ours.
type authorship struct {
	conduct
	demo    Demonstration
	ours    []source.Value
	columns []contract.Author
	logs    []contract.Audit
	// read has, for each action, what the logs say of it.
	read map[int][]*bookkeeping.AuditLog
}

func newAuthorship(k conduct, d Demonstration, holders, seen []*sighting) *authorship {
	a := &authorship{conduct: k, demo: d, read: map[int][]*bookkeeping.AuditLog{}}
	if len(holders) == 0 {
		return a
	}
	if first := holders[0]; a.adopt(k.schema.author(first.Table).Named(first.Change)) {
		a.noteColumns(first.Change)
	}
	a.adoptHelpers(holders, seen)
	for _, table := range slices.Sorted(maps.Keys(k.byTable)) {
		holds := func(c *sighting) bool { return c.Table == table }
		if k.mayBeLog(table) && k.accountColumn(table) != "" && !slices.ContainsFunc(holders, holds) {
			a.learnLog(filter(seen, holds), holders)
		}
	}
	catalog := &source.Catalog{Tables: k.schema}
	for _, log := range a.logs {
		a.read[idle] = append(a.read[idle], bookkeeping.ReadAuditLog(log, catalog, k.capture.Idle))
		for action, diff := range k.capture.Actions {
			a.read[action] = append(a.read[action], bookkeeping.ReadAuditLog(log, catalog, diff.Changes))
		}
	}
	return a
}

// adopt takes an account for ours, and reports whether there is one.
func (a *authorship) adopt(account source.Value) bool {
	if account.Text != "" && !a.isOurs(account) {
		a.ours = append(a.ours, account)
	}
	return account.Text != ""
}

// adoptHelpers takes for ours the accounts under which a save added rows to its own new record. No colleague
// knew of that record yet, so those are the application's.
func (a *authorship) adoptHelpers(holders, seen []*sighting) {
	for _, c := range seen {
		isParent := func(h *sighting) bool {
			return h.action == c.action && h.Inserted() && a.schema.refers(c.Change, h.Change)
		}
		if len(a.ours) > 0 && c.Inserted() && slices.ContainsFunc(holders, isParent) {
			a.adopt(a.schema.author(c.Table).Wrote(c.Change))
		}
	}
}

func (a *authorship) isOurs(account source.Value) bool {
	return slices.ContainsFunc(a.ours, account.Holds)
}

func (a *authorship) noteColumns(c source.Change) {
	if columns := a.schema.actor(c.Table); !slices.Contains(a.columns, columns) {
		a.columns = append(a.columns, columns)
	}
}

// learnLog takes a table for an audit log if a save added an entry that names one of its records, or the record
// that one belongs to, and all such entries name one account.
func (a *authorship) learnLog(entries, holders []*sighting) {
	for _, holder := range holders {
		var log contract.Audit
		var accounts []source.Value
		for _, entry := range entries {
			if shape, ok := a.logShape(entry.Change, holder.Change); ok && entry.action == holder.action {
				log = shape
				accounts = append(accounts, entry.After[shape.Author])
			}
		}
		accounts = slices.Compact(accounts)
		if len(accounts) == 1 && a.adopt(accounts[0]) {
			log.Reads = a.reads(log, entries, holders)
			a.logs = append(a.logs, log)
			return
		}
	}
}

// logShape says how an entry names a record, if it does.
func (a *authorship) logShape(entry, record source.Change) (contract.Audit, bool) {
	log := contract.Audit{Table: entry.Table, Author: a.accountColumn(entry.Table)}
	own := a.schema.table(entry.Table)
	key := a.schema.table(record.Table).Key
	columns := filter(entry.After.Columns(), func(column string) bool {
		return column != log.Author && !slices.Contains(own.Key, column) && entry.After[column].Text != ""
	})
	log.TableColumn = columnNaming(entry.After, record.Table)
	if log.TableColumn != "" && len(key) == 1 {
		for _, column := range columns {
			if entry.After[column].Text == record.Row()[key[0]].Text && linkName().MatchString(column) {
				log.Row = column
				return log, true
			}
		}
	}
	log.TableColumn = ""
	isLink := func(column string) bool { return a.schema.isLink(entry.Table, column) }
	if len(filter(columns, isLink)) == len(columns) && isLink(log.Author) { // It may tie a book to its author.
		return log, false
	}
	for _, column := range columns {
		log.About = a.ownerNamed(entry, column, record)
		if log.About != "" {
			log.Owner = column
			return log, true
		}
	}
	return log, false
}

// ownerNamed gives the table of the record that a column of an entry names, if that is a changed record or
// one that it refers to.
func (a *authorship) ownerNamed(entry source.Change, column string, record source.Change) string {
	named := entry.After[column].Text
	link, isLink := a.schema.foreignKey(entry.Table, column)
	if isLink && link.Table == record.Table && record.Row()[link.References[0]].Text == named {
		return link.Table
	}
	for _, fk := range a.schema.table(record.Table).ForeignKeys {
		alike := isLink && fk.Table == link.Table || !isLink && fk.Columns[0] == column
		if alike && record.Row()[fk.Columns[0]].Text == named && fk.Columns[0] != a.accountColumn(record.Table) {
			return fk.Table
		}
	}
	return ""
}

// reads finds the column in which our entries say that we only looked, and the values by which they do.
func (a *authorship) reads(log contract.Audit, entries, holders []*sighting) map[string][]string {
	var looks, writes []source.Row
	for _, entry := range entries {
		saved := func(c *sighting) bool { return c.action == entry.action }
		switch {
		case !a.isOurs(entry.After[log.Author]):
		case slices.ContainsFunc(holders, saved):
			writes = append(writes, entry.After)
		case slices.Contains(a.demo.Selects, entry.action):
			looks = append(looks, entry.After)
		}
	}
	if looks == nil {
		return nil
	}
	for _, column := range looks[0].Columns() {
		var values []string
		for _, look := range looks {
			alsoWrites := func(row source.Row) bool { return row[column] == look[column] }
			if isName(look[column]) && isName(writes[0][column]) && !slices.ContainsFunc(writes, alsoWrites) {
				values = append(values, look[column].Text)
			}
		}
		if len(values) == len(looks) && column != log.TableColumn {
			return map[string][]string{column: slices.Compact(slices.Sorted(slices.Values(values)))}
		}
	}
	return nil
}

// authors lists the accounts that the database names for a change.
func (a *authorship) authors(c *sighting) []source.Value {
	var all []source.Value
	for _, log := range a.read[c.action] {
		all = append(all, log.AuthorsOf(c.Change)...)
	}
	if account := a.schema.author(c.Table).Wrote(c.Change); account.Text != "" {
		all = append(all, account)
	}
	return all
}

// byColleague reports whether the database says that other accounts, and only those, made a change.
func (a *authorship) byColleague(c *sighting) bool {
	mayBeOurs := func(account source.Value) bool {
		return account.Text == "" || account.Text == systemAccount || a.isOurs(account)
	}
	authors := a.authors(c)
	if len(a.ours) == 0 || len(authors) == 0 || slices.ContainsFunc(authors, mayBeOurs) {
		return false
	}
	if a.schema.author(c.Table).Wrote(c.Change).Text != "" {
		a.noteColumns(c.Change) // The judge must know the same columns.
	}
	return true
}

// byUs reports whether the database says that our account, or the application itself, made a change.
func (a *authorship) byUs(c *sighting) bool {
	return slices.ContainsFunc(a.authors(c), func(account source.Value) bool {
		return a.isOurs(account) || account.Text == systemAccount
	})
}

// attribution is what a contract needs to tell colleagues' changes from those of a save.
func (a *authorship) attribution(written []source.Change) contract.Attribution {
	for _, c := range written {
		if a.adopt(a.schema.author(c.Table).Named(c)) {
			a.noteColumns(c)
		}
	}
	attribution := contract.Attribution{Authors: slices.Clone(a.columns), Audit: a.logs}
	for _, account := range a.ours {
		attribution.Ours = append(attribution.Ours, a.accountExpr(account))
	}
	return attribution
}

// accountExpr gives an account as the parameter that signed in with it, or else as a constant.
func (a *authorship) accountExpr(account source.Value) contract.Expr {
	for _, p := range a.demo.Params {
		if p.Account && account.Holds(p.Value) {
			return contract.Expr{Param: p.Name}
		}
	}
	return contract.Constant(account)
}
