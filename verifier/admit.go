package verifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/words"
)

// admits refuses a write that the contract cannot judge.
func (c *Contract) admits(reader Reader, params Params) error {
	switch dialect := c.Frame.guard().Dialect; {
	case reader == nil:
		return errNoDatabase
	case len(c.Effects) == 0:
		return errors.New("the contract is a placeholder: it has no effects")
	case c.Placeholder():
		return fmt.Errorf("the contract is a placeholder: it does not say where %s is stored", words.List(c.Untraced()))
	case dialect != "" && dialect != reader.Dialect():
		return fmt.Errorf("the contract is for %s, and the database is %s", dialect, reader.Dialect())
	}
	if f := c.validate(); f != nil { // It may have been made in code.
		return fmt.Errorf("the contract's %s: %s", f.path, f.message)
	}
	for _, name := range c.Params() {
		value, given := params.Values[name]
		// Taking one kind for the other would expect no rows, or a null.
		if _, listed := params.Lists[name]; c.lists(name) && !listed {
			return fmt.Errorf("the contract needs the parameter %s, as a list", name)
		} else if !c.lists(name) && !given {
			return fmt.Errorf("the contract needs the parameter %s", name)
		}
		if given && value.IsNull() && c.keyedBy(name) {
			return fmt.Errorf("the parameter %s picks out a record, so it cannot be null", name)
		}
	}
	return c.admitsItems(params)
}

func (c *Contract) lists(param string) bool {
	return slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Each == param })
}

// Suits refuses, ahead of any write, a contract that cannot judge writes to a store.
func (c *Contract) Suits(ctx context.Context, reader Reader, s Snapshot) error {
	params := Params{Values: Row{}, Lists: map[string][]Row{}}
	for _, name := range c.Params() {
		params.Values[name] = Value{Kind: Text}
		params.Lists[name] = nil
	}
	j, err := newJudgement(ctx, c, params, s, s, &Diff{})
	err = cmp.Or(c.admits(reader, params), err)
	for i := 0; err == nil && i < len(c.Effects); i++ {
		err = j.fitsCatalog(&c.Effects[i])
	}
	return err
}

// admitsItems refuses a list whose items lack a field, which would otherwise be taken for a null.
func (c *Contract) admitsItems(params Params) error {
	for _, e := range c.Effects {
		items := params.Lists[e.Each]
		for _, record := range e.Records {
			for _, name := range record.params() {
				_, shared := params.Values[name]
				if i := slices.IndexFunc(
					items,
					func(item Row) bool { _, ok := item[name]; return !ok },
				); i >= 0 &&
					!shared {
					return fmt.Errorf("item %d of %s has no %s", i+1, e.Each, name)
				}
			}
		}
	}
	return nil
}

var errNoDatabase = errors.New("the contract needs the application's database; give --db or set REPRISE_DB")

// keyedBy reports whether a parameter is a key, a query's argument or part of the frame.
func (c *Contract) keyedBy(param string) bool {
	if slices.ContainsFunc(
		c.Frame.attribution().Ours,
		func(x Expr) bool { return slices.Contains(x.params(), param) },
	) {
		return true
	}
	picks := func(m Match) bool {
		return slices.ContainsFunc(m.columns(), func(column string) bool {
			return slices.Contains(m[column].Where.params(), param) && m[column].Empty == ""
		})
	}
	return slices.ContainsFunc(c.Effects, func(e Effect) bool {
		return slices.Contains(queryParams(e.Query), param) || slices.ContainsFunc(e.matches(), picks) ||
			e.Kind == EnsureRecord && slices.Contains(e.Match.params(), param) ||
			slices.ContainsFunc(e.UniqueBy, func(column string) bool { return e.Match[column].Param == param })
	})
}

// Scope is what a snapshot must cover for the contract.
func (c *Contract) Scope() Scope {
	guard := c.Frame.guard()
	scope := Scope{Schemas: guard.Schemas}
	for _, a := range c.Frame.allowances() {
		if a.mode() == Skip {
			scope.Skip = append(scope.Skip, a.Table)
		}
	}
	if c.Frame.Database != nil || c.Frame.Related != nil && guard.Tables == nil {
		return scope
	}
	scope.Tables = append([]string{}, guard.Tables...)
	for _, e := range c.Effects {
		scope.Tables = append(scope.Tables, e.Table)
	}
	for _, log := range c.Frame.attribution().Audit {
		scope.Tables = append(scope.Tables, log.Table)
	}
	if v := c.Frame.Versions; v != nil {
		scope.Tables = append(scope.Tables, v.History)
	}
	scope.Tables = slices.DeleteFunc(scope.Tables, func(table string) bool { return table == "" })
	return scope
}
