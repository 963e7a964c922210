package verifier

import (
	"context"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Finished returns the entry by which a write under a caller's key is done, or nil. It only reads the ledger.
func (v *Verifier) Finished(ctx context.Context, w Write) (*Entry, error) {
	a := &Attempt{verifier: v, write: w, entry: &Entry{}}
	if err := a.identify(ctx); err != nil || w.Key == "" {
		return nil, err
	}
	latest, err := v.ledger.Entries(ctx, Filter{Key: a.entry.Key, Limit: 1})
	if len(latest) == 0 || latest[0].State != Done {
		return nil, err
	}
	return latest[0], nil
}

// Identity is the same for values that make the same write: a list is a set, and 12.50 is 12.5.
func (p Params) Identity() string {
	spell := func(row Row) string {
		plain := Row{}
		for name, v := range row {
			if v.Kind == Number {
				if d, _, err := apd.NewFromString(v.Text); err == nil {
					d.Reduce(d)
					v.Text = d.String()
				}
			}
			plain[name] = v
		}
		return string(canonical(plain))
	}
	lists := map[string]string{}
	for name, rows := range p.Lists {
		var items []string
		for _, row := range rows {
			items = append(items, spell(row))
		}
		slices.Sort(items)
		lists[name] = strings.Join(items, ",")
	}
	return spell(p.Values) + string(canonical(lists))
}
