package verifier

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// identify works out how our own account is written.
func (j *judgement) identify(ctx context.Context) error {
	for _, account := range j.contract.Frame.AllAttribution().Ours {
		w, err := j.want(ctx, account)
		if err != nil && !errors.As(err, new(*lookupError)) {
			return err
		}
		j.ours = append(j.ours, slices.DeleteFunc(w.values, Value.IsNull)...)
	}
	return nil
}

// adoptAuthors counts as ours whoever made the write's own rows, in case the account has changed since
// the contract was learned: our own stray writes must never pass for another party's.
func (j *judgement) adoptAuthors() {
	for i, c := range j.diff.Changes {
		if author, ok := j.author(c); ok && j.roles[i] == RoleEffect && c.Inserted() && !j.isOurs(author) {
			j.ours = append(j.ours, author)
		}
	}
}

func (j *judgement) isOurs(account Value) bool { return slices.ContainsFunc(j.ours, account.Holds) }

// author gives the account that a row itself names for a change, when that was written with the change.
func (j *judgement) author(c Change) (Value, bool) {
	for _, a := range j.contract.Frame.AllAttribution().Authors {
		var account Value
		switch {
		case a.Table != "" && a.Table != c.Table || c.Deleted():
		case c.Inserted():
			account = c.After[a.CreatedBy]
		case c.Before[a.ChangedBy] != c.After[a.ChangedBy] || c.Before[a.ChangedAt] != c.After[a.ChangedAt]:
			account = c.After[a.ChangedBy]
		}
		if account.Text != "" {
			return account, true
		}
	}
	return Value{}, false
}

// logged lists the accounts that the window's audit rows name for a change. Such a row is its own author's.
func (j *judgement) logged(c Change) []Value {
	logs := j.contract.Frame.AllAttribution().Audit
	if j.audit == nil {
		j.audit = map[[2]string][]Value{}
		for _, log := range logs {
			for _, entry := range j.diff.Changes {
				if entry.Table == log.Table && entry.Inserted() {
					about := [2]string{cmp.Or(log.About, entry.After[log.TableColumn].Text), entry.After[log.Row].Text}
					j.audit[about] = append(j.audit[about], entry.After[log.Author])
				}
			}
		}
	}
	var accounts []Value
	if key := j.table(c.Table).Key; len(key) == 1 {
		accounts = slices.Clone(j.audit[[2]string{c.Table, c.Row()[key[0]].Text}])
	}
	for _, log := range logs {
		if log.Table == c.Table && c.Inserted() {
			accounts = append(accounts, c.After[log.Author])
		}
	}
	return accounts
}

// authors lists every account that the store names for a change.
func (j *judgement) authors(c Change) []Value {
	accounts := j.logged(c)
	if author, ok := j.author(c); ok {
		accounts = append(accounts, author)
	}
	return accounts
}

// byAnother reports whether the store says that other accounts, and only those, made a change.
func (j *judgement) byAnother(c Change) bool {
	accounts := j.authors(c)
	for _, a := range j.contract.Frame.Allowances() {
		if a.EffectiveMode() == OwnRows && a.Table == c.Table {
			accounts = append(accounts, c.Row()[a.Owner])
		}
	}
	return len(j.ours) > 0 && len(accounts) > 0 &&
		!slices.ContainsFunc(accounts, func(v Value) bool { return v.Text == "" || j.isOurs(v) })
}

// lostUpdate finds another account's hand in a change to the target.
func (j *judgement) lostUpdate(c Change) bool {
	accounts := j.authors(c)
	lost := len(j.ours) > 0 && slices.ContainsFunc(accounts, func(v Value) bool { return v.Text != "" && !j.isOurs(v) })
	if lost {
		j.find(
			LostUpdate,
			c.Table,
			c.After,
			nil,
			"Another account changed the same record meanwhile: %s, %s.",
			c.Table,
			j.rowName(c.Table, c.After),
		)
	}
	return lost
}
