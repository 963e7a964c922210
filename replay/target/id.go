package target

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
)

var (
	// generated marks an id that may hold a record's key or a line's number, or that is made afresh on each start.
	generated = regexp.MustCompile(`[\d:#]`)
	idWord    = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\pL+`)
	// unspeakable is a run of small letters that few words have, and most random ones of nine letters do.
	unspeakable = regexp.MustCompile(`[b-df-hj-np-tv-z]{4}`)
)

// maxIDWords bounds the search in one id. A longer one is a path or a hash.
const maxIDWords = 16

// lasts reports whether an id would be the same for any record: it has no digit, and spells no record's text.
func lasts(s *Screen, id string, k Known) bool {
	if id == "" || generated.MatchString(id) {
		return false
	}
	words := idWord.FindAllString(id, maxIDWords+1)
	keys := recordKeys(s, k)
	for start := range words {
		for end := start + 1; end <= len(words); end++ {
			if keys[Fold(strings.Join(words[start:end], " "))] {
				return false
			}
		}
	}
	return len(words) <= maxIDWords
}

// recordKeys gives the texts of records, folded as an id would spell them.
func recordKeys(s *Screen, k Known) map[string]bool {
	if s.index != nil && s.index.keys != nil {
		return s.index.keys
	}
	keys := map[string]bool{}
	for _, text := range slices.Concat(s.RecordText(), k.Private, k.publicValues()) {
		if len(text) >= shortestPrivate && !generated.MatchString(text) && !slices.Contains(k.Fixed, text) {
			keys[Fold(text)] = true
		}
	}
	if s.index != nil {
		s.index.keys = keys
	}
	return keys
}

// mayBeRandom reports whether an id is unlike a word, and unlike a target that is enough without it. Pages make up
// ids at each load, and some of those have no digit.
func mayBeRandom(s *Screen, id string, t *bundles.Target, values bundles.Values) bool {
	if !unspeakable.MatchString(id) {
		return false
	}
	words := Words(t.Name + " " + t.Label)
	echoed := func(word string) bool { return len(word) > 1 && strings.Contains(strings.ToLower(id), word) }
	return len(words) > 0 && !slices.ContainsFunc(words, echoed) && len(Matches(s, t, values)) == 1
}
