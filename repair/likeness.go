package repair

import (
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// How alike two labels are in meaning.
const (
	same      = 1.0
	reworded  = 0.85 // every word has its counterpart
	extended  = 0.65 // words were only added, or only dropped
	unrelated = 0.3  // no word in common, as after a translation
	sibling   = 0.2  // some words are shared and others differ, as in "New visit" and "New invoice"
	different = 0.0  // it says that it is something else
)

// likeness compares a live label with the recorded one.
func likeness(recorded, live string) float64 {
	a := target.Fold(recorded)
	b := target.Fold(live)
	switch {
	case a == b:
		return same
	case live == "" || Harmful(live) && !Harmful(recorded):
		return different
	}
	was := target.Words(recorded)
	now := target.Words(live)
	lost := unmatched(was, now)
	gained := unmatched(now, was)
	shared := len(was) - len(lost)
	lost = slices.DeleteFunc(lost, lexicon.Filler.Has)
	gained = slices.DeleteFunc(gained, lexicon.Filler.Has)
	switch {
	case lexicon.Qualifier.HasAny(slices.Concat(lost, gained)):
		return different
	case shared == 0:
		return unrelated
	case len(lost) == 0 && len(gained) == 0:
		return reworded
	case len(lost) == 0 || len(gained) == 0:
		return extended
	}
	return sibling
}

// unmatched lists the words that have no counterpart among the others, by meaning or by spelling.
func unmatched(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool {
		return slices.ContainsFunc(others, func(o string) bool {
			return akin(w, o) || len(w) >= 6 && levenshtein.ComputeDistance(w, o) == 1
		})
	})
}
