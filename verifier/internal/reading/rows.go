package reading

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"

	"github.com/reprise/reprise/verifier/source"
)

// Rows is a stream of rows that ends at its first error. It may reuse the Row.
type Rows = iter.Seq2[source.Row, error]

// MaxRows caps the rows that one search or query returns.
const MaxRows = 200_000

// ErrForeignSnapshot answers a comparison between snapshots of different readers.
var ErrForeignSnapshot = errors.New("the earlier snapshot comes from another reader")

// Stream turns a function that pushes rows into a stream. push stops, with no
// error, when its argument returns false.
func Stream(push func(yield func(source.Row) bool) error) Rows {
	return func(yield func(source.Row, error) bool) {
		wanted := true
		err := push(func(row source.Row) bool {
			wanted = wanted && yield(row, nil)
			return wanted
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

// Failed is a stream that has only an error.
func Failed(err error) Rows {
	return func(yield func(source.Row, error) bool) { yield(nil, err) }
}

// Each calls a function with every row.
func Each(rows Rows, each func(source.Row) error) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}

// Collect keeps the rows that hold where, at most limit of them unless that is zero.
func Collect(rows Rows, where source.Row, limit int) (found []source.Row, err error) {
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
func Add(diff *source.Diff, table *source.Table, gone, came []source.Row) error {
	diff.Changes = append(diff.Changes, source.Pair(table, gone, came)...)
	if len(diff.Changes) > source.MaxChanges {
		return source.ErrTooManyChanges
	}
	return nil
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

// Both asks two snapshots at once. A failure of one does not interrupt the
// other, since that could cost it its connection.
func Both[T any](first, second func() (T, error)) (a, b T, err error) {
	done := make(chan error)
	go func() {
		var err error
		a, err = first()
		done <- err
	}()
	b, err = second()
	err = cmp.Or(<-done, err)
	return a, b, err
}
