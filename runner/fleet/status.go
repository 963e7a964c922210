package fleet

import (
	"context"

	"github.com/reprise/reprise/internal/sqlrows"
)

// Status is the queue at one moment.
type Status struct {
	Lists []Tally `json:"lists"`
	// Items are the first of those that are running, held or stopped, in that order.
	Items []Item `json:"items"`
}

// Tally counts one list's items.
type Tally struct {
	Bundle  string `json:"bundle"`
	List    string `json:"list"`
	Queued  int    `json:"queued"`
	Running int    `json:"running"`
	Done    int    `json:"done"`
	Stopped int    `json:"stopped"`
	Held    int    `json:"held"`
}

// Item is one item as it stands.
type Item struct {
	Bundle string `json:"bundle"`
	List   string `json:"list"`
	Row    int    `json:"row"`
	State  State  `json:"state"`
	Worker string `json:"worker"`
	Run    string `json:"run,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Repair is the fix that it waits on.
	Repair string `json:"repair,omitempty"`
}

// Status counts every list, and describes up to limit items.
func (q *Queue) Status(ctx context.Context, limit int) (*Status, error) {
	lists, err := sqlrows.Collect(ctx, q.db, func(t *Tally) []any {
		return []any{&t.Bundle, &t.List, &t.Queued, &t.Running, &t.Done, &t.Stopped, &t.Held}
	}, `SELECT bundle, list, count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'running'), count(*) FILTER (WHERE state = 'done'),
		count(*) FILTER (WHERE state = 'stopped'), count(*) FILTER (WHERE state = 'held') FROM items GROUP BY bundle, list ORDER BY min(id)`)
	if err != nil {
		return nil, err
	}
	items, err := sqlrows.Collect(ctx, q.db, func(i *Item) []any {
		return []any{&i.Bundle, &i.List, &i.Row, &i.State, &i.Worker, &i.Run, &i.Reason, &i.Repair}
	}, `SELECT bundle, list, line, state, worker, run, reason, repair FROM items WHERE state IN ('running', 'held', 'stopped')
		ORDER BY state <> 'running', state, id LIMIT $1`, limit)
	return &Status{append([]Tally{}, lists...), append([]Item{}, items...)}, err
}
