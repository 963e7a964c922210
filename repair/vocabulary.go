package repair

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// The lexicon knows few words of most languages. There a relabelled control is still found by its id,
// its spelling or its place, and a button whose words are unknown is never taken for a plain dismissal.

func phrase(label string) string { return strings.Join(target.Words(label), " ") }

func has(label string, meaning lexicon.Meaning) bool {
	return meaning.HasAny(target.Words(label))
}

// Harmful reports whether a label reads as deleting, sending, paying or the like.
func Harmful(label string) bool {
	signsIn := slices.ContainsFunc(
		lexicon.SignIn.Entries(),
		func(start string) bool { return strings.HasPrefix(phrase(label), start) },
	)
	return has(label, lexicon.Harmful) && !signsIn
}

// dismissalRank orders the plain dismissals, lowest first. It is -1 for any other label.
func dismissalRank(label string) int {
	if i := lexicon.PutOff.Rank(phrase(label)); i >= 0 {
		return i
	}
	if i := lexicon.BackOut.Rank(phrase(label)); i >= 0 {
		return len(lexicon.PutOff.Entries()) + i
	}
	if words := target.Words(
		label,
	); len(words) <= 4 && lexicon.Later.HasAny(words) && !Harmful(label) &&
		!target.ReadsAsSave(label) {
		return 0
	}
	return -1
}

// stem drops a plural's ending.
func stem(word string) string {
	if base, ok := strings.CutSuffix(word, "ies"); ok && len(base) > 2 {
		return base + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

func akin(a, b string) bool {
	return lexicon.Synonym.Alike(stem(a), stem(b))
}
