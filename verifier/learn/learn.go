package learn

import (
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

// Param is one of the demonstration's values.
type Param struct {
	Name  string
	Value verifier.Value
	// Selects is set when it picked a record, and Choice when it is an option's text, which the
	// application may store as a code.
	Selects, Choice bool
	// Account is set when it only says who signed in.
	Account bool
	// Fixed is set for a value that is the same in every run, such as a box that is always ticked.
	// It is no parameter, and its column becomes a constant.
	Fixed bool
}

// Demonstration is what is known of the task besides what it wrote. The lists of actions are hints.
type Demonstration struct {
	Params []Param
	// Lists holds each list parameter's items.
	Lists map[string][][]Param
	// SignIns submit a password, Selects pick a record, and Saves were marked by a person.
	SignIns, Selects, Saves []int
}

// Save is an action that writes, with its contract.
type Save struct {
	Action   int
	Contract *verifier.Contract
}

// Learn finds the saves. An action is one when what it changed holds a parameter, or alters the record
// that one names. The rest, signing in and looking among it, is bookkeeping in every contract.
func Learn(e *Evidence, d Demonstration) ([]Save, error) {
	e = e.withoutColleagues(d)
	var studies []*study
	for _, weak := range []bool{false, true} {
		for action := range e.Actions {
			if slices.Contains(d.SignIns, action) || weak && slices.Contains(d.Selects, action) {
				continue
			}
			s := newStudy(e, d, action)
			s.findEffects(weak || slices.Contains(d.Saves, action))
			if len(s.effects) == 0 {
				continue
			}
			if weak { // With nothing typed to go by, only the last such action is the task's purpose.
				studies = nil
			}
			studies = append(studies, s)
		}
		if len(studies) > 0 {
			break
		}
	}
	var saves []Save
	for _, s := range studies {
		saves = append(saves, Save{s.action, s.contract(studies)})
	}
	if n := len(saves); n > 0 {
		saves[n-1].Contract.Unmapped = untraced(d, saves)
	}
	return saves, nil
}

func untraced(d Demonstration, saves []Save) []string {
	var names []string
	for _, p := range d.Params {
		if !p.Account && !p.Fixed {
			names = append(names, p.Name)
		}
	}
	for list, items := range d.Lists {
		names = append(names, list)
		for _, p := range slices.Concat(items[:min(len(items), 1)]...) {
			if !slices.ContainsFunc(saves, func(s Save) bool { return usesField(s.Contract, p.Name) }) {
				names = append(names, p.Name)
			}
		}
	}
	slices.Sort(names)
	return append([]string(nil), slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(saves, func(s Save) bool { return slices.Contains(s.Contract.Params(), name) })
	})...)
}

func usesField(c *verifier.Contract, name string) bool {
	return slices.ContainsFunc(c.Effects, func(e verifier.Effect) bool {
		e.Each = ""
		return slices.Contains((&verifier.Contract{Effects: []verifier.Effect{e}}).Params(), name)
	})
}

// study is the work on one action.
type study struct {
	*Evidence
	Demonstration
	action  int
	changes []verifier.Change
	// effectOf gives, for each change, its position in effects, or -1.
	effectOf []int
	effects  []verifier.Effect
}

func newStudy(e *Evidence, d Demonstration, action int) *study {
	changes := e.Actions[action].Changes
	return &study{
		Evidence:      e,
		Demonstration: d,
		action:        action,
		changes:       changes,
		effectOf:      slices.Repeat([]int{-1}, len(changes)),
	}
}

func (e *Evidence) table(name string) *verifier.Table {
	if t := e.Tables[name]; t != nil {
		return t
	}
	return &verifier.Table{Name: name}
}

var logName = lexicon.Pattern(`(^|[_.])({log-table}|{transient-table})($|_)`)

// logs reports whether a table is a log: by its name, or because other actions add to it too.
func (s *study) logs(table string) bool {
	if logName().MatchString(table) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(s.SignIns, s.Selects), func(action int) bool {
		return action != s.action && action < len(s.Actions) && !s.busy() &&
			slices.ContainsFunc(
				s.Actions[action].Changes,
				func(c verifier.Change) bool { return c.Table == table && c.Inserted() },
			)
	})
}

// busy reports whether the database is written all the time by people whom nothing names.
func (e *Evidence) busy() bool {
	if e.crowded {
		return true
	}
	const few = 2
	unnamed := 0
	for _, c := range e.Idle {
		if created, changed := e.authorColumns(
			c.Table,
		); c.After[created].IsNull() && c.After[changed].IsNull() &&
			!housekeeping(c.Table) {
			unnamed++
		}
	}
	return unnamed > few
}

func (s *study) contract(saves []*study) *verifier.Contract {
	c := &verifier.Contract{Version: verifier.ContractVersion, Effects: s.effects}
	c.Frame.Attribution = s.attribution()
	guard := &verifier.Guard{AllowTables: s.bookkeeping(saves, c.Frame.Attribution)}
	if s.Dialect == verifier.PostgreSQL {
		guard.Dialect = s.Dialect
	}
	if s.busy() {
		c.Frame.Related = guard
	} else {
		c.Frame.Database = guard
	}
	c.Frame.Versions = s.versions()
	return c
}
