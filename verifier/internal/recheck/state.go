package recheck

import (
	"encoding/json"
	"math/big"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// stateFormat is the version of the saved state and of the index.
const stateFormat = 1

// savedState is all that a recheck needs besides its index.
type savedState struct {
	Format   int                `json:"format"`
	Attempt  string             `json:"correlation_id"`
	Database string             `json:"database"`
	Machine  string             `json:"machine"` // that has the index
	Contract *contract.Contract `json:"contract"`
	Profile  *contract.Profile  `json:"profile,omitempty"`
	Subjects judge.Subjects     `json:"watch"` // as hashes
}

// attemptNamedIn gives the attempt that some state is for. Even state that cannot be trusted may name
// one, and holding it repeats nothing.
func attemptNamedIn(saved []byte) string {
	var named digest.Sealed[struct {
		Attempt string `json:"correlation_id"`
	}]
	_ = json.Unmarshal(saved, &named)
	return named.State.Attempt
}

func hashSubjects(secret digest.Secret, s judge.Subjects) judge.Subjects {
	hashed := mapSubjectRows(s, secret.HashRow)
	for _, account := range s.Ours { // A column may hold it as a number or as text.
		for _, kind := range []source.Kind{source.Text, source.Number} {
			hashed.Ours = append(hashed.Ours, secret.Hash(source.Value{Kind: kind, Text: account.Text}))
		}
	}
	return hashed
}

// mapSubjectRows gives the subjects with a function applied to each row, and with no accounts.
func mapSubjectRows(s judge.Subjects, f func(source.Row) source.Row) judge.Subjects {
	eachTable := func(tables map[string][]source.Row) map[string][]source.Row {
		mapped := map[string][]source.Row{}
		for table, rows := range tables {
			mapped[table] = make([]source.Row, len(rows))
			for i, row := range rows {
				mapped[table][i] = f(row)
			}
		}
		return mapped
	}
	written := map[string]source.Row{}
	for name, row := range s.Written {
		written[name] = f(row)
	}
	return judge.Subjects{Targets: eachTable(s.Targets), Referred: eachTable(s.Referred), Written: written}
}

// knownValues turns hashes back into those values that are at hand anyway. A hash that it lacks stays a
// hash, and so equals no value at hand, which is right.
type knownValues map[source.Value]source.Value

func (k knownValues) value(v source.Value) source.Value {
	if known, ok := k[v]; ok {
		return known
	}
	return v
}

func (k knownValues) row(row source.Row) source.Row {
	if row == nil {
		return nil
	}
	known := source.Row{}
	for column, v := range row {
		known[column] = k.value(v)
	}
	return known
}

func (k knownValues) subjects(hashed judge.Subjects) judge.Subjects {
	s := mapSubjectRows(hashed, k.row)
	for _, account := range hashed.Ours {
		s.Ours = append(s.Ours, k.value(account))
	}
	return s
}

// mostSeenChanges bounds an entry's size. A save touches tens of rows.
const mostSeenChanges = 1000

// NoteSeen records in an attempt's trace, as hashes, what its last reading showed. The recheck of an
// earlier write then knows those changes for this one's.
func NoteSeen(trace *ledger.Trace, secret digest.Secret, j *judge.Judgement) {
	trace.Changes = nil
	for table, c := range j.Judged() {
		if len(trace.Changes) == mostSeenChanges {
			break
		}
		trace.Changes = append(trace.Changes, hashChange(secret, table, c))
	}
	trace.Sequences = map[string]*big.Int{}
	for _, m := range j.SequenceMoves() {
		judged := m.Table == "" || m.Back // A table's own advance is never a finding.
		if next, ok := new(big.Int).SetString(m.After, 10); ok && judged {
			trace.Sequences[m.Name] = next
		}
	}
}

func hashChange(secret digest.Secret, table *source.Table, c source.Change) ledger.SeenChange {
	seen := ledger.SeenChange{Table: c.Table, Key: secret.HashRow(c.Row().Only(table.Key))}
	if c.Deleted() {
		return seen
	}
	seen.Cells = secret.HashRow(c.After.Only(c.Columns()))
	for column := range c.Before {
		if _, kept := c.After[column]; !kept {
			seen.Cells[column] = source.Value{}
		}
	}
	return seen
}
