package bookkeeping

import (
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

var logName = lexicon.Pattern(`(^|[_.])({log-table}|{transient-table})($|_)`)

// IsLog reports whether a table is named like a log, a cache or a queue. Such a table copies what was
// entered, and is not where it is saved.
func IsLog(table string) bool { return logName().MatchString(table) }

// IsSession reports whether a table is named like one that holds sign-ins or the state of screens.
func IsSession(table string) bool { return lexicon.SessionTable.Within(table) }

// IsHousekeeping reports whether a table is named like either. It holds nobody's records.
func IsHousekeeping(table string) bool { return IsLog(table) || IsSession(table) }

// isTransient reports whether a table's rows come and go, so that an allowance for one row would be of no use.
func isTransient(table string) bool { return IsSession(table) || lexicon.TransientTable.Within(table) }

// Breadth says how much an allowance may let by beyond the change that it explains.
type Breadth int

const (
	// Narrow is for a change that stopped a run, and may be harm. It allows no removal but of our own
	// transient rows, and it names the row that changed.
	Narrow Breadth = iota
	// Broad is for a change in a demonstration, which is taken to be right and must stand for every later
	// run. It allows the same on other rows, and skips a table that rows are removed from.
	Broad
)

// Change is a change that is not an effect, with what is known of it.
type Change struct {
	source.Change
	// Key is its table's primary key.
	Key []string
	// Near is set when the write touches or refers to the row.
	Near bool
	// InEffectTable is set when the write has an effect in the same table.
	InEffectTable bool
	// Owner is the column in which the row says that our account made it, or "".
	Owner string
	// Counters are the columns of an update that may only rise, and Others those that may take any value.
	Counters, Others []string
}

// Allowances gives what would let a change by. It gives none where that would let harm by too.
func (c Change) Allowances(breadth Breadth) []contract.Allowance {
	switch {
	case c.isOwnRow(breadth):
		return []contract.Allowance{{Table: c.Table, Mode: contract.OwnRows, Owner: c.Owner}}
	case c.Updated():
		return c.forColumns(breadth)
	case c.Inserted() && !c.InEffectTable: // In an effect's table, it would cover a second copy of the record.
		return []contract.Allowance{{Table: c.Table, Mode: contract.AppendOnly}}
	case c.Deleted() && breadth == Broad:
		const reason = "the application removes rows from it as it works"
		return []contract.Allowance{{Table: c.Table, Mode: contract.Skip, Reason: reason}}
	}
	return nil
}

// isOwnRow reports whether the change is best explained as our account's care of its own rows.
func (c Change) isOwnRow(breadth Breadth) bool {
	switch {
	case c.Owner == "":
		return false
	case breadth == Broad:
		return !c.Near && (c.Deleted() || IsSession(c.Table))
	}
	return c.Deleted() && !c.InEffectTable && isTransient(c.Table)
}

func (c Change) forColumns(breadth Breadth) []contract.Allowance {
	var all []contract.Allowance
	if len(c.Counters) > 0 {
		all = append(all, contract.Allowance{Table: c.Table, Mode: contract.Counter, Columns: c.Counters})
		if len(c.Others) == 0 {
			return all
		}
	}
	a := contract.Allowance{Table: c.Table, Mode: contract.Columns, Columns: c.Others}
	secretKey := slices.ContainsFunc(c.Key, func(column string) bool { return source.Confidential(c.Table, column) })
	switch {
	case c.Near: // These are the rows that the mode covers anyway.
	case breadth == Broad || isTransient(c.Table) || secretKey:
		a.AnyRow = true
	default:
		a.Where = contract.Match{}
		for _, column := range c.Key {
			a.Where[column] = contract.Constant(c.After[column])
		}
	}
	return append(all, a)
}
