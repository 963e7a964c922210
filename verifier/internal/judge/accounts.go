package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// accounts says who made a change, by what the database itself records.
type accounts struct {
	attribution contract.Attribution
	allowances  []contract.Allowance
	catalog     *source.Catalog
	// ours is every way that our account is written.
	ours []source.Value
	// logged holds the accounts that the window's audit rows name.
	logged map[loggedRow][]source.Value
}

// loggedRow is a row as an audit log names it.
type loggedRow struct{ table, key string }

func newAccounts(frame *contract.Frame, catalog *source.Catalog, changes []source.Change) *accounts {
	a := &accounts{
		attribution: frame.AllAttribution(),
		allowances:  frame.Allowances(),
		catalog:     catalog,
		logged:      map[loggedRow][]source.Value{},
	}
	for _, log := range a.attribution.Audit {
		for _, c := range changes {
			if c.Table == log.Table && c.Inserted() {
				row := loggedRow{cmp.Or(log.About, c.After[log.TableColumn].Text), c.After[log.Row].Text}
				a.logged[row] = append(a.logged[row], c.After[log.Author])
			}
		}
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
		if author, ok := a.namedInRow(c); ok && !a.isOurs(author) {
			a.ours = append(a.ours, author)
		}
	}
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
	if key := a.catalog.Table(c.Table).Key; len(key) == 1 {
		all = slices.Clone(a.logged[loggedRow{c.Table, c.Row()[key[0]].Text}])
	}
	for _, log := range a.attribution.Audit {
		if log.Table == c.Table && c.Inserted() {
			all = append(all, c.After[log.Author])
		}
	}
	if author, ok := a.namedInRow(c); ok {
		all = append(all, author)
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

// ownerColumn gives the column in which a row says that our account made it, or "".
func (a *accounts) ownerColumn(row source.Row) string {
	for _, author := range a.attribution.Authors {
		if a.isOurs(row[author.CreatedBy]) {
			return author.CreatedBy
		}
	}
	return ""
}
