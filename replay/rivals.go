package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// vouch asks the system of record whether OCR could take another record for the one that a leg picks.
func (r *run) vouch(ctx context.Context, l *leg) *Stop {
	if r.Backend.Kind() != backends.Pixels {
		return nil
	}
	var contract *verifier.Contract
	steps := r.Bundle.Flow.Steps[:l.end]
	if l.save != nil {
		steps = steps[l.save.Start:]
		if r.Profile != Demo {
			contract = r.Bundle.Contracts[l.save.Contract]
		}
	}
	values := r.Driver.values
	picking := slices.DeleteFunc(
		bundles.Picking(steps),
		func(name string) bool { return values.Text(bundles.Value{Param: name}) == "" },
	)
	// A loop comes here for each of its lines, most of which pick no record of their own.
	question := fmt.Sprint(l.end)
	for _, name := range picking {
		question += fmt.Sprintf(" %s=%q", name, values.Text(bundles.Value{Param: name}))
	}
	if question == r.Driver.pixels.vouched {
		return nil
	}
	identities, err := Identities(ctx, r.Database, contract, picking, values)
	r.Driver.pixels.identities = identities
	r.Driver.sight.stale = true
	if err != nil {
		return asStop(ctx, err)
	}
	r.Driver.pixels.vouched = question
	return nil
}

// Identities says how far a reading of each selecting parameter can be believed. The error is a *Stop
// when nothing on a screen could show which record is meant. The contract may be nil.
func Identities(
	ctx context.Context,
	db verifier.Reader,
	contract *verifier.Contract,
	selecting []string,
	values bundles.Values,
) ([]target.Identity, error) {
	vouched := map[string]target.Identity{}
	for _, l := range lookups(contract, selecting) {
		id, err := l.ask(ctx, db, values.Public())
		if err != nil {
			return nil, err
		}
		for _, name := range l.params {
			vouched[name] = id
		}
	}
	var identities []target.Identity
	for _, name := range selecting {
		id := vouched[name]
		id.Value = values.Text(bundles.Value{Param: name})
		if len(vouched) == 0 && vision.Doubtful(id.Value) {
			return nil, stopf(
				NoRecord,
				nil,
				"On pixels %q cannot be told from a look-alike, and no record check says whether there is one.",
				id.Value,
			)
		}
		identities = append(identities, id)
	}
	return identities, nil
}

// lookup is how a contract finds a record: by a parameter for each of some columns.
type lookup struct {
	table  string
	params map[string]string
}

func lookups(contract *verifier.Contract, selecting []string) (all []lookup) {
	if contract == nil {
		return nil
	}
	var visit func(table string, match verifier.Match)
	visit = func(table string, match verifier.Match) {
		l := lookup{table, map[string]string{}}
		for column, e := range match {
			if slices.Contains(selecting, e.Param) && e.Codes == nil {
				l.params[column] = e.Param
			}
			if e.Ref != "" {
				visit(e.Ref[:max(strings.LastIndex(e.Ref, "."), 0)], e.Where)
			}
		}
		if table != "" && len(l.params) > 0 &&
			!slices.ContainsFunc(
				all,
				func(o lookup) bool { return o.table == table && maps.Equal(o.params, l.params) },
			) {
			all = append(all, l)
		}
	}
	for _, e := range contract.Effects {
		existing := ""
		if e.Kind == verifier.FieldEquals || e.Kind == verifier.RecordRemoved {
			existing = e.Table
		}
		visit(existing, e.Match)
		for _, m := range append(e.Records, e.Fields) {
			visit("", m)
		}
	}
	return all
}

// shortestWitness keeps a code or a small number, which a screen may show by chance, from counting.
const shortestWitness = 4

func (l lookup) ask(ctx context.Context, db verifier.Reader, values map[string]string) (target.Identity, error) {
	var own, rivals []verifier.Row
	var wanted []string
	confusable := map[string]func(string) bool{}
	for _, column := range slices.Sorted(maps.Keys(l.params)) {
		wanted = append(wanted, fmt.Sprintf("%s %q", column, values[l.params[column]]))
		confusable[column] = vision.ConfusableWith(values[l.params[column]])
	}
	snapshot, err := db.Snapshot(ctx, verifier.Scope{Tables: []string{}})
	if err == nil {
		defer snapshot.Close()
		err = snapshot.Scan(ctx, l.table, func(row verifier.Row) error {
			group := &own
			for column, name := range l.params {
				if text := row[column].Text; text != values[name] && !confusable[column](text) {
					return nil
				} else if text != values[name] {
					group = &rivals
				}
			}
			*group = append(*group, maps.Clone(row))
			return nil
		})
	}
	switch {
	case err != nil:
		return target.Identity{}, stopf(
			Unreadable,
			nil,
			"The database could not say whether a record looks like this one: %v.",
			err,
		)
	case len(own) != 1:
		return target.Identity{}, stopf(
			NoRecord,
			nil,
			"The table %s has %s with %s.",
			l.table,
			words.Count(len(own), "record"),
			words.List(wanted),
		)
	}
	id := target.Identity{Rivalled: len(rivals) > 0}
	for _, v := range own[0] {
		shared := slices.ContainsFunc(rivals, func(rival verifier.Row) bool {
			return slices.ContainsFunc(
				slices.Collect(maps.Values(rival)),
				func(o verifier.Value) bool { return target.Reads(o.Text, v.Text) },
			)
		})
		if id.Rivalled && !shared && utf8.RuneCountInString(v.Text) >= shortestWitness {
			id.Witnesses = append(id.Witnesses, v.Text)
		}
	}
	if id.Rivalled && id.Witnesses == nil {
		return id, stopf(
			NoRecord,
			nil,
			"On pixels the record with %s reads like another, and nothing else tells them apart.",
			words.List(wanted),
		)
	}
	return id, nil
}
