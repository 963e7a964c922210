package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise/reprise/internal/sqlrows"
)

// documents runs a query whose one column is JSON text.
func documents[T any](ctx context.Context, s *Store, query string, args ...any) ([]*T, error) {
	texts, err := sqlrows.Collect(ctx, s.db, func(text *[]byte) []any { return []any{text} }, query, args...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state store %s: %w", s.name, err)
	}
	var all []*T
	for _, text := range texts {
		document := new(T)
		if err := json.Unmarshal(text, document); err != nil {
			return nil, fmt.Errorf("the state store %s is damaged: %w", s.name, err)
		}
		all = append(all, document)
	}
	return all, nil
}
