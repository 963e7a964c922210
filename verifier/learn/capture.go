package learn

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier/source"
)

// Capture is what a demonstration did to a database, with all that learning needs to know of it.
type Capture struct {
	Dialect source.Dialect `json:"dialect"`
	// Actions holds what changed after each mark.
	Actions []source.Diff `json:"actions"`
	// Idle is what changed while the person did nothing, before the first action and after the last.
	Idle   []source.Change          `json:"idle,omitempty"`
	Tables map[string]*source.Table `json:"tables"`
	// Referred are the rows that changed rows refer to, by table.
	Referred map[string][]source.Row `json:"referred,omitempty"`
	// Skipped are the tables that were not read.
	Skipped []string `json:"skipped,omitempty"`

	// Period is when the demonstration was made. This and what follows are missing from older recordings.
	Period source.Period `json:"period,omitzero"`
	// History has rows from before the demonstration: of each table that changed, and of those it may refer to.
	History map[string]*Sample `json:"history,omitempty"`
	Links   []Link             `json:"links,omitempty"`
	// Referring lists, for each table that changed, the tables with a declared foreign key to it.
	Referring map[string][]string `json:"referring,omitempty"`
	// Sought are the texts that every row of the database was searched for.
	Sought []string `json:"sought,omitempty"`

	// habits is set once colleagues have been left out.
	habits *habits
}

// Validate checks a capture that was read from a file.
func (c *Capture) Validate() error {
	for name, table := range c.Tables {
		if table == nil {
			continue
		}
		for _, fk := range table.ForeignKeys {
			if len(fk.Columns) == 0 || len(fk.References) == 0 {
				return fmt.Errorf("the table %q has a foreign key with no columns", name)
			}
		}
	}
	return nil
}

func (c *Capture) schema() schema { return c.Tables }

// isBookkeeping reports whether one change of an action is the application's own affair, and no effect.
func (c *Capture) isBookkeeping(action, change int) bool {
	return c.habits != nil && c.habits.isBookkeeping(c.Actions[action].Changes[change])
}

// Scrub takes out each value that holds a secret, and each whose column is named like a credential.
// Whether such a value changed is kept.
func (c *Capture) Scrub(secrets ...string) {
	c.hide(func(table, column string, row source.Row) bool { return reveals(table, column, row, secrets) })
}

func (c *Capture) hide(isSecret func(table, column string, row source.Row) bool) {
	c.eachRow(func(table string, row, before source.Row) {
		for column, v := range row {
			if isSecret(table, column, row) {
				row[column] = hidden
				if before != nil && before[column] != v {
					row[column] = hiddenAndChanged
				}
			}
		}
	})
}

// eachRow visits every row of the capture. A row after a change comes with the one before it, and ahead of that.
func (c *Capture) eachRow(visit func(table string, row, before source.Row)) {
	for _, change := range c.changes() {
		visit(change.Table, change.After, change.Before)
		visit(change.Table, change.Before, nil)
	}
	for table, rows := range c.Referred {
		for _, row := range rows {
			visit(table, row, nil)
		}
	}
	for table := range c.History {
		for _, row := range c.knownRows(table) {
			visit(table, row, nil)
		}
	}
}

var (
	hidden           = source.Value{Kind: source.Other, Text: "hidden"}
	hiddenAndChanged = source.Value{Kind: source.Other, Text: "hidden and changed"}
)

// reveals reports whether a value is a credential or holds a secret, as text, in a document or as bytes.
func reveals(table, column string, row source.Row, secrets []string) bool {
	v := row[column]
	canHoldText := v.Kind == source.Text || v.Kind == source.Other || v.Kind == source.Bytes
	if !canHoldText || v.Text == "" || v == hidden || v == hiddenAndChanged {
		return false
	}
	return source.ConfidentialIn(table, column, row) ||
		slices.ContainsFunc(secrets, func(secret string) bool { return containsSecret(v.Text, secret) })
}

func containsSecret(text, secret string) bool {
	if secret == "" {
		return false
	}
	quoted, _ := json.Marshal(secret) // A string always encodes.
	forms := []string{
		secret,
		string(quoted[1 : len(quoted)-1]),
		hex.EncodeToString([]byte(secret)),
		base64.StdEncoding.EncodeToString([]byte(secret)),
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// history gives the sample of a table's rows from before the demonstration.
func (c *Capture) history(table string) []source.Row {
	if sample := c.History[table]; sample != nil {
		return sample.Rows
	}
	return nil
}

// knownRows lists every row of a table that the capture has from before the demonstration.
func (c *Capture) knownRows(table string) []source.Row {
	if sample := c.History[table]; sample != nil {
		return slices.Concat(sample.Rows, sample.Found)
	}
	return nil
}

// changes lists all that changed, in order, the idle changes first.
func (c *Capture) changes() []source.Change {
	all := slices.Clone(c.Idle)
	for _, diff := range c.Actions {
		all = append(all, diff.Changes...)
	}
	return all
}

// Holders lists the cells that hold a text whole, before the demonstration or after one of its changes.
func (c *Capture) Holders(text string) []Place {
	var places []Place
	search := func(table string, row source.Row) {
		for _, column := range row.Columns() {
			if v := row[column]; v.Kind != source.Bytes && v.Text != "" && strings.TrimSpace(v.Text) == text {
				places = append(places, Place{table, column, row})
			}
		}
	}
	for _, table := range slices.Sorted(maps.Keys(c.Tables)) {
		for _, row := range slices.Concat(c.knownRows(table), c.Referred[table]) {
			search(table, row)
		}
	}
	for _, change := range c.changes() {
		search(change.Table, change.Row())
	}
	return places
}

// Searched reports whether every row of the database was searched for a text, so that it has no other holders.
func (c *Capture) Searched(text string) bool { return slices.Contains(c.Sought, text) }

// Concerns reports whether an action changed a place's row, or a row that may refer to it within two links.
func (c *Capture) Concerns(p Place) bool {
	same := func(table string, row source.Row) bool {
		return table == p.Table && c.schema().table(table).SameRow(row, p.Row)
	}
	var leads func(table string, row source.Row, depth int) bool
	leads = func(table string, row source.Row, depth int) bool {
		if same(table, row) || depth == 0 {
			return same(table, row)
		}
		for _, link := range c.Links {
			if link.Table != table || link.Misses > link.Hits || row[link.Column].IsNull() {
				continue
			}
			for _, to := range c.knownRows(link.To) {
				if to[link.Key].Text == row[link.Column].Text && leads(link.To, to, depth-1) {
					return true
				}
			}
		}
		return false
	}
	return slices.ContainsFunc(c.Actions, func(diff source.Diff) bool {
		return slices.ContainsFunc(diff.Changes, func(change source.Change) bool {
			return leads(change.Table, change.Row(), farthestLink)
		})
	})
}

// hideTokens takes out the values that look like credentials whatever their columns are called. A key, a value that
// two cells share and one that holds some of the demonstration's texts are kept, since learning needs them.
func (c *Capture) hideTokens(texts []string) {
	type place struct{ table, row, column string }
	places := map[string]map[place]bool{}
	c.eachRow(func(table string, row, _ source.Row) {
		for column, v := range row {
			if looksSecret(v) && places[v.Text] == nil {
				places[v.Text] = map[place]bool{}
			}
			if looksSecret(v) {
				places[v.Text][place{table, row.Key(c.schema().table(table).Key), column}] = true
			}
		}
	})
	c.hide(func(table, column string, row source.Row) bool {
		v := row[column]
		t := c.schema().table(table)
		shown := func(text string) bool { return len(text) > longestCommonValue && strings.Contains(v.Text, text) }
		needed := slices.Contains(t.Key, column) || inForeignKey(t, column) || len(places[v.Text]) > 1 ||
			slices.ContainsFunc(texts, shown)
		return looksSecret(v) && (!needed || passwords.IsHash(v.Text))
	})
}
