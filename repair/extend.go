package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
)

// Extend returns a contract's file with checks added for new parameters, taken from a contract that was
// learned with them. The file is written afresh, with its comments gathered at the top.
func Extend(file []byte, old, learned *contract.Contract, params []string) ([]byte, error) {
	extended := *old
	extended.Effects = slices.Clone(old.Effects)
	for _, e := range learned.Effects {
		if !usesAny(e, params) {
			continue
		}
		i := slices.IndexFunc(extended.Effects, func(o contract.Effect) bool {
			return o.Kind == e.Kind && o.Table == e.Table && o.Name == e.Name
		})
		if i < 0 {
			extended.Effects = append(extended.Effects, e)
		} else {
			addColumns(&extended.Effects[i], e, params)
		}
	}
	for _, name := range params {
		if !slices.Contains(extended.Params(), name) {
			return nil, fmt.Errorf("the save did not store %s where it could be traced", name)
		}
	}
	return append(comments(file), extended.Marshal()...), nil
}

func usesAny(e contract.Effect, params []string) bool {
	alone := contract.Contract{Effects: []contract.Effect{e}}
	return slices.ContainsFunc(alone.Params(), func(name string) bool { return slices.Contains(params, name) })
}

// addColumns gives an effect the columns of a learned one that hold any of the parameters.
func addColumns(into *contract.Effect, learned contract.Effect, params []string) {
	merged := func(have, more contract.Match) contract.Match {
		for column, value := range more {
			if !usesAny(contract.Effect{Match: contract.Match{column: value}}, params) {
				continue
			}
			have = maps.Collect(maps.All(have)) // The old contract shares it, and it may be nil.
			have[column] = value
			into.Free = slices.DeleteFunc(slices.Clone(into.Free), func(free string) bool { return free == column })
		}
		return have
	}
	if learned.Field != "" {
		learned.Fields = contract.Match{learned.Field: learned.Value}
	}
	into.Match = merged(into.Match, learned.Match)
	into.Fields = merged(into.Fields, learned.Fields)
}

// comments gathers a YAML file's comments, one to a line.
func comments(file []byte) []byte {
	var all []byte
	for line := range strings.Lines(string(file)) {
		if at := strings.Index(" "+line, " # "); at >= 0 {
			all = append(all, strings.TrimSpace(line[at:])+"\n"...)
		}
	}
	return all
}
