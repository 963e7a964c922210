package learn

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
)

// findCodes traces each choice that no column holds as text.
func (s *study) findCodes() {
	s.eachUntraced(func(p Param, c verifier.Change, e *verifier.Effect, match verifier.Match) {
		open := slices.Concat(
			e.Free,
			slices.Sorted(maps.Keys(keep(match, func(column string) bool { return match[column].Const != nil }))),
		)
		if column, ok := s.code(c.Table, c.After, open, p); ok && p.Choice {
			check(
				e,
				match,
				column,
				verifier.Expr{
					Param: p.Name,
					Codes: verifier.Match{p.Value.Text: verifier.Constant(c.After[column])},
					Empty: verifier.EmptyEither,
				},
			)
		}
	})
}

// code finds the column in which a choice is stored as something other than its text.
func (s *study) code(table string, row verifier.Row, open []string, p Param) (string, bool) {
	abbreviates := func(code string) bool {
		rest := strings.ToLower(p.Value.Text)
		for _, r := range strings.ToLower(code) {
			_, after, ok := strings.Cut(rest, string(r))
			rest = after
			if !ok {
				return false
			}
		}
		return true
	}
	open = slices.DeleteFunc(slices.Clone(open), func(c string) bool {
		v := row[c]
		return v.Text == "" || len(v.Text) > 24 || s.machinery(table, c) ||
			v.Kind != verifier.Text && v.Kind != verifier.Number ||
			moment.MatchString(v.Text)
	})
	for _, test := range []func(string) bool{func(c string) bool { return called(c, p) }, func(c string) bool { return abbreviates(row[c].Text) }} {
		if found := slices.DeleteFunc(slices.Clone(open), func(c string) bool { return !test(c) }); len(found) == 1 {
			return found[0], true
		}
	}
	return "", false
}
