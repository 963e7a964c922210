package verifier

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// judgement is the one judge at work on one difference between two snapshots.
type judgement struct {
	contract *Contract
	params   Params
	*resolver
	now     Snapshot
	catalog *Catalog
	diff    *Diff

	// roles and effects say, for each change, what explains it and which effect it is for.
	roles   []Role
	effects []*Effect
	// targets are the records that the effects are about, by table.
	targets  map[string][]Row
	ours     []Value
	reasons  []Reason
	evidence Evidence
	// waiting counts the reasons that a write still on its way would remove.
	waiting int
}

func newJudgement(ctx context.Context, c *Contract, params Params, baseline, now Snapshot, diff *Diff) (*judgement, error) {
	catalog, err := now.Catalog(ctx)
	return &judgement{
		contract: c, params: params, now: now, catalog: catalog, diff: diff,
		resolver: &resolver{baseline, params.Values, map[string]Row{}, map[string][]Row{}},
		roles:    make([]Role, len(diff.Changes)), effects: make([]*Effect, len(diff.Changes)), targets: map[string][]Row{},
	}, err
}

// judge explains every change, or gives a reason why it cannot. Unless the write was sent, no change
// counts as an effect.
func (j *judgement) judge(ctx context.Context, sent bool, declared []Declared) error {
	if err := j.identify(ctx); err != nil {
		return err
	}
	for _, other := range declared {
		j.excuse(ctx, other)
	}
	for i := range j.contract.Effects {
		if err := j.effect(ctx, &j.contract.Effects[i], sent); err != nil {
			return err
		}
	}
	j.frame(sent)
	return nil
}

// excuse marks what another write, which is judged separately, has declared.
func (j *judgement) excuse(ctx context.Context, other Declared) {
	o, err := newJudgement(ctx, other.Contract, other.Params, j.baseline, j.now, j.diff)
	if err != nil || o.judge(ctx, true, nil) != nil {
		return
	}
	for i, role := range o.roles {
		if role == RoleEffect || role == RoleBookkeeping {
			j.roles[i] = RoleDeclared
		}
	}
}

func (j *judgement) table(name string) *Table {
	if t := j.catalog.Tables[name]; t != nil {
		return t
	}
	return &Table{Name: name}
}

func (j *judgement) same(table string, a, b Row) bool {
	key := j.table(table).Key
	return a.Key(key) == b.Key(key)
}

// rowName names a row by its key, which is all of it that a reason holds.
func (j *judgement) rowName(table string, row Row) string {
	var parts []string
	for _, column := range j.table(table).Key {
		parts = append(parts, column+" "+row[column].String())
	}
	if parts == nil {
		return "a row with no key"
	}
	return strings.Join(parts, ", ")
}

func (j *judgement) find(cause Cause, table string, row Row, columns []string, format string, args ...any) {
	reason := Reason{Cause: cause, Table: table, Columns: columns, Text: fmt.Sprintf(format, args...)}
	if row != nil {
		reason.Row = j.rowName(table, row)
	}
	j.reasons = append(j.reasons, reason)
}

// untouched reports whether no save took effect and nothing but bookkeeping changed.
func (j *judgement) untouched() bool {
	return len(j.reasons) == j.waiting && !slices.Contains(j.roles, RoleEffect) && !slices.Contains(j.roles, RoleUnexplained)
}

// gist stays the same while only bookkeeping and other people's rows change.
func (j *judgement) gist() string {
	var b strings.Builder
	for i, c := range j.diff.Changes {
		if j.roles[i] == RoleEffect {
			b.WriteString(c.Row().Key(j.table(c.Table).Key))
		}
	}
	return fmt.Sprint(b.String(), j.reasons)
}

const (
	mostRows    = 200
	longestCell = 300
)

var displayOrder = []Role{RoleUnexplained, RoleEffect, RoleBookkeeping, RoleDeclared, RoleOtherParty, RoleUnguarded}

// rows gives the changes for display.
func (j *judgement) rows() []ChangedRow {
	var rows []ChangedRow
	for _, role := range displayOrder {
		for i, c := range j.diff.Changes {
			if j.roles[i] == role && len(rows) < mostRows {
				rows = append(rows, j.display(c, role))
			}
		}
	}
	return rows
}

func (j *judgement) display(c Change, role Role) ChangedRow {
	row := ChangedRow{Table: c.Table, Row: j.rowName(c.Table, c.Row()), Action: action(c), Role: role}
	if role != RoleEffect && role != RoleUnexplained && role != RoleBookkeeping {
		return row // Other people's records are not ours to keep.
	}
	cell := func(r Row, column string) string {
		switch v, ok := r[column]; {
		case !ok:
			return ""
		case Confidential(c.Table, column) && !v.IsNull():
			return "(hidden)"
		default:
			return fmt.Sprintf("%.*s", longestCell, v.String())
		}
	}
	for _, column := range c.Columns() {
		if !c.Before[column].IsNull() || !c.After[column].IsNull() {
			row.Cells = append(row.Cells, ChangedCell{column, cell(c.Before, column), cell(c.After, column)})
		}
	}
	return row
}

// Confidential reports whether a column's name says that it holds a credential.
func Confidential(table, column string) bool {
	column = strings.ToLower(column)
	return slices.ContainsFunc([]string{"passw", "pwd", "secret", "token", "cookie", "hash", "salt", "api_key"}, func(part string) bool { return strings.Contains(column, part) }) ||
		strings.Contains(strings.ToLower(table), "session") && (strings.HasSuffix(column, "key") || strings.Contains(column, "data"))
}

func action(c Change) string {
	switch {
	case c.Inserted():
		return "added"
	case c.Deleted():
		return "removed"
	}
	return "changed"
}

func (j *judgement) counts() map[Role]int {
	counts := map[Role]int{}
	for _, role := range j.roles {
		counts[role]++
	}
	maps.DeleteFunc(counts, func(role Role, _ int) bool { return role == "" })
	return counts
}
