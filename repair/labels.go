package repair

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// The lexicon knows few words of most languages. There a relabelled control is still found by its id,
// its spelling or its place, and a button whose words are unknown is never taken for a plain dismissal.

func phrase(label string) string { return strings.Join(target.Words(label), " ") }

// means reports whether a label as a whole has a meaning.
func means(label string, meaning lexicon.Meaning) bool { return meaning.Has(phrase(label)) }

// hasWord reports whether any word of a label has a meaning.
func hasWord(label string, meaning lexicon.Meaning) bool { return meaning.HasAny(target.Words(label)) }

// harmful reports whether a label reads as deleting, sending, paying or the like.
func harmful(label string) bool {
	said := phrase(label)
	begins := func(start string) bool { return strings.HasPrefix(said, start) }
	return hasWord(label, lexicon.Harmful) && !slices.ContainsFunc(lexicon.SignIn.Entries(), begins)
}

func becomesHarmful(old, label string) bool { return harmful(label) && !harmful(old) }

func becomesSave(old, label string) bool {
	return target.ReadsAsSave(label) && !target.ReadsAsSave(old)
}

func dismisses(label string) bool { return dismissalRank(label) >= 0 }

// longestDismissal is the most words that a label such as "Remind me again later" has. A longer one says more.
const longestDismissal = 4

// dismissalRank orders the plain dismissals, lowest first. It is -1 for any other label.
func dismissalRank(label string) int {
	if i := lexicon.PutOff.Rank(phrase(label)); i >= 0 {
		return i
	}
	if i := lexicon.BackOut.Rank(phrase(label)); i >= 0 {
		return len(lexicon.PutOff.Entries()) + i
	}
	putsOff := len(target.Words(label)) <= longestDismissal && hasWord(label, lexicon.Later)
	if putsOff && !harmful(label) && !target.ReadsAsSave(label) {
		return 0
	}
	return -1
}

// confirms reports whether a label says to go on with a save, and no more than that.
func confirms(label string) bool {
	declines := means(label, lexicon.Disagree) || dismisses(label) || hasWord(label, lexicon.Decline)
	qualified := lexicon.Qualifier.HasAny(slices.DeleteFunc(target.Words(label), lexicon.Manner.Has))
	if declines || qualified || harmful(label) {
		return false
	}
	first, _, _ := strings.Cut(phrase(label), " ")
	return lexicon.Agree.Has(first) || means(label, lexicon.Acknowledge) || target.ReadsAsSave(label)
}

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
	case live == "" || becomesHarmful(recorded, live):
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
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return sameWord(word, other) })
	})
}

// shortestRespelt is the length from which a word with one letter changed is the same word. "Date" and "rate" are not.
const shortestRespelt = 6

func sameWord(a, b string) bool {
	if lexicon.Synonym.Alike(singular(a), singular(b)) {
		return true
	}
	return len(a) >= shortestRespelt && levenshtein.ComputeDistance(a, b) == 1
}

// singular drops a plural's ending, but not from a word so short that the ending is a part of it, as in "ties" or "yes".
func singular(word string) string {
	if base, ok := strings.CutSuffix(word, "ies"); ok && len(base) > 2 {
		return base + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}
