package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// Where each kind of document is.
const (
	runs      = "data FROM runs"
	proposals = "data FROM proposals"
	attempts  = "entry FROM attempts"
)

// query builds a SELECT from the conditions that apply.
type query struct {
	conditions []string
	args       []any
}

// where adds a condition, in which each ? stands for one of the values.
func where[T any](q *query, condition string, values ...T) {
	for _, value := range values {
		q.args = append(q.args, value)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(q.args)), 1)
	}
	q.conditions = append(q.conditions, condition)
}

// whereIn adds that a column has one of some values, unless there are none.
func whereIn[S ~string](q *query, column string, values []S) {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = string(v)
	}
	if len(texts) > 0 {
		where(q, column+" IN (?"+strings.Repeat(", ?", len(texts)-1)+")", texts...)
	}
}

// list decodes the document in each row that a query finds. A limit of zero is none.
func list[T any](ctx context.Context, s *Store, from string, q query, order string, limit int) ([]*T, error) {
	text := "SELECT " + from + " WHERE " + strings.Join(append(q.conditions, "true"), " AND ") + " ORDER BY " + order
	if limit > 0 {
		text += fmt.Sprint(" LIMIT ", limit)
	}
	return documents[T](ctx, s, text, q.args...)
}

// put runs a statement whose $1 is an item as JSON, and gives conflict if it changes no row.
func put[T any](ctx context.Context, s *Store, conflict error, item T, statement string, args ...any) error {
	data, err := json.Marshal(item)
	if err != nil {
		return err
	}
	result, err := s.db.ExecContext(ctx, statement, append([]any{string(data)}, args...)...)
	if err != nil {
		return fmt.Errorf("the state in %s cannot be written: %w", s.name, err)
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return conflict
}
