package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/source"
)

// Names only rank explanations. What a column holds decides which are possible.

var nameWord = regexp.MustCompile(`\p{Lu}+\p{Ll}*|\p{Ll}+|\p{Lo}+|\d+`)

// nameWords parts a name in any style into words, in lower case and in the singular.
func nameWords(name string) []string {
	all := nameWord.FindAllString(name, -1)
	for i, word := range all {
		all[i] = singular(strings.ToLower(word))
	}
	return all
}

// singular need not be a word. It only has to be the same for a word and its plural.
func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	if len(word) <= len("bus") {
		return word
	}
	return strings.TrimRight(word, "es")
}

// subjectOf gives what a column's name is about, and whether the name says that it holds a key.
func subjectOf(column string) (subject string, isKey bool) {
	all := nameWords(column)
	saysKey := func(word string) bool {
		return slices.ContainsFunc(lexicon.KeyWord.Entries(), func(key string) bool { return singular(key) == word })
	}
	rest := slices.DeleteFunc(slices.Clone(all), saysKey)
	subject = strings.Join(rest, "")
	if len(rest) < len(all) {
		return subject, true
	}
	if stem, ok := strings.CutSuffix(subject, "id"); ok && len(stem) > len("val") {
		return singular(stem), true
	}
	return subject, false
}

// affinity is how strongly names suggest that a column refers to a key.
type affinity int

const (
	unrelatedNames affinity = iota
	// similarNames share a word, or one begins the other: doc_id and documents.
	similarNames
	// sameNames are those of a table or its key: patient_id and patients, unitID and units.unitID.
	sameNames
	declaredKey
)

// affinityOf says how likely a column of one table is to refer to a column of another, by the catalog alone.
func affinityOf(from *source.Table, column string, to *source.Table, key string) affinity {
	for _, fk := range from.ForeignKeys {
		if i := slices.Index(fk.Columns, column); i >= 0 && fk.Table == to.Name && fk.References[i] == key {
			return declaredKey
		}
	}
	subject, isKey := subjectOf(column)
	isOwnKey := slices.Equal(from.Key, []string{column})
	if subject == "" || isOwnKey && endsIn(nameWords(from.Name), subject) {
		return unrelatedNames
	}
	table := nameWords(to.Name)
	if endsIn(table, subject) {
		return sameNames
	}
	if strings.EqualFold(column, key) && from.Name != to.Name && !isOwnKey &&
		(isKey || slices.Equal(to.Key, []string{key})) {
		return sameNames
	}
	const shortest = 3
	alike := func(word string) bool {
		return min(len(word), len(subject)) >= shortest &&
			(strings.HasPrefix(word, subject) || strings.HasSuffix(subject, word) || strings.HasSuffix(word, subject))
	}
	if !isOwnKey && slices.ContainsFunc(table, alike) {
		return similarNames
	}
	return unrelatedNames
}

// endsIn reports whether some last words of a name, run together, are a subject.
func endsIn(words []string, subject string) bool {
	for i := range words {
		if strings.Join(words[i:], "") == subject {
			return true
		}
	}
	return false
}

// namedLike reports whether the name of a column, a table or an entry has a word of a parameter's.
func namedLike(name string, p Param) bool {
	for _, a := range nameWords(name) {
		for _, b := range nameWords(p.Name) {
			if len(a) > longestCommonValue && !digitRun.MatchString(a) &&
				(a == b || lexicon.ColumnSynonym.Alike(a, b) || areSynonyms(a, b)) {
				return true
			}
		}
	}
	return false
}

// areSynonyms allows for the last letter that singular takes from a word such as "type".
func areSynonyms(a, b string) bool {
	return lexicon.ColumnSynonym.Alike(a+"e", b) || lexicon.ColumnSynonym.Alike(a, b+"e")
}

// namesTable reports whether a text is a table's name, as a program spells it to say what a key beside it is of.
func namesTable(v source.Value, table string) bool {
	if v.Kind != source.Text || len(v.Text) > longestKey || strings.Contains(v.Text, " ") {
		return false
	}
	said := strings.Join(nameWords(v.Text), "")
	all := nameWords(table)
	return said != "" && (said == strings.Join(all, "") || len(all) > 1 && said == strings.Join(all[1:], ""))
}
