package learn

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
)

// Scrub takes out each value that holds a secret, and each whose column is named like a credential.
// Whether such a value changed is kept.
func (e *Evidence) Scrub(secrets ...string) {
	hide := func(table string, row, before verifier.Row) {
		for column, v := range row {
			if reveals(table, column, v, secrets) {
				row[column] = hidden
				if before != nil && before[column] != v {
					row[column] = hiddenAndChanged
				}
			}
		}
	}
	changes := slices.Clone(e.Idle)
	for _, diff := range e.Actions {
		changes = append(changes, diff.Changes...)
	}
	for _, c := range changes {
		hide(c.Table, c.After, c.Before)
		hide(c.Table, c.Before, nil)
	}
	for table, rows := range e.Referred {
		for _, row := range rows {
			hide(table, row, nil)
		}
	}
}

// reveals reports whether a value is a credential or holds a secret, as text, in a document or as bytes.
func reveals(table, column string, v verifier.Value, secrets []string) bool {
	if v.Kind != verifier.Text && v.Kind != verifier.Other && v.Kind != verifier.Bytes || v == hidden ||
		v == hiddenAndChanged {
		return false
	}
	return verifier.Confidential(table, column) || slices.ContainsFunc(secrets, func(secret string) bool {
		quoted, _ := json.Marshal(secret)
		forms := []string{
			secret,
			string(quoted[1 : len(quoted)-1]),
			hex.EncodeToString([]byte(secret)),
			base64.StdEncoding.EncodeToString([]byte(secret)),
		}
		return secret != "" &&
			slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(v.Text, form) })
	})
}

var (
	hidden           = verifier.Value{Kind: verifier.Other, Text: "hidden"}
	hiddenAndChanged = verifier.Value{Kind: verifier.Other, Text: "hidden and changed"}
)
