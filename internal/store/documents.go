package store

import (
	"context"
	"encoding/json"
	"fmt"
)

// documents runs a query whose one column is JSON text.
func documents[T any](ctx context.Context, s *Store, query string, args ...any) ([]*T, error) {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state store %s: %w", s.name, err)
	}
	defer rows.Close()
	var all []*T
	for rows.Next() {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return nil, err
		}
		document := new(T)
		if err := json.Unmarshal(data, document); err != nil {
			return nil, fmt.Errorf("the state store %s is damaged: %w", s.name, err)
		}
		all = append(all, document)
	}
	return all, rows.Err()
}
