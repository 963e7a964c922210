package learn

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
func (c *Capture) isBookkeeping(_ Demonstration, action, change int) bool {
	return c.habits != nil && c.habits.isBookkeeping(c.Actions[action].Changes[change])
}

// isLog reports whether a table behaves as a log.
func (c *Capture) isLog(_ Demonstration, table string) bool {
	return c.habits != nil && c.habits.isLog(table)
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
