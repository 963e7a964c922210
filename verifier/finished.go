package verifier

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// Finished returns the entry by which a write under a caller's key is done, or nil. The error is a *HeldError
// while an attempt's save is in doubt. It only reads the ledger.
func (v *Verifier) Finished(ctx context.Context, w Write) (*Entry, error) {
	a := &Attempt{verifier: v, write: w, entry: &Entry{}}
	if err := a.identify(ctx); err != nil || w.Key == "" {
		return nil, err
	}
	earlier, err := v.ledger.Entries(ctx, Filter{Key: a.entry.Key})
	if i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Held || e.State == Sending }); i >= 0 {
		return nil, &HeldError{earlier[i]}
	}
	i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Done })
	if i < 0 {
		return nil, err
	}
	return earlier[i], nil
}

// Identity is the same for values that make the same write: a list is a set, and 12.50 is 12.5.
func (p Params) Identity() string {
	spell := func(row Row) string {
		plain := Row{}
		for name, v := range row {
			if d := source.Decimal(v.Text); d != nil && v.Kind == Number {
				v.Text = source.NumberOf(d).Text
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
