package learn

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

// attribution finds the columns in which the write's own rows name their author, and so our account.
func (s *study) attribution() verifier.Attribution {
	var a verifier.Attribution
	for i, c := range s.changes {
		created, changed := s.authorColumns(c.Table)
		account := c.After[changed]
		if c.Inserted() {
			account = c.After[created]
		}
		if s.effectOf[i] < 0 || account.Text == "" ||
			c.Inserted() && !slices.Contains(lexicon.CreatorColumn.Entries(), created) {
			continue
		}
		ours := verifier.Constant(account)
		if p := slices.IndexFunc(s.Params, func(p Param) bool { return p.Account && account.Holds(p.Value) }); p >= 0 {
			ours = verifier.Expr{Param: s.Params[p].Name}
		}
		if !slices.ContainsFunc(a.Ours, func(x verifier.Expr) bool { return x.String() == ours.String() }) {
			a.Ours = append(a.Ours, ours)
		}
		if author := (verifier.Author{CreatedBy: created, ChangedBy: changed, ChangedAt: s.column(c.Table, lexicon.EditTimeColumn.Entries())}); !slices.Contains(
			a.Authors,
			author,
		) {
			a.Authors = append(a.Authors, author)
		}
	}
	return a
}

func (s *study) versions() *verifier.Versions {
	for i, c := range s.changes {
		if s.Dialect == verifier.FHIR && s.effectOf[i] >= 0 && !c.Inserted() && !c.Deleted() && len(c.Revisions) <= 1 {
			return &verifier.Versions{Table: c.Table, Counter: "meta.versionId"}
		}
		for _, counter := range lexicon.VersionColumn.Entries() {
			was, err := strconv.Atoi(c.Before[counter].Text)
			if now, _ := strconv.Atoi(c.After[counter].Text); s.effectOf[i] >= 0 && err == nil && now > was {
				v := &verifier.Versions{Table: c.Table, Counter: counter}
				if now-was > 1 {
					v.PerSave = now - was
				}
				return v
			}
		}
	}
	return nil
}

// accounts gives our account as the database writes it.
func (s *study) accounts(a verifier.Attribution) []verifier.Value {
	var values []verifier.Value
	for _, x := range a.Ours {
		if x.Const != nil {
			values = append(values, *x.Const)
		} else {
			values = append(
				values,
				s.Params[slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == x.Param })].Value,
			)
		}
	}
	return values
}

// bookkeeping gives the narrowest entries that explain all else that the demonstration changed.
func (s *study) bookkeeping(saves []*study, a verifier.Attribution) []verifier.Allowance {
	entries := map[string]*verifier.Allowance{}
	ours := s.accounts(a)
	add := func(entry verifier.Allowance) {
		key := entry.Table + " " + string(entry.Mode) + " " + entry.Where.String()
		if known := entries[key]; known != nil {
			known.Columns = slices.Compact(slices.Sorted(slices.Values(append(known.Columns, entry.Columns...))))
			known.AnyRow = known.AnyRow || entry.AnyRow
		} else {
			entries[key] = &entry
		}
	}
	for action, diff := range s.Actions {
		save := slices.IndexFunc(saves, func(o *study) bool { return o.action == action })
		for i, c := range diff.Changes {
			if save < 0 || saves[save].effectOf[i] < 0 {
				for _, entry := range s.explain(c, ours) {
					add(entry)
				}
			}
		}
		for _, move := range diff.Sequences {
			if move.Table == "" && !s.busy() {
				add(verifier.Allowance{Table: move.Name, Mode: verifier.Counter})
			}
		}
	}
	for _, c := range s.Idle { // The application's own heartbeat.
		if housekeeping(c.Table) {
			for _, entry := range s.explain(c, ours) {
				add(entry)
			}
		}
	}
	for _, table := range s.Skipped {
		add(verifier.Allowance{Table: table, Mode: verifier.Skip, Reason: "left out at recording"})
	}
	var all []verifier.Allowance
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, *entries[key])
	}
	return slices.DeleteFunc(slices.Clone(all), func(a verifier.Allowance) bool {
		return a.Mode != verifier.Skip &&
			slices.ContainsFunc(
				all,
				func(o verifier.Allowance) bool { return o.Mode == verifier.Skip && o.Table == a.Table },
			)
	})
}

// explain gives the entries for one change. Another account's needs none, and on a busy database nor
// does one that is nowhere near the write.
func (s *study) explain(c verifier.Change, ours []verifier.Value) []verifier.Allowance {
	created, changed := s.authorColumns(c.Table)
	author := c.Row()[created]
	if !c.Inserted() && !c.Deleted() && !c.After[changed].IsNull() {
		author = c.After[changed]
	}
	mine := slices.ContainsFunc(ours, c.Row()[created].Holds)
	near := !c.Inserted() && s.near(c)
	switch {
	case s.busy() && !near && !s.logs(c.Table):
		return nil
	case len(ours) > 0 && author.Text != "" && !slices.ContainsFunc(ours, author.Holds) && !near && !s.logs(c.Table) && !lexicon.SessionTable.Within(c.Table):
		return nil
	case mine && !near && (c.Deleted() || lexicon.SessionTable.Within(c.Table)):
		return []verifier.Allowance{{Table: c.Table, Mode: verifier.OwnRows, Owner: created}}
	case c.Inserted() && slices.ContainsFunc(s.effects, func(e verifier.Effect) bool { return e.Table == c.Table }):
		return nil // No entry may cover a second copy of the record.
	case c.Inserted():
		return []verifier.Allowance{{Table: c.Table, Mode: verifier.AppendOnly}}
	case c.Deleted():
		return []verifier.Allowance{
			{Table: c.Table, Mode: verifier.Skip, Reason: "the application removes rows from it as it works"},
		}
	}
	counted := slices.DeleteFunc(c.Columns(), func(column string) bool {
		was, err := strconv.Atoi(c.Before[column].Text)
		now, _ := strconv.Atoi(c.After[column].Text)
		return err != nil || now <= was || near || s.machinery(c.Table, column) || strings.HasSuffix(column, "_at")
	})
	var entries []verifier.Allowance
	if len(counted) > 0 {
		entries = append(entries, verifier.Allowance{Table: c.Table, Mode: verifier.Counter, Columns: counted})
	}
	if rest := slices.DeleteFunc(
		c.Columns(),
		func(column string) bool { return slices.Contains(counted, column) },
	); len(
		rest,
	) > 0 {
		// The first change to a row may set its author, and later ones then leave that as it is.
		if changed != "" && !slices.Contains(rest, changed) {
			rest = append(rest, changed)
		}
		entries = append(
			entries,
			verifier.Allowance{Table: c.Table, Mode: verifier.Columns, Columns: rest, AnyRow: !near},
		)
	}
	return entries
}

// near reports whether a change is to a row that the write touches or refers to.
func (s *study) near(c verifier.Change) bool {
	for i, own := range s.changes {
		key := s.table(c.Table).Key
		if s.effectOf[i] >= 0 &&
			(s.link(own, c) != "" || own.Table == c.Table && own.Row().Key(key) == c.Row().Key(key)) {
			return true
		}
	}
	return false
}
