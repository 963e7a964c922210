package reading

import (
	"errors"
	"fmt"
	"iter"
	"maps"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/sqlguard"
)

// Rows is a stream of rows that ends at its first error. It may reuse the Row.
type Rows = iter.Seq2[verifier.Row, error]

// MaxRows caps the rows that one search or query returns.
const MaxRows = 200_000

// ErrForeignSnapshot answers a comparison between snapshots of different readers.
var ErrForeignSnapshot = errors.New("the earlier snapshot comes from another reader")

// Stream turns a function that pushes rows into a stream. push stops, with no
// error, when its argument returns false.
func Stream(push func(yield func(verifier.Row) bool) error) Rows {
	return func(yield func(verifier.Row, error) bool) {
		wanted := true
		err := push(func(row verifier.Row) bool {
			wanted = wanted && yield(row, nil)
			return wanted
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

// Each calls a function with every row.
func Each(rows Rows, each func(verifier.Row) error) error {
	for row, err := range rows {
		if err == nil {
			err = each(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Collect keeps the rows that hold where, at most limit of them unless that is zero.
func Collect(rows Rows, where verifier.Row, limit int) (found []verifier.Row, err error) {
	for row, err := range rows {
		switch {
		case err != nil:
			return nil, err
		case !row.Holds(where):
			continue
		case len(found) == MaxRows:
			return nil, fmt.Errorf("more than %d rows match, which is too many to judge", MaxRows)
		}
		found = append(found, maps.Clone(row))
		if len(found) == limit {
			break
		}
	}
	return found, nil
}

// Add appends one table's changes to a diff, within the diff's limit.
func Add(diff *verifier.Diff, table *verifier.Table, gone, came []verifier.Row) error {
	diff.Changes = append(diff.Changes, verifier.Pair(table, gone, came)...)
	if len(diff.Changes) > verifier.MaxChanges {
		return verifier.ErrTooManyChanges
	}
	return nil
}

// Bind guards a contract's query and puts its arguments in order.
func Bind(syntax sqlguard.Syntax, text string, args verifier.Row) (string, []verifier.Value, error) {
	query, err := syntax.Parse(text, len(args) > 0)
	if err != nil {
		return "", nil, err
	}
	var values []verifier.Value
	for _, name := range query.Params {
		value, ok := args[name]
		if !ok {
			return "", nil, fmt.Errorf("the query has %%(%s)s, and no argument of that name", name)
		}
		values = append(values, value)
	}
	return query.SQL, values, nil
}

// Distinct fails when a result names a column twice, since a Row would hide one.
func Distinct(columns []string) error {
	seen := map[string]bool{}
	for _, name := range columns {
		if seen[name] {
			return fmt.Errorf("the query gives two columns the name %s; rename one with AS", name)
		}
		seen[name] = true
	}
	return nil
}
