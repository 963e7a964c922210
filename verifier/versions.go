package verifier

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/verifier/source"
)

// revisions counts who revised each target that existed already.
func (j *judgement) revisions(v *Versions) *VersionEvidence {
	evidence := &VersionEvidence{}
	for i, c := range j.diff.Changes {
		if j.effects[i] == nil || c.Inserted() || c.Deleted() || v.Table != "" && v.Table != c.Table {
			continue
		}
		count, authors := j.history(v, c)
		others := len(slices.DeleteFunc(slices.Clone(authors), j.isOurs))
		evidence.Revisions = evidence.Revisions + max(count, 0)
		evidence.Others = evidence.Others + others
		evidence.Ours = evidence.Ours + len(authors) - others
		problem := ""
		cause := LostUpdate
		text := ""
		switch {
		case count < 0:
			problem, text = "version_back", "The record's version went back"
		case count == 0:
			problem = "revisions_missing"
			cause = VersionsUnknown
			text = "The record changed and no revision of it can be read"
		case v.Author != "" && (len(j.ours) == 0 || slices.ContainsFunc(authors, Value.IsNull)):
			problem = "authors_missing"
			cause = VersionsUnknown
			text = "Nothing says who revised the record"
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
		was := source.Decimal(c.Before[v.Counter].Text)
		now := source.Decimal(c.After[v.Counter].Text)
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
		if entry.Table == v.History && entry.Inserted() && len(key) == 1 &&
			entry.After[v.Row].Text == c.After[key[0]].Text {
			count++
			if v.Author != "" {
				authors = append(authors, entry.After[v.Author])
			}
		}
	}
	return count, authors
}

// revises reports whether a row of the history is about a target, and so is judged as a revision.
func (j *judgement) revises(v *Versions, revision Row) bool {
	for table, rows := range j.targets {
		key := j.table(table).Key
		if (v.Table == "" || v.Table == table) && len(key) == 1 &&
			slices.ContainsFunc(rows, func(row Row) bool { return row[key[0]].Text == revision[v.Row].Text }) {
			return true
		}
	}
	return false
}
