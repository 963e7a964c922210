package contract

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/verifier/source"
)

func text(s string) source.Value { return source.Value{Kind: source.Text, Text: s} }

func TestACreditIsTheAmountNegated(t *testing.T) {
	got := Stored(text("42.50"), []Transform{Cents, Negate})
	if !slices.Equal(got, []source.Value{{Kind: source.Number, Text: "-4250"}}) {
		t.Error(got)
	}
}

func TestWhoWroteARow(t *testing.T) {
	author := Author{Table: "t", CreatedBy: "made", ChangedBy: "by", ChangedAt: "at"}
	row := func(by, at string) source.Row { return source.Row{"made": text("kim"), "by": text(by), "at": text(at)} }
	for name, c := range map[string]struct {
		change       source.Change
		named, wrote string
	}{
		"added":                 {source.Change{Table: "t", After: row("lee", "1")}, "kim", "kim"},
		"a new editor":          {source.Change{Table: "t", Before: row("kim", "1"), After: row("lee", "1")}, "lee", "lee"},
		"the same editor again": {source.Change{Table: "t", Before: row("lee", "1"), After: row("lee", "2")}, "lee", "lee"},
		"an unsigned change":    {source.Change{Table: "t", Before: row("lee", "1"), After: row("lee", "1")}, "lee", ""},
		"removed":               {source.Change{Table: "t", Before: row("lee", "1")}, "", ""},
		"another table":         {source.Change{Table: "u", After: row("lee", "1")}, "kim", ""},
	} {
		if author.Named(c.change).Text != c.named || author.Wrote(c.change).Text != c.wrote {
			t.Errorf("%s: it names %s, and %s wrote it", name, author.Named(c.change), author.Wrote(c.change))
		}
	}
}

func TestValuesThatMakeTheSameWriteHaveOneIdentity(t *testing.T) {
	identity := func(kind source.Kind, amount string, items ...string) string {
		p := Params{Values: source.Row{"amount": {Kind: kind, Text: amount}}, Lists: map[string][]source.Row{}}
		for _, item := range items {
			p.Lists["lines"] = append(p.Lists["lines"], source.Row{"item": text(item)})
		}
		return p.Identity()
	}
	if identity(source.Number, "12.50", "a", "b") != identity(source.Number, "12.5", "b", "a") {
		t.Error("a number's scale or a list's order counts")
	}
	if identity(source.Text, "12.50") == identity(source.Text, "12.5") {
		t.Error("text is read as a number")
	}
	if identity(source.Number, "1", "a") == identity(source.Number, "1", "a", "a") {
		t.Error("a repeated item does not count")
	}
}
