package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// shortestWitness keeps a code or a small number, which a screen may show by chance, from counting.
const shortestWitness = 4

// lookAlikeCheck asks the system of record whether OCR could take another record for the one that a run picks.
type lookAlikeCheck struct {
	job    *Job
	driver *driver.Driver
	// answered is the last question that was. A loop asks for each of its lines, most of which pick no record.
	answered string
}

// ask tells the driver how far it can believe a reading of each value by which a segment picks a record.
func (c *lookAlikeCheck) ask(ctx context.Context, seg segment) *driver.Stop {
	if c.driver.ReadsExactly() {
		return nil
	}
	steps := seg.flow.Steps[:seg.end]
	if seg.save != nil {
		steps = steps[seg.save.Start:]
	}
	values := c.driver.Values()
	var picking []string
	question := fmt.Sprint(seg.end)
	for _, name := range bundles.Picking(steps) {
		if text := values.Text(bundles.Value{Param: name}); text != "" {
			picking = append(picking, name)
			question += fmt.Sprintf(" %s=%q", name, text)
		}
	}
	if question == c.answered {
		return nil
	}
	identities, err := Identities(ctx, c.job.Database, c.job.contract(seg.save), picking, values)
	c.driver.SetIdentities(identities)
	if err != nil {
		return driver.AsStop(ctx, err)
	}
	c.answered = question
	return nil
}

// Identities says how far a reading of each selecting parameter can be believed. The error is a stop
// when nothing on a screen could show which record is meant. The contract may be nil.
func Identities(
	ctx context.Context,
	db verifier.Reader,
	c *contract.Contract,
	selecting []string,
	values bundles.Values,
) ([]target.Identity, error) {
	known := map[string]target.Identity{}
	for _, l := range lookups(c, selecting) {
		id, err := l.identify(ctx, db, values.Public())
		if err != nil {
			return nil, err
		}
		for _, name := range l.params {
			known[name] = id
		}
	}
	var identities []target.Identity
	for _, name := range selecting {
		id := known[name]
		id.Value = values.Text(bundles.Value{Param: name})
		if len(known) == 0 && vision.Doubtful(id.Value) {
			const message = "On pixels %q cannot be told from a look-alike, and no record check says whether there is one."
			return nil, driver.Stopf(driver.NoRecord, nil, message, id.Value)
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

// lookups lists the ways in which a contract finds existing records by the selecting parameters.
func lookups(c *contract.Contract, selecting []string) (all []lookup) {
	if c == nil {
		return nil
	}
	var visit func(table string, match contract.Match)
	visit = func(table string, match contract.Match) {
		l := lookup{table, map[string]string{}}
		for column, e := range match {
			if slices.Contains(selecting, e.Param) && e.Codes == nil {
				l.params[column] = e.Param
			}
			if e.Ref != "" {
				visit(e.Ref[:max(strings.LastIndex(e.Ref, "."), 0)], e.Where)
			}
		}
		if table != "" && len(l.params) > 0 && !slices.ContainsFunc(all, l.equal) {
			all = append(all, l)
		}
	}
	for _, e := range c.Effects {
		existing := ""
		if e.Kind == contract.FieldEquals || e.Kind == contract.RecordRemoved {
			existing = e.Table
		}
		visit(existing, e.Match)
		for _, m := range e.Records {
			visit("", m)
		}
		visit("", e.Fields)
	}
	return all
}

func (l lookup) equal(o lookup) bool { return o.table == l.table && maps.Equal(o.params, l.params) }

// identify finds the one record with some values, and what tells it from those that read like it.
func (l lookup) identify(ctx context.Context, db verifier.Reader, values map[string]string) (target.Identity, error) {
	own, lookAlikes, err := l.scan(ctx, db, values)
	if err != nil {
		const message = "The database could not say whether a record looks like this one: %v."
		return target.Identity{}, driver.Stopf(driver.Unreadable, nil, message, err)
	}
	if len(own) != 1 {
		const message = "The table %s has %s with %s."
		count := words.Count(len(own), "record")
		return target.Identity{}, driver.Stopf(driver.NoRecord, nil, message, l.table, count, l.describe(values))
	}
	if len(lookAlikes) == 0 {
		return target.Identity{}, nil
	}
	id := target.Identity{Rivalled: true, Witnesses: witnesses(own[0], lookAlikes)}
	if id.Witnesses == nil {
		const message = "On pixels the record with %s reads like another, and nothing else tells them apart."
		return id, driver.Stopf(driver.NoRecord, nil, message, l.describe(values))
	}
	return id, nil
}

// scan returns the table's rows that have the values, and those that could be read as having them.
func (l lookup) scan(
	ctx context.Context,
	db verifier.Reader,
	values map[string]string,
) (own, lookAlikes []verifier.Row, err error) {
	confusable := map[string]func(string) bool{}
	for column, name := range l.params {
		confusable[column] = vision.ConfusableWith(values[name])
	}
	snapshot, err := db.Snapshot(ctx, source.Scope{Tables: []string{}})
	if err != nil {
		return nil, nil, err
	}
	defer snapshot.Close()
	err = snapshot.Scan(ctx, l.table, func(row verifier.Row) error {
		group := &own
		for column, name := range l.params {
			text := row[column].Text
			if text == values[name] {
				continue
			}
			if !confusable[column](text) {
				return nil
			}
			group = &lookAlikes
		}
		*group = append(*group, maps.Clone(row))
		return nil
	})
	return own, lookAlikes, err
}

func (l lookup) describe(values map[string]string) string {
	var wanted []string
	for _, column := range slices.Sorted(maps.Keys(l.params)) {
		wanted = append(wanted, fmt.Sprintf("%s %q", column, values[l.params[column]]))
	}
	return words.List(wanted)
}

// witnesses are a record's texts that no look-alike has anything like.
func witnesses(own verifier.Row, lookAlikes []verifier.Row) (texts []string) {
	for _, v := range own {
		hasIt := func(other verifier.Row) bool {
			for _, o := range other {
				if target.Reads(o.Text, v.Text) {
					return true
				}
			}
			return false
		}
		if utf8.RuneCountInString(v.Text) >= shortestWitness && !slices.ContainsFunc(lookAlikes, hasIt) {
			texts = append(texts, v.Text)
		}
	}
	return texts
}
