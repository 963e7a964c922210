package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
)

// lastingChanges finds what commands did for good to the record that was picked, though they stored nothing that was
// entered: a debit, a fee or an approval. Such a command is a save too.
func lastingChanges(k conduct, d Demonstration, seen []*sighting) []*sighting {
	picks := func(name string) bool { return hasParam(d.Params, name, Param.selects) }
	return filter(seen, func(c *sighting) bool {
		isCommand := slices.Contains(d.Commands, c.action) && !slices.Contains(d.Selects, c.action)
		if !isCommand || !slices.ContainsFunc(c.params, picks) {
			return false
		}
		return lasts(k, c, filter(seen, func(o *sighting) bool { return o.action > c.action }))
	})
}

// lasts reports whether a change matters to a person, and is neither a draft nor a lock that later ones work on.
func lasts(k conduct, c *sighting, later []*sighting) bool {
	again := filter(later, func(o *sighting) bool { return k.sameRow(o.Change, c.Change) })
	if !c.Updated() {
		isChild := func(o *sighting) bool { return k.schema.refers(o.Change, c.Change) }
		return k.holdsAmount(c.Table, c.Row()) && again == nil && !slices.ContainsFunc(later, isChild)
	}
	return slices.ContainsFunc(c.Columns(), func(column string) bool {
		overwrites := func(o *sighting) bool { return slices.Contains(o.Columns(), column) }
		kind := k.cellKind(c.Change, column)
		isData := k.isReferredTo(c.Table) || contract.Quantity(c.After[column]) != nil
		matters := kind == plainCell && isData || kind == countedCell && bookkeeping.Rise(c.Change, column) > 1
		return matters && !slices.ContainsFunc(again, overwrites)
	})
}
