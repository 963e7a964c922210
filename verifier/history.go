package verifier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

const rowKeyFormat = "list %q #%d"

// RowKey is the caller's key for the nth row of a list that has some values, counted from one. Unlike any other key,
// it names a write only together with the values.
func RowKey(list string, nth int) string { return fmt.Sprintf(rowKeyFormat, list, nth) }

// ParseRowKey is the reverse of RowKey. The list is empty for any other key.
func ParseRowKey(key string) (list string, nth int) {
	if _, err := fmt.Sscanf(key, rowKeyFormat, &list, &nth); err != nil || RowKey(list, nth) != key {
		return "", 0
	}
	return list, nth
}

// name gives an entry the key of its write. That depends on neither the contract nor the database, so that editing
// or moving those repeats nothing. Writes of other tasks and lists may share it.
func name(e *ledger.Entry, secret digest.Secret, w Write) {
	values := valuesOf(w)
	e.Values = secret.Keyed("values", values)
	list, nth := ParseRowKey(w.Key)
	switch {
	case list != "":
		e.List = list
		e.Key = secret.Keyed("row", values, strconv.Itoa(nth))
	case w.Key != "":
		e.Key = secret.Keyed("key", w.Key)
	default:
		e.Key = e.Values
	}
}

// valuesOf is the part that a write's values have in its key.
func valuesOf(w Write) string {
	if w.Given != nil {
		w.Params = *w.Given
	}
	if w.KnownBy == nil {
		return w.Params.Identity()
	}
	known := Params{Values: Row{}, Lists: map[string][]Row{}}
	for _, name := range w.KnownBy {
		if value, given := w.Params.Values[name]; given {
			known.Values[name] = value
		}
		if slices.Contains(w.Params.Cleared, name) {
			known.Cleared = append(known.Cleared, name)
		}
		items, isList := w.Params.Lists[name]
		if isList {
			known.Lists[name] = nil
		}
		for _, item := range items {
			if fields := item.Only(w.KnownBy); len(fields) > 0 {
				item = fields
			}
			known.Lists[name] = append(known.Lists[name], item)
		}
	}
	return known.Identity()
}

// history finds the earlier attempts at a write.
type history struct {
	ledger ledger.Ledger

	mu      sync.Mutex
	read    bool
	origins []ledger.Origin
}

// of lists the attempts at a write, newest first, and gives the serial for another.
func (h *history) of(ctx context.Context, rec *ledgerWrite) (earlier []*ledger.Entry, serial int, err error) {
	earlier, err = h.ledger.Entries(ctx, ledger.Filter{Key: rec.entry.Key})
	if err != nil {
		return nil, 0, err
	}
	serial = 1
	if len(earlier) > 0 {
		serial = earlier[0].Serial + 1
	}
	earlier = slices.DeleteFunc(earlier, func(e *ledger.Entry) bool {
		return e.List != rec.entry.List || !sameTask(rec, e)
	})
	keys, err := h.keysByOrigin(ctx, rec)
	if err != nil {
		return nil, 0, err
	}
	for _, key := range keys {
		older, err := h.ledger.Entries(ctx, ledger.Filter{Key: key})
		if err != nil {
			return nil, 0, err
		}
		earlier = append(earlier, slices.DeleteFunc(older, func(e *ledger.Entry) bool { return !sameTask(rec, e) })...)
	}
	return earlier, serial, nil
}

// keysByOrigin lists the keys that earlier releases may have given a write. Those hold its database and its effects.
func (h *history) keysByOrigin(ctx context.Context, rec *ledgerWrite) ([]string, error) {
	origins, err := h.storedOrigins(ctx)
	if err != nil {
		return nil, err
	}
	own := rec.entry.Origin()
	values := valuesOf(rec.write)
	var keys []string
	for _, o := range append([]ledger.Origin{own}, origins...) {
		if !o.SameTask(own) {
			continue
		}
		key := rec.secret.Keyed(o.Database, cmp.Or(o.Effects, o.Label), values, rec.write.Key)
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (h *history) storedOrigins(ctx context.Context) ([]ledger.Origin, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	durable, ok := h.ledger.(ledger.Durable)
	if h.read || !ok {
		return h.origins, nil
	}
	var err error
	h.origins, err = durable.Origins(ctx)
	h.read = err == nil
	return h.origins, err
}

// sameTask reports whether an attempt was made by the task that makes a write. Two contracts that have a name in
// common and no table are not one that was edited.
func sameTask(rec *ledgerWrite, e *ledger.Entry) bool {
	if !e.Origin().SameTask(rec.entry.Origin()) {
		return false
	}
	c := rec.write.Contract
	if c == nil || e.Effects == rec.entry.Effects || e.Result == nil {
		return true
	}
	effects := e.Result.Receipt.Evidence.Effects
	shared := func(effect verdict.EffectEvidence) bool { return c.Writes(effect.Table) }
	return len(effects) == 0 || slices.ContainsFunc(effects, shared)
}
