package contract

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// Params are a write's values. A number is Kind Number, a date Kind Date in ISO form, a checkbox Kind
// Bool, and text and choices Kind Text. Secrets are never among them.
type Params struct {
	Values source.Row              `json:"values,omitempty"`
	Lists  map[string][]source.Row `json:"lists,omitempty"`
	// Kept names the values that were left blank. A record that is there already must keep what it has for them.
	Kept []string `json:"kept,omitempty"`
	// Cleared names those that are empty because their fields were to be emptied.
	Cleared []string `json:"cleared,omitempty"`
}

// Identity is the values' part in a ledger key. It is the same for values that make the same write: a
// list is a set, and 12.50 is 12.5.
func (p Params) Identity() string {
	lists := map[string]string{}
	for name, rows := range p.Lists {
		var items []string
		for _, row := range rows {
			items = append(items, rowIdentity(row))
		}
		slices.Sort(items)
		lists[name] = strings.Join(items, ",")
	}
	return rowIdentity(p.Values) + string(digest.JSON(lists)) + strings.Join(p.Cleared, ",")
}

func rowIdentity(row source.Row) string {
	plain := source.Row{}
	for name, v := range row {
		plain[name] = v
		if v.Kind != source.Number {
			continue
		}
		if d := source.Decimal(v.Text); d != nil {
			plain[name] = source.NumberOf(d)
		}
	}
	return string(digest.JSON(plain))
}
