package verifier

import (
	"maps"
)

// watch is what a frame needs to know of a confirmed write, as hashes.
type watch struct {
	Targets  map[string][]Row `json:"targets"`
	Referred map[string][]Row `json:"referred"`
	Written  map[string]Row   `json:"written"`
	Ours     []Value          `json:"ours"`
}

func mapValues[V any](m map[string]V, f func(V) V) map[string]V {
	mapped := map[string]V{}
	for key, v := range m {
		mapped[key] = f(v)
	}
	return mapped
}

func (j *judgement) watch(h hasher) watch {
	hide := func(rows []Row) []Row {
		hidden := make([]Row, len(rows))
		for i, row := range rows {
			hidden[i] = h.hideRow(row)
		}
		return hidden
	}
	w := watch{
		Targets:  mapValues(j.targets, hide),
		Referred: mapValues(j.referred, hide),
		Written:  mapValues(j.written, h.hideRow),
	}
	for _, account := range j.ours { // A column may hold it as a number or as text.
		w.Ours = append(w.Ours, h.hide(Value{Text, account.Text}), h.hide(Value{Number, account.Text}))
	}
	return w
}

// judgeLate applies a write's frame to what happened after its verdict. None of that is an effect.
func judgeLate(c *Contract, w watch, catalog *Catalog, diff *Diff, known glossary) *judgement {
	j := &judgement{
		diff:    diff,
		targets: mapValues(w.Targets, known.rows),
		resolver: &resolver{
			contract: c,
			catalog:  catalog,
			written:  mapValues(w.Written, known.row),
			referred: mapValues(w.Referred, known.rows),
		},
		roles:   make([]Role, len(diff.Changes)),
		effects: make([]*Effect, len(diff.Changes)),
	}
	for _, account := range w.Ours {
		j.ours = append(j.ours, known.value(account))
	}
	for _, e := range c.Effects {
		columns := e.Checked(e.Match).Columns()
		first := j.written[e.RefName()]
		if e.Kind != RecordWritten || first == nil || len(e.Match.Params()) == 0 {
			continue
		}
		for i, change := range diff.Changes {
			if change.Table == e.Table && change.Inserted() &&
				maps.Equal(change.After.Only(columns), first.Only(columns)) &&
				!j.byAnother(change) {
				j.roles[i] = RoleUnexplained
				j.find(
					Duplicate,
					e.Table,
					change.After,
					nil,
					"It was saved twice: %s has a second copy (%s).",
					e.Table,
					j.rowName(e.Table, change.After),
				)
			}
		}
	}
	j.frame(false)
	for i := range j.reasons {
		j.reasons[i].Text = "After the verdict: " + j.reasons[i].Text
	}
	return j
}
