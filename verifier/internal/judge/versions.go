package judge

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// versionCheck counts who revised each target that existed already.
type versionCheck struct {
	versions *contract.Versions
	found    *findings
	accounts *accounts
}

// versionProblem is something wrong with a record's revisions.
type versionProblem struct {
	code  string // as a receipt spells it
	cause verdict.Cause
	text  string
}

var (
	versionBack = &versionProblem{
		code:  "version_back",
		cause: verdict.LostUpdate,
		text:  "The record's version went back",
	}
	revisedByAnother = &versionProblem{
		code:  "lost_update",
		cause: verdict.LostUpdate,
		text:  "Someone else revised the same record meanwhile",
	}
	versionJump = &versionProblem{
		code:  "version_jump",
		cause: verdict.LostUpdate,
		text:  "The record was revised more often than one save does, so someone else's change may be lost",
	}
	revisionsMissing = &versionProblem{
		code:  "revisions_missing",
		cause: verdict.VersionsUnknown,
		text:  "The record changed and no revision of it can be read",
	}
	authorsMissing = &versionProblem{
		code:  "authors_missing",
		cause: verdict.VersionsUnknown,
		text:  "Nothing says who revised the record",
	}
)

func (v versionCheck) run() *verdict.VersionEvidence {
	evidence := &verdict.VersionEvidence{}
	for i, c := range v.found.changes {
		if v.found.effects[i] == nil || !c.Updated() || !v.versions.Covers(c.Table) {
			continue
		}
		count, authors := v.revisions(c)
		others := len(slices.DeleteFunc(slices.Clone(authors), v.accounts.isOurs))
		evidence.Revisions += max(count, 0)
		evidence.Others += others
		evidence.Ours += len(authors) - others
		if problem := v.problem(count, authors, others); problem != nil {
			evidence.Problem = problem.code
			v.found.about(c.Table, c.After).report(problem.cause, "%s: %s, {row}.", problem.text, c.Table)
		}
	}
	return evidence
}

// problem is nil when the revisions are one save of ours.
func (v versionCheck) problem(count int, authors []source.Value, others int) *versionProblem {
	switch {
	case count < 0:
		return versionBack
	case count == 0:
		return revisionsMissing
	case v.versions.Author != "" && (!v.accounts.known() || slices.ContainsFunc(authors, source.Value.IsNull)):
		return authorsMissing
	case others > 0:
		return revisedByAnother
	case len(authors) < count && count > max(v.versions.PerSave, 1):
		return versionJump
	}
	return nil
}

// revisions gives how many revisions a change stands for, and the authors that are known.
func (v versionCheck) revisions(c source.Change) (count int, authors []source.Value) {
	switch {
	case v.versions.Counter == "":
		history := v.history(c)
		return len(history), v.authorsOf(history...)
	case c.Revisions != nil:
		return len(c.Revisions), v.authorsOf(c.Revisions...)
	}
	was := source.Decimal(c.Before[v.versions.Counter].Text)
	now := source.Decimal(c.After[v.versions.Counter].Text)
	if was == nil || now == nil {
		return 0, nil
	}
	var step apd.Decimal
	_, _ = apd.BaseContext.Sub(&step, now, was) // A step that is no small whole number counts as none.
	n, _ := step.Int64()
	return int(n), v.authorsOf(c.After)
}

// history lists the rows that the history table has gained about a changed record.
func (v versionCheck) history(c source.Change) []source.Row {
	key := v.found.catalog.Table(c.Table).Key
	if len(key) != 1 {
		return nil
	}
	var rows []source.Row
	for _, other := range v.found.changes {
		inHistory := other.Table == v.versions.History && other.Inserted()
		if inHistory && other.After[v.versions.Row].Text == c.After[key[0]].Text {
			rows = append(rows, other.After)
		}
	}
	return rows
}

func (v versionCheck) authorsOf(revisions ...source.Row) []source.Value {
	if v.versions.Author == "" {
		return nil
	}
	var authors []source.Value
	for _, revision := range revisions {
		authors = append(authors, revision[v.versions.Author])
	}
	return authors
}
