package repair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/contract"
)

// Preserves returns nil when a fix weakens nothing: each contract checks all that it did,
// and every step is still there, in order, with its action, value, band and standing as a save.
func Preserves(before, after *bundles.Bundle) error {
	for name, content := range before.Files {
		if name == bundles.FlowFile || slices.Equal(content, after.Files[name]) {
			continue
		}
		if !keepsContract(before.Contracts[name], after.Contracts[name]) {
			return fmt.Errorf("it weakens %s", name)
		}
	}
	uncovers := before.Covered() == nil && after.Covered() != nil
	if uncovers || len(before.Flow.Saves()) != len(after.Flow.Saves()) {
		return errors.New("it changes the flow's saves")
	}
	var rest []bundles.Step
	for place, old := range allSteps(&before.Flow) {
		if place.Index == 0 {
			rest = after.Flow.List(place)
		}
		i := slices.IndexFunc(rest, func(s bundles.Step) bool { return keepsStep(old, &s) })
		if i < 0 {
			return fmt.Errorf("it drops or weakens %s", place)
		}
		rest = rest[i+1:]
	}
	return nil
}

func keepsStep(old, now *bundles.Step) bool {
	for _, t := range old.Identity {
		if !inBand(now.Identity, &t) {
			return false
		}
	}
	sameAction := old.Action() == now.Action() && old.If.Equal(now.If)
	stillSends := old.Saves == now.Saves && old.Commits == now.Commits
	sameValue := old.Value() == nil || now.Value() != nil && *old.Value() == *now.Value()
	stillChecked := old.Transient || !now.Transient
	return sameAction && stillSends && sameValue && stillChecked &&
		slices.Equal(old.Target().Params(), now.Target().Params())
}

// keepsContract reports whether a contract checks all that it did before.
func keepsContract(before, after *contract.Contract) bool {
	if before == nil || after == nil || len(after.Effects) < len(before.Effects) {
		return false
	}
	// With its gains taken away, it must be the same contract.
	rest := *after
	rest.Effects = slices.Clone(after.Effects[:len(before.Effects)])
	for i, old := range before.Effects {
		e := &rest.Effects[i]
		frees := slices.ContainsFunc(e.Free, func(column string) bool { return !slices.Contains(old.Free, column) })
		if frees || !keepsColumns(old.Match, e.Match) || !keepsColumns(old.Fields, e.Fields) {
			return false
		}
		e.Match = old.Match
		e.Fields = old.Fields
		e.Free = old.Free
	}
	return rest.Digest() == before.Digest()
}

// keepsColumns allows one change: a column that had to be empty or constant may come to hold a parameter.
func keepsColumns(before, after contract.Match) bool {
	for column, was := range before {
		now, ok := after[column]
		if !ok {
			return false
		}
		becomesParam := was.Const != nil && now.Const == nil
		if !becomesParam && strictyaml.Inline(was) != strictyaml.Inline(now) {
			return false
		}
	}
	return true
}
