package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier"
)

// Extend returns a contract's file with checks added for new parameters, taken from a contract that was
// learned with them. The file is written afresh, with its comments gathered at the top.
func Extend(file []byte, old, learned *verifier.Contract, params []string) ([]byte, error) {
	uses := func(e verifier.Effect) bool {
		return slices.ContainsFunc(
			(&verifier.Contract{Effects: []verifier.Effect{e}}).Params(),
			func(p string) bool { return slices.Contains(params, p) },
		)
	}
	extended := *old
	extended.Effects = slices.Clone(old.Effects)
	for _, e := range learned.Effects {
		i := slices.IndexFunc(
			extended.Effects,
			func(o verifier.Effect) bool { return o.Kind == e.Kind && o.Table == e.Table && o.Name == e.Name },
		)
		if !uses(e) {
			continue
		}
		if i < 0 {
			extended.Effects = append(extended.Effects, e)
			continue
		}
		into := &extended.Effects[i]
		fresh := func(from, to verifier.Match) verifier.Match {
			for column, x := range from {
				if uses(verifier.Effect{Match: verifier.Match{column: x}}) {
					to = maps.Collect(maps.All(to))
					to[column] = x
					into.Free = slices.DeleteFunc(slices.Clone(into.Free), func(c string) bool { return c == column })
				}
			}
			return to
		}
		if e.Field != "" {
			e.Fields = verifier.Match{e.Field: e.Value}
		}
		into.Match, into.Fields = fresh(e.Match, into.Match), fresh(e.Fields, into.Fields)
	}
	for _, name := range params {
		if !slices.Contains(extended.Params(), name) {
			return nil, fmt.Errorf("the save did not store %s where it could be traced", name)
		}
	}
	var comments strings.Builder
	for line := range strings.Lines(string(file)) {
		if at := strings.Index(" "+line, " # "); at >= 0 {
			comments.WriteString(strings.TrimSpace(line[at:]) + "\n")
		}
	}
	return append([]byte(comments.String()), extended.Marshal()...), nil
}

// strengthens reports whether a contract checks all that another did. A column that had to be empty
// or constant may come to hold a parameter.
func strengthens(after, before *verifier.Contract) bool {
	if before == nil || after == nil || len(after.Effects) < len(before.Effects) {
		return false
	}
	rest := *after
	rest.Effects = slices.Clone(after.Effects[:len(before.Effects)])
	keeps := func(old, now verifier.Match) bool {
		for column, x := range old {
			if y, ok := now[column]; !ok ||
				strictyaml.Inline(x) != strictyaml.Inline(y) && (x.Const == nil || y.Const != nil) {
				return false
			}
		}
		return true
	}
	for i, old := range before.Effects {
		e := &rest.Effects[i]
		if !keeps(old.Match, e.Match) || !keeps(old.Fields, e.Fields) ||
			slices.ContainsFunc(e.Free, func(c string) bool { return !slices.Contains(old.Free, c) }) {
			return false
		}
		e.Match = old.Match
		e.Fields = old.Fields
		e.Free = old.Free
	}
	return rest.Digest() == before.Digest()
}
