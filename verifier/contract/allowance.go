package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/source"
)

// Mode is the kind of change that an Allowance lets by.
type Mode string

// The modes.
const (
	AppendOnly Mode = "append_only" // new rows; the default
	Removed    Mode = "removed"     // rows that are gone
	Transient  Mode = "transient"   // rows that come, change and go
	Columns    Mode = "columns"     // these columns, on the rows that the write touches or refers to
	Counter    Mode = "counter"     // these columns of any row, or this sequence, may only rise
	Stamp      Mode = "stamp"       // these columns of any row may become now or today, in any zone
	Renumbered Mode = "renumbered"  // the same rows again, under new keys
	OwnRows    Mode = "own_rows"    // any change to rows that belong to our account
	Skip       Mode = "skip"        // not read at all
)

var modes = []Mode{AppendOnly, Removed, Transient, Columns, Counter, Stamp, Renumbered, OwnRows, Skip}

// MostRows is the highest bound that an Allowance may have.
const MostRows = maxCount

// Allowance is one piece of bookkeeping.
type Allowance struct {
	Table   string   `yaml:"table" json:"table" jsonschema:"A table or a sequence. With skip, SCHEMA.* too."`
	Mode    Mode     `yaml:"mode" json:"mode,omitempty"`
	Columns []string `yaml:"columns" json:"columns,omitempty"`
	Where   Match    `yaml:"where" json:"where,omitempty" jsonschema:"Picks the rows, by constants or by the columns of effects' records."`

	Starting map[string]string `yaml:"starting" json:"starting,omitempty" jsonschema:"Picks the rows by how the text in a column starts."`

	AnyRow    bool   `yaml:"any_row" json:"any_row,omitempty" jsonschema:"Lets the columns change on every row."`
	Unrelated bool   `yaml:"unrelated" json:"unrelated,omitempty" jsonschema:"Picks the rows that have nothing to do with the write, as colleagues' have."`
	AtMost    int    `yaml:"at_most" json:"at_most,omitempty" jsonschema:"How many rows it lets by in one write. The default is any number."`
	By        int    `yaml:"by" json:"by,omitempty" jsonschema:"With counter, the most that a column may rise in one write."`
	Owner     string `yaml:"owner" json:"owner,omitempty" jsonschema:"With own_rows, the column that names a row's account."`
	Reason    string `yaml:"reason" json:"reason,omitempty"`
}

// EffectiveMode is the mode, or the default where none is given.
func (a Allowance) EffectiveMode() Mode { return cmp.Or(a.Mode, AppendOnly) }

// Picks reports whether a changed row meets Where and Starting, both before and after. Written has each
// effect's record, by the effect's name.
func (a Allowance) Picks(c source.Change, written map[string]source.Row) bool {
	return (c.Inserted() || a.picksRow(c.Before, written)) && (c.Deleted() || a.picksRow(c.After, written))
}

func (a Allowance) picksRow(row source.Row, written map[string]source.Row) bool {
	for column, x := range a.Where {
		if x.Const != nil && row[column].Holds(*x.Const) {
			continue
		}
		effect, its := SplitColumn(x.Effect)
		if want := written[effect][its]; want.IsNull() || !row[column].Holds(want) {
			return false
		}
	}
	for column, start := range a.Starting {
		if !strings.HasPrefix(row[column].Text, start) {
			return false
		}
	}
	return true
}

// NamesRows reports whether the entry says itself which rows it is for.
func (a Allowance) NamesRows() bool {
	return a.AnyRow || a.Unrelated || len(a.Where)+len(a.Starting) > 0
}

// isNarrow reports whether learning may give the entry with nobody asked.
func (a Allowance) isNarrow() bool {
	return a.Mode != Skip && !a.Unrelated && (!a.AnyRow || a.AtMost > 0)
}

// key names the entry in an agreement.
func (a Allowance) key() string {
	a.Mode = a.EffectiveMode()
	a.Reason = ""
	a.Columns = slices.Sorted(slices.Values(a.Columns))
	return strings.Join(strictyaml.Pairs(a), ", ")
}

// SameAs reports whether two allowances let the same changes by.
func (a Allowance) SameAs(o Allowance) bool { return a.key() == o.key() }

// SameRows reports whether two allowances differ only in how many rows they let by.
func (a Allowance) SameRows(o Allowance) bool {
	a.AtMost = o.AtMost
	return a.SameAs(o)
}

// Compare orders allowances by table.
func (a Allowance) Compare(o Allowance) int { return cmp.Compare(a.Table, o.Table) }

func (a Allowance) String() string {
	switch a.EffectiveMode() {
	case Columns:
		return fmt.Sprintf("%s in %s, on %s", words.List(a.Columns), a.Table, a.changedRows())
	case Counter:
		return a.counting()
	case Stamp:
		a.AnyRow = true
		return fmt.Sprintf("%s in %s set to now, on %s", words.List(a.Columns), a.Table, a.changedRows())
	case Removed:
		return a.rows("row") + " removed from " + a.Table + a.condition()
	case Transient:
		return a.rows("row") + " coming, changing or going in " + a.Table + a.condition()
	case Renumbered:
		return "the same rows in " + a.Table + " under new keys"
	case OwnRows:
		return "our own rows in " + a.Table
	case Skip:
		return "anything in " + a.Table
	}
	return a.rows("new row") + " in " + a.Table + a.condition()
}

// withoutValues is String with nothing of the values that pick the rows.
func (a Allowance) withoutValues() string {
	a.Unrelated = a.Unrelated && len(a.Where)+len(a.Starting) == 0
	if a.Unrelated || a.condition() == "" {
		return a.String()
	}
	return strings.TrimSuffix(a.String(), a.condition()) + " that the contract picks"
}

func (a Allowance) rows(noun string) string {
	if a.AtMost == 0 {
		return noun + "s"
	}
	return "up to " + words.Count(a.AtMost, noun)
}

func (a Allowance) changedRows() string {
	switch {
	case !a.NamesRows():
		return "the rows that the write touches or refers to"
	case a.AtMost > 0:
		return a.rows("row") + a.condition()
	case a.condition() == "":
		return "any row"
	}
	return "the rows" + a.condition()
}

func (a Allowance) counting() string {
	text := strings.TrimPrefix(words.List(a.Columns)+" in ", " in ") + a.Table + " counting up"
	if a.By > 0 {
		text += fmt.Sprint(" by at most ", a.By)
	}
	if a.condition() != "" || a.AtMost > 0 {
		a.AnyRow = true
		text += ", on " + a.changedRows()
	}
	return text
}

// condition says which rows are picked, as the end of a phrase.
func (a Allowance) condition() string {
	var parts []string
	if len(a.Where) > 0 {
		parts = append(parts, a.Where.String())
	}
	for column, start := range a.Starting {
		parts = append(parts, fmt.Sprintf("%s starting with %q", column, start))
	}
	slices.Sort(parts)
	if a.Unrelated {
		parts = append(parts, "no tie to the write")
	}
	if parts == nil {
		return ""
	}
	return " with " + words.List(parts)
}
