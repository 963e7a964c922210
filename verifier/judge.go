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
	// lines holds the record that was found for each item of a list.
	lines  map[itemOf]Row
	params Params
	*resolver
	now  Snapshot
	diff *Diff

	// roles and effects say, for each change, what explains it and which effect it is for.
	roles   []Role
	effects []*Effect
	// updates lists, for each change, the effects that are about that very row.
	updates map[int][]*Effect
	// afterwards are the looks for surplus rows, which wait until every effect has taken its own.
	afterwards []func()
	// targets are the records that the effects are about, by table.
	targets map[string][]Row
	ours    []Value
	audit   map[[2]string][]Value // who the audit logs name, by table and key
	reasons []Reason
	// unproven are the codes that were stored for choices whose codes nothing gives.
	unproven []Coding
	evidence Evidence
	// waiting counts the reasons that a write still on its way would remove.
	waiting int
}

func newJudgement(
	ctx context.Context,
	c *Contract,
	params Params,
	baseline, now Snapshot,
	diff *Diff,
) (*judgement, error) {
	catalog, err := now.Catalog(ctx)
	return &judgement{
		params: params,
		now:    now,
		diff:   diff,
		resolver: &resolver{
			c,
			baseline,
			catalog,
			params.Values,
			new([]*guess),
			map[string]Row{},
			map[string][]Row{},
			map[string]Row{},
		},
		roles: make(
			[]Role,
			len(diff.Changes),
		),
		effects: make([]*Effect, len(diff.Changes)),
		targets: map[string][]Row{},
		updates: map[int][]*Effect{},
		lines:   map[itemOf]Row{},
	}, err
}

// judge explains every change, or gives a reason why it cannot. Unless the write was sent, no change
// counts as an effect.
func (j *judgement) judge(ctx context.Context, sent bool) error {
	if err := j.identify(ctx); err != nil {
		return err
	}
	for i := range j.contract.Effects {
		if err := j.effect(ctx, &j.contract.Effects[i], sent); err != nil {
			return err
		}
	}
	for _, look := range j.afterwards {
		look()
	}
	j.frame(sent)
	return nil
}

func (j *judgement) table(name string) *Table { return j.catalog.Table(name) }

func (j *judgement) same(table string, a, b Row) bool {
	key := j.table(table).Key
	return a.Key(key) == b.Key(key)
}

// rowName names a row by its key, which is all of it that a reason holds.
func (j *judgement) rowName(table string, row Row) string {
	var parts []string
	for _, column := range j.table(table).Key {
		parts = append(parts, column+" "+shown(table, column, row))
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

// mostReasons bounds a result's size when a great many rows are unexplained.
const mostReasons = 100

// chief is the first reasons, and the first for each cause beyond them.
func (j *judgement) chief() []Reason {
	reasons := []Reason{}
	for _, reason := range j.reasons {
		if len(reasons) < mostReasons ||
			!slices.ContainsFunc(reasons, func(r Reason) bool { return r.Cause == reason.Cause }) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// untouched reports whether no save took effect and nothing but bookkeeping changed.
func (j *judgement) untouched() bool {
	return len(j.reasons) == j.waiting && !slices.Contains(j.roles, RoleEffect) &&
		!slices.Contains(j.roles, RoleUnexplained)
}

// gist stays the same while only bookkeeping and other people's rows change.
func (j *judgement) gist() string {
	var b strings.Builder
	for i, c := range j.diff.Changes {
		if j.roles[i] == RoleEffect {
			b.WriteString(c.Row().Key(nil))
		}
	}
	return fmt.Sprint(b.String(), j.reasons)
}

func (j *judgement) counts() map[Role]int {
	counts := map[Role]int{}
	for _, role := range j.roles {
		counts[role]++
	}
	maps.DeleteFunc(counts, func(role Role, _ int) bool { return role == "" })
	return counts
}
