package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// accounts says who made a change, by what the database itself records.
type accounts struct {
	attribution contract.Attribution
	allowances  []contract.Allowance
	// ours is every way that our account is written.
	ours []source.Value
	logs []*bookkeeping.AuditLog
}

func newAccounts(frame *contract.Frame, catalog *source.Catalog, changes []source.Change) *accounts {
	a := &accounts{attribution: frame.AllAttribution(), allowances: frame.Allowances()}
	for _, log := range a.attribution.Audit {
		a.logs = append(a.logs, bookkeeping.ReadAuditLog(log, catalog, changes))
	}
	return a
}

// resolveOurs works out how our own account is written.
func (a *accounts) resolveOurs(ctx context.Context, r *resolver) error {
	for _, account := range a.attribution.Ours {
		w, err := r.want(ctx, account)
		if err != nil && !isLookupError(err) {
			return err
		}
		a.ours = append(a.ours, slices.DeleteFunc(w.values, source.Value.IsNull)...)
	}
	return nil
}

// adoptAuthors counts as ours whoever made the write's own rows, in case the account has changed since
// the contract was learned: our own stray writes must never pass for another party's.
func (a *accounts) adoptAuthors(found *findings) {
	for i, c := range found.changes {
		if found.roles[i] != verdict.RoleEffect || !c.Inserted() {
			continue
		}
		for _, author := range a.makers(c) {
			if a.isAnothers(author) {
				a.ours = append(a.ours, author)
			}
		}
	}
}

// makers gives the account that made a new row, where the store names exactly one.
func (a *accounts) makers(c source.Change) []source.Value {
	if author, ok := a.namedInRow(c); ok {
		return []source.Value{author}
	}
	if authors := slices.Compact(a.authors(c)); len(authors) == 1 {
		return authors
	}
	return nil
}

// known reports whether we know our own account, without which no other can be told from it.
func (a *accounts) known() bool { return len(a.ours) > 0 }

func (a *accounts) isOurs(account source.Value) bool {
	return slices.ContainsFunc(a.ours, account.Holds)
}

func (a *accounts) isAnothers(account source.Value) bool {
	return account.Text != "" && !a.isOurs(account)
}

// namedInRow gives the account that a row itself names for a change.
func (a *accounts) namedInRow(c source.Change) (source.Value, bool) {
	for _, author := range a.attribution.Authors {
		if account := author.Wrote(c); account.Text != "" {
			return account, true
		}
	}
	return source.Value{}, false
}

// authors lists every account that the store names for a change. A row of an audit log is its own author's.
func (a *accounts) authors(c source.Change) []source.Value {
	var all []source.Value
	for _, log := range a.logs {
		all = append(all, log.AuthorsOf(c)...)
	}
	if author, ok := a.namedInRow(c); ok {
		all = append(all, author)
	}
	for _, columns := range a.attribution.Authors { // A copy of a colleague's row may keep their name as its creator.
		if editor := c.After[columns.ChangedBy]; c.Inserted() && a.isOurs(editor) {
			all = append(all, editor)
		}
	}
	return all
}

// byAnother reports whether the store says that other accounts, and only those, made a change.
func (a *accounts) byAnother(c source.Change) bool {
	authors := a.authors(c)
	for _, allowance := range a.allowances {
		if allowance.Mode == contract.OwnRows && allowance.Table == c.Table {
			authors = append(authors, c.Row()[allowance.Owner])
		}
	}
	mayBeOurs := func(account source.Value) bool { return !a.isAnothers(account) }
	return a.known() && len(authors) > 0 && !slices.ContainsFunc(authors, mayBeOurs)
}

// findLostUpdate reports another account's hand in a change to a target, and whether there was one.
func (a *accounts) findLostUpdate(c source.Change, found *findings) bool {
	if !a.known() || !slices.ContainsFunc(a.authors(c), a.isAnothers) {
		return false
	}
	const format = "Another account changed the same record meanwhile: %s, {row}."
	found.about(c.Table, c.After).report(verdict.LostUpdate, format, c.Table)
	return true
}

// findUndoneEdits finds another account's edit of one of the write's records that a log tells of and that has
// left no trace. Our save has then written the old values over it.
func (a *accounts) findUndoneEdits(found *findings, records *records) {
	if !a.known() {
		return
	}
	reported := func(r verdict.Reason) bool { return r.Cause == verdict.LostUpdate }
	for _, log := range a.logs {
		for _, set := range []map[string][]source.Row{records.targets, records.referred} {
			for _, table := range slices.Sorted(maps.Keys(set)) {
				for _, row := range set[table] {
					if a.editLeftNoTrace(log, table, row, found) && !slices.ContainsFunc(found.reasons, reported) {
						const format = "Another account edited the same record meanwhile, and that edit is gone: %s, {row}."
						found.about(table, row).report(verdict.LostUpdate, format, table)
					}
				}
			}
		}
	}
}

func (a *accounts) editLeftNoTrace(log *bookkeeping.AuditLog, table string, row source.Row, found *findings) bool {
	if !slices.ContainsFunc(log.Writers(table, row), a.isAnothers) {
		return false
	}
	for i, c := range found.changes {
		theirs := found.roles[i] != verdict.RoleEffect && found.roles[i] != verdict.RoleBookkeeping
		if theirs && log.Covers(table, row, c) {
			return false
		}
	}
	return true
}
