package learn

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// frameBuilder learns what else may change around one save.
type frameBuilder struct {
	save   *effectBuilder
	study  *study
	schema schema
	// written are the save's changes that are effects.
	written []source.Change
	// ours is our account as the database writes it.
	ours       []source.Value
	allowances map[string]*contract.Allowance
}

// buildFrame gives the frame of one of a demonstration's saves.
func buildFrame(save *effectBuilder, saves []*effectBuilder) contract.Frame {
	b := &frameBuilder{
		save:       save,
		study:      save.study,
		schema:     save.schema,
		written:    save.effectChanges(),
		allowances: map[string]*contract.Allowance{},
	}
	frame := contract.Frame{Attribution: b.learnAttribution(), Versions: b.versions()}
	b.allowTheRest(saves)
	guard := &contract.Guard{AllowTables: b.sortedAllowances()}
	if dialect := b.study.capture.Dialect; dialect == source.PostgreSQL {
		guard.Dialect = dialect
	}
	if b.study.busy {
		frame.Related = guard
	} else {
		frame.Database = guard
	}
	return frame
}

// learnAttribution finds the columns in which the write's own rows name their author, and so our account.
func (b *frameBuilder) learnAttribution() contract.Attribution {
	var a contract.Attribution
	for _, c := range b.written {
		account := b.schema.author(c.Table).Named(c)
		if account.Text == "" {
			continue
		}
		ours, value := b.accountExpr(account)
		if !slices.ContainsFunc(a.Ours, func(x contract.Expr) bool { return x.String() == ours.String() }) {
			a.Ours = append(a.Ours, ours)
			b.ours = append(b.ours, value)
		}
		if columns := b.schema.actor(c.Table); !slices.Contains(a.Authors, columns) {
			a.Authors = append(a.Authors, columns)
		}
	}
	return a
}

// accountExpr gives an account as the parameter that signed in with it, or else as a constant, and its value.
func (b *frameBuilder) accountExpr(account source.Value) (contract.Expr, source.Value) {
	for _, p := range b.study.demo.Params {
		if p.Account && account.Holds(p.Value) {
			return contract.Expr{Param: p.Name}, p.Value
		}
	}
	return contract.Constant(account), account
}

func (b *frameBuilder) isOurs(account source.Value) bool {
	return slices.ContainsFunc(b.ours, account.Holds)
}

// versions finds the column that counts a written record's revisions, or gives nil.
func (b *frameBuilder) versions() *contract.Versions {
	for _, c := range b.written {
		if b.study.capture.Dialect == source.FHIR && c.Updated() && len(c.Revisions) <= 1 {
			return &contract.Versions{Table: c.Table, Counter: "meta.versionId"}
		}
		for _, column := range lexicon.VersionColumn.Entries() {
			switch step := rise(c, column); {
			case step == 1:
				return &contract.Versions{Table: c.Table, Counter: column}
			case step > 1:
				return &contract.Versions{Table: c.Table, Counter: column, PerSave: step}
			}
		}
	}
	return nil
}

// rise is how far a whole number in a column went up, or 0.
func rise(c source.Change, column string) int {
	was, err := strconv.Atoi(c.Before[column].Text)
	now, _ := strconv.Atoi(c.After[column].Text)
	if err != nil || now <= was {
		return 0
	}
	return now - was
}

// allowTheRest allows all that the demonstration changed, apart from the effects of its saves.
func (b *frameBuilder) allowTheRest(saves []*effectBuilder) {
	capture := b.study.capture
	for action, diff := range capture.Actions {
		save := slices.IndexFunc(saves, func(s *effectBuilder) bool { return s.study.action == action })
		for i, c := range diff.Changes {
			if save < 0 || saves[save].effect(i) == nil {
				b.allowChange(c)
			}
		}
		for _, move := range diff.Sequences {
			if move.Table == "" && !b.study.busy {
				b.allow(contract.Allowance{Table: move.Name, Mode: contract.Counter})
			}
		}
	}
	for _, c := range capture.Idle { // The application's own heartbeat.
		if bookkeeping.IsHousekeeping(c.Table) {
			b.allowChange(c)
		}
	}
	for _, table := range capture.Skipped {
		b.allow(contract.Allowance{Table: table, Mode: contract.Skip, Reason: "left out at recording"})
	}
}

func (b *frameBuilder) allowChange(c source.Change) {
	near := !c.Inserted() && b.near(c)
	if !near && b.isColleagues(c) {
		return
	}
	change := bookkeeping.Change{Change: c, Near: near, InEffectTable: b.save.writes(c.Table)}
	actor := b.schema.actor(c.Table)
	if b.isOurs(c.Row()[actor.CreatedBy]) {
		change.Owner = actor.CreatedBy
	}
	if c.Updated() {
		change.Counters, change.Others = b.sortColumns(c, near)
	}
	for _, a := range change.Allowances(bookkeeping.Broad) {
		b.allow(a)
	}
}

// isColleagues reports whether a change far from the write needs no allowance, since the judge will put it
// down to another account or, on a busy database, will not look at it.
func (b *frameBuilder) isColleagues(c source.Change) bool {
	switch {
	case b.study.isLog(c.Table):
		return false
	case b.study.busy:
		return true
	case len(b.ours) == 0 || bookkeeping.IsSession(c.Table):
		return false
	}
	actor := b.schema.actor(c.Table)
	account := actor.Named(c)
	if account.IsNull() {
		account = c.Row()[actor.CreatedBy]
	}
	return account.Text != "" && !b.isOurs(account)
}

// sortColumns parts an update's columns into those that count up and the rest.
func (b *frameBuilder) sortColumns(c source.Change, near bool) (counters, others []string) {
	for _, column := range c.Columns() {
		isStamp := b.schema.isAutomatic(c.Table, column) || strings.HasSuffix(column, "_at")
		if rise(c, column) > 0 && !near && !isStamp {
			counters = append(counters, column)
		} else {
			others = append(others, column)
		}
	}
	// The first change to a row may set its author, and later ones then leave that as it is.
	editor := b.schema.author(c.Table).ChangedBy
	if len(others) > 0 && editor != "" && !slices.Contains(others, editor) {
		others = append(others, editor)
	}
	return counters, others
}

// near reports whether a change is to a row that the write touches or refers to.
func (b *frameBuilder) near(c source.Change) bool {
	return slices.ContainsFunc(b.written, func(own source.Change) bool {
		return b.schema.refers(own, c) || own.Table == c.Table && b.schema.table(c.Table).SameRow(own.Row(), c.Row())
	})
}

// allow adds an allowance, or widens the one of its kind for the same rows.
func (b *frameBuilder) allow(a contract.Allowance) {
	key := a.Table + " " + string(a.Mode) + " " + a.Where.String()
	known := b.allowances[key]
	if known == nil {
		b.allowances[key] = &a
		return
	}
	known.Columns = slices.Compact(slices.Sorted(slices.Values(append(known.Columns, a.Columns...))))
	known.AnyRow = known.AnyRow || a.AnyRow
}

// sortedAllowances lists the allowances. A table that is skipped needs no other.
func (b *frameBuilder) sortedAllowances() []contract.Allowance {
	skipped := map[string]bool{}
	for _, a := range b.allowances {
		if a.Mode == contract.Skip {
			skipped[a.Table] = true
		}
	}
	var all []contract.Allowance
	for _, key := range slices.Sorted(maps.Keys(b.allowances)) {
		if a := b.allowances[key]; a.Mode == contract.Skip || !skipped[a.Table] {
			all = append(all, *a)
		}
	}
	return all
}
