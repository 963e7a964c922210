package verifier

import (
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// identify works out how our own account is written.
func (j *judgement) identify(ctx context.Context) error {
	for _, account := range j.contract.Frame.attribution().Ours {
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
	for _, a := range j.contract.Frame.attribution().Authors {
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

// logged lists the accounts that the window's audit rows name for a change.
func (j *judgement) logged(c Change) []Value {
	var accounts []Value
	key := j.table(c.Table).Key
	for _, log := range j.contract.Frame.attribution().Audit {
		for _, entry := range j.diff.Changes {
			if entry.Table != log.Table || !entry.Inserted() || len(key) != 1 {
				continue
			}
			about := log.About == c.Table || log.TableColumn != "" && entry.After[log.TableColumn].Text == c.Table
			if about && entry.After[log.Row].Text == c.Row()[key[0]].Text || c.Table == log.Table && j.same(c.Table, entry.After, c.Row()) {
				accounts = append(accounts, entry.After[log.Author])
			}
		}
	}
	return accounts
}

// byAnother reports whether the store says that other accounts, and only those, made a change.
func (j *judgement) byAnother(c Change) bool {
	accounts := j.logged(c)
	if author, ok := j.author(c); ok {
		accounts = append(accounts, author)
	}
	for _, a := range j.contract.Frame.allowances() {
		if a.mode() == OwnRows && a.Table == c.Table {
			accounts = append(accounts, c.Row()[a.Owner])
		}
	}
	return len(j.ours) > 0 && len(accounts) > 0 && !slices.ContainsFunc(accounts, func(v Value) bool { return v.Text == "" || j.isOurs(v) })
}

// lostUpdate finds another account's hand in a change to the target.
func (j *judgement) lostUpdate(c Change) bool {
	accounts := j.logged(c)
	if author, ok := j.author(c); ok {
		accounts = append(accounts, author)
	}
	lost := len(j.ours) > 0 && slices.ContainsFunc(accounts, func(v Value) bool { return v.Text != "" && !j.isOurs(v) })
	if lost {
		j.find(LostUpdate, c.Table, c.After, nil, "Another account changed the same record meanwhile: %s, %s.", c.Table, j.rowName(c.Table, c.After))
	}
	return lost
}

// revisions counts who revised each target that existed already.
func (j *judgement) revisions(v *Versions) *VersionEvidence {
	evidence := &VersionEvidence{}
	for i, c := range j.diff.Changes {
		if j.effects[i] == nil || c.Inserted() || c.Deleted() || v.Table != "" && v.Table != c.Table {
			continue
		}
		count, authors := j.history(v, c)
		others := len(slices.DeleteFunc(slices.Clone(authors), j.isOurs))
		evidence.Revisions, evidence.Others, evidence.Ours = evidence.Revisions+max(count, 0), evidence.Others+others, evidence.Ours+len(authors)-others
		problem, cause, text := "", LostUpdate, ""
		switch {
		case count < 0:
			problem, text = "version_back", "The record's version went back"
		case count == 0:
			problem, cause, text = "revisions_missing", VersionsUnknown, "The record changed and no revision of it can be read"
		case v.Author != "" && (len(j.ours) == 0 || slices.ContainsFunc(authors, Value.IsNull)):
			problem, cause, text = "authors_missing", VersionsUnknown, "Nothing says who revised the record"
		case others > 0:
			problem, text = "lost_update", "Someone else revised the same record meanwhile"
		case len(authors) < count && count > max(v.PerSave, 1):
			problem, text = "version_jump", "The record was revised more often than one save does, so someone else's change may be lost"
		default:
			continue
		}
		evidence.Problem = problem
		j.find(cause, c.Table, c.After, nil, "%s: %s, %s.", text, c.Table, j.rowName(c.Table, c.After))
	}
	return evidence
}

// history gives how many revisions a change stands for, and the authors that are known.
func (j *judgement) history(v *Versions, c Change) (count int, authors []Value) {
	if v.Counter != "" && c.Revisions != nil {
		for _, revision := range c.Revisions {
			if v.Author != "" {
				authors = append(authors, revision[v.Author])
			}
		}
		return len(c.Revisions), authors
	}
	if v.Counter != "" {
		was, now := decimal(c.Before[v.Counter].Text), decimal(c.After[v.Counter].Text)
		if was == nil || now == nil {
			return 0, nil
		}
		var step apd.Decimal
		_, _ = apd.BaseContext.Sub(&step, now, was) // A step that is no small whole number counts as none.
		n, _ := step.Int64()
		if v.Author != "" {
			authors = []Value{c.After[v.Author]}
		}
		return int(n), authors
	}
	key := j.table(c.Table).Key
	for _, entry := range j.diff.Changes {
		if entry.Table == v.History && entry.Inserted() && len(key) == 1 && entry.After[v.Row].Text == c.After[key[0]].Text {
			if count++; v.Author != "" {
				authors = append(authors, entry.After[v.Author])
			}
		}
	}
	return count, authors
}
