package contract

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/words"
)

// Amendment is the least edit to a contract that would explain every finding of a check. Only a person
// accepts one. Messages and JSON call it an excuse.
type Amendment struct {
	Allow []Allowance   `json:"allow"`
	Free  []FreeColumns `json:"free,omitempty"`
	Codes []Coding      `json:"codes,omitempty"`
	// Written is set when the effects were all there, so that accepting it confirms the write.
	Written bool `json:"written"`
	// Wider are amendments that would also let by more changes of the same kind, the narrowest first.
	Wider []Amendment `json:"wider,omitempty"`
}

// Forms lists the amendment and then its wider forms. People count them from 1.
func (m *Amendment) Forms() []Amendment { return append([]Amendment{*m}, m.Wider...) }

// edits gives the amendment as edits to the contract that it was made for.
func (m *Amendment) edits(c *Contract) []Edit {
	var edits []Edit
	for i := range m.Allow {
		edits = append(edits, Edit{Allow: &m.Allow[i]})
	}
	for _, free := range m.Free {
		name := free.Table
		if free.Effect < len(c.Effects) {
			name = c.Effects[free.Effect].RefName()
		}
		for _, column := range free.Columns {
			edits = append(edits, Edit{Free: name + "." + column})
		}
	}
	for i := range m.Codes {
		edits = append(edits, Edit{Code: &m.Codes[i]})
	}
	return edits
}

func (m *Amendment) String() string {
	var parts []string
	for _, a := range m.Allow {
		parts = append(parts, a.String())
	}
	for _, f := range m.Free {
		parts = append(parts, fmt.Sprintf("any value for %s in the saved row of %s", words.List(f.Columns), f.Table))
	}
	var edits []string
	if len(parts) > 0 {
		edits = append(edits, "allow "+strings.Join(parts, ", and also "))
	}
	for _, c := range m.Codes {
		edits = append(edits, "note that "+c.String())
	}
	return strings.Join(edits, "; ")
}

// Condition is what a person vouches for by accepting the amendment, as the start of a sentence.
func (m *Amendment) Condition() string {
	const chosen = "the saved record shows what was chosen"
	const bookkeeping = "only the application's bookkeeping"
	switch {
	case len(m.Codes) == 0:
		return "If that is " + bookkeeping
	case m.OnlyCodes():
		return "If " + chosen
	}
	return "If " + chosen + ", and the rest is " + bookkeeping
}

// FreeColumns stops checking some constants of a new record, which turn out to be computed.
type FreeColumns struct {
	Effect  int      `json:"effect"` // its place in the contract, from 0
	Table   string   `json:"table"`
	Columns []string `json:"columns"`
}

// OnlyCodes reports whether the amendment adds codes and nothing else.
func (m *Amendment) OnlyCodes() bool { return len(m.Codes) > 0 && len(m.Allow)+len(m.Free) == 0 }
