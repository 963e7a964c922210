package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// storedForms are what an application may do to a value, plainest first.
var storedForms = [][]contract.Transform{
	nil,
	{contract.Trim},
	{contract.Upper},
	{contract.Lower},
	{contract.Trim, contract.Upper},
	{contract.Trim, contract.Lower},
	{contract.CRLF},
	{contract.Cents},
	{contract.FromDMY},
	{contract.FromMDY},
	{contract.ToDMY},
	{contract.ToMDY},
	{contract.Base64},
	{contract.Digits},
	{contract.Code},
	{contract.Negate},
	{contract.Cents, contract.Negate},
}

// holds says how a stored value is a parameter, if it is.
func holds(v source.Value, p Param) (contract.Expr, bool) {
	switch {
	case p.Value.Text == "":
		return contract.Expr{}, false
	case p.Value.Kind == source.Bool:
		return holdsCheckbox(v, p)
	case v.Text == "" || v.Kind == source.Bool:
		return contract.Expr{}, false
	}
	for _, as := range storedForms {
		if !likelyChance(v, p, as) && slices.ContainsFunc(contract.Stored(p.Value, as), v.Holds) {
			return contract.Expr{Param: p.Name, As: as}, true
		}
	}
	return contract.Expr{}, false
}

func holdsCheckbox(v source.Value, p Param) (contract.Expr, bool) {
	if v.Holds(p.Value) && v.Kind != source.Text {
		return contract.Expr{Param: p.Name}, true
	}
	x := contract.Expr{Param: p.Name, As: []contract.Transform{contract.Flag}}
	return x, v.Text != "" && slices.ContainsFunc(contract.Stored(p.Value, x.As), v.Holds)
}

// fewestDigits is the shortest that a value's digits alone are taken for it. Fewer are any small number.
const fewestDigits = 5

// likelyChance reports whether a match after some transforms would more likely be a coincidence.
func likelyChance(v source.Value, p Param, as []contract.Transform) bool {
	switch {
	case slices.Contains(as, contract.Digits):
		return len(v.Text) < fewestDigits || v.Kind != source.Text
	case slices.Contains(as, contract.Code):
		return !p.Choice
	case slices.Contains(as, contract.Negate):
		return !p.distinctive() || v.Kind != source.Number
	}
	return false
}

// holdsUnchanged is holds for a parameter that left no mark: one that is empty, unticked or as it was.
func holdsUnchanged(v source.Value, p Param) (contract.Expr, bool) {
	switch {
	case p.Value.Kind == source.Bool && v.Text == "":
		return contract.Expr{Param: p.Name, As: []contract.Transform{contract.Flag}}, p.Value.Text == "false"
	case p.Value.Text == "" && v.IsNull():
		return contract.Expr{Param: p.Name, Empty: contract.EmptyAsNull}, true
	case p.Value.Text == "":
		return contract.Expr{Param: p.Name, Empty: contract.EmptyAsText}, v.Text == ""
	}
	x, ok := holds(v, p)
	if p.Value.Kind != source.Bool {
		x.Empty = contract.EmptyEither
	}
	return x, ok
}

var wordBreak = regexp.MustCompile(`[^a-z]+`)

// namedLike reports whether a column is named like a parameter.
func namedLike(column string, p Param) bool {
	for _, a := range wordBreak.Split(strings.ToLower(column), -1) {
		for _, b := range wordBreak.Split(strings.ToLower(p.Name), -1) {
			if len(a) > 2 && lexicon.ColumnSynonym.Alike(a, b) {
				return true
			}
		}
	}
	return false
}

// abbreviates reports whether a code's letters are all in a text, in order.
func abbreviates(code, text string) bool {
	rest := strings.ToLower(text)
	for _, r := range strings.ToLower(code) {
		_, after, found := strings.Cut(rest, string(r))
		if !found {
			return false
		}
		rest = after
	}
	return true
}

// datePrefix begins a date or a moment.
var datePrefix = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
