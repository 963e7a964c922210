package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

// ways are what an application may do to a value, plainest first.
var ways = [][]verifier.Transform{
	nil,
	{verifier.Trim},
	{verifier.Upper},
	{verifier.Lower},
	{verifier.Trim, verifier.Upper},
	{verifier.Trim, verifier.Lower},
	{verifier.CRLF},
	{
		verifier.Cents,
	},
	{verifier.FromDMY},
	{verifier.FromMDY},
	{verifier.ToDMY},
	{verifier.ToMDY},
	{verifier.Base64},
	{verifier.Digits},
	{verifier.Code},
	{verifier.Negate},
	{verifier.Cents, verifier.Negate},
}

// holds says how a stored value is a parameter, if it is.
func holds(v verifier.Value, p Param) (verifier.Expr, bool) {
	if p.Value.Text == "" || v.Text == "" && p.Value.Kind != verifier.Bool {
		return verifier.Expr{}, false
	}
	if p.Value.Kind == verifier.Bool {
		if v.Holds(p.Value) && v.Kind != verifier.Text {
			return verifier.Expr{Param: p.Name}, true
		}
		as := []verifier.Transform{verifier.Flag}
		return verifier.Expr{
				Param: p.Name,
				As:    as,
			}, v.Text != "" &&
				slices.ContainsFunc(verifier.Stored(p.Value, as), v.Holds)
	}
	for _, as := range ways {
		coincidence := slices.Contains(as, verifier.Digits) && (len(v.Text) < 5 || v.Kind != verifier.Text) ||
			slices.Contains(as, verifier.Code) && !p.Choice ||
			slices.Contains(as, verifier.Negate) && (!p.telling() || v.Kind != verifier.Number)
		if !coincidence && v.Kind != verifier.Bool && slices.ContainsFunc(verifier.Stored(p.Value, as), v.Holds) {
			return verifier.Expr{Param: p.Name, As: as}, true
		}
	}
	return verifier.Expr{}, false
}

// telling reports whether finding a value somewhere is unlikely to be chance.
func (p Param) telling() bool { return p.Value.Kind != verifier.Bool && len(p.Value.Text) > 2 }

var wordBreak = regexp.MustCompile(`[^a-z]+`)

// called reports whether a column is named like a parameter.
func called(column string, p Param) bool {
	for _, a := range wordBreak.Split(strings.ToLower(column), -1) {
		for _, b := range wordBreak.Split(strings.ToLower(p.Name), -1) {
			if len(a) > 2 && lexicon.ColumnSynonym.Alike(a, b) {
				return true
			}
		}
	}
	return false
}
