package lexicon

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/cases"
)

//go:embed languages/*.txt
var languages embed.FS

// english comes first, so that its entries rank above those of other languages.
const english = "languages/en.txt"

// list is what all languages give for one meaning.
type list struct {
	lines   [][]string
	entries []string
	// folded has the entries with their case folded, in which "ß" is "ss".
	folded []string
}

var lists = sync.OnceValue(func() map[Meaning]list {
	names, _ := fs.Glob(languages, "languages/*.txt") // The pattern is valid.
	others := slices.DeleteFunc(names, func(name string) bool { return name == english })
	all := map[Meaning]list{}
	for _, name := range slices.Concat([]string{english}, others) {
		text, _ := languages.ReadFile(name) // It is embedded.
		add(all, string(text))
	}
	return all
})

func add(all map[Meaning]list, text string) {
	fold := cases.Fold()
	for line := range strings.Lines(text) {
		name, rest, found := strings.Cut(line, ":")
		if !found || strings.HasPrefix(name, "#") {
			continue
		}
		l := all[Meaning(name)]
		entries := strings.Split(rest, "|")
		for i := range entries {
			entries[i] = strings.TrimSpace(entries[i])
			l.folded = append(l.folded, fold.String(entries[i]))
		}
		l.lines = append(l.lines, entries)
		l.entries = append(l.entries, entries...)
		all[Meaning(name)] = l
	}
}

// Entries gives the meaning's entries as they are written, best first. The caller must not change them.
func (m Meaning) Entries() []string {
	return slices.Clip(lists()[m].entries)
}

// Rank is the place of a word or phrase among the entries, or -1. Its case must be folded already.
func (m Meaning) Rank(phrase string) int {
	return slices.Index(lists()[m].folded, phrase)
}

// Line is the place of the line that holds a word, among the meaning's lines in all languages, or -1.
func (m Meaning) Line(word string) int {
	return slices.IndexFunc(lists()[m].lines, func(line []string) bool { return slices.Contains(line, word) })
}

// Has reports whether a word or phrase is an entry. Its case must be folded already.
func (m Meaning) Has(phrase string) bool {
	return m.Rank(phrase) >= 0
}

// HasAny reports whether one of some words is an entry.
func (m Meaning) HasAny(words []string) bool {
	return slices.ContainsFunc(words, m.Has)
}

// Within reports whether an entry is a part of a name, in any case.
func (m Meaning) Within(name string) bool {
	name = cases.Fold().String(name)
	return slices.ContainsFunc(lists()[m].folded, func(entry string) bool { return strings.Contains(name, entry) })
}

// Alike reports whether two words are the same, or on one line of the meaning.
func (m Meaning) Alike(a, b string) bool {
	return a == b || slices.ContainsFunc(lists()[m].lines, func(group []string) bool {
		return slices.Contains(group, a) && slices.Contains(group, b)
	})
}

// Pattern gives a regular expression that is compiled at its first use. Each {meaning} in the template
// matches any entry of that meaning, and a space in an entry matches any one separator. Case is ignored.
// \W, and \b beside a meaning, know the letters of every script.
func Pattern(template string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		expression := anyScript.Replace(template)
		for meaning, l := range lists() {
			if mark := "{" + string(meaning) + "}"; strings.Contains(expression, mark) {
				expression = strings.ReplaceAll(expression, mark, anyOf(l.entries))
			}
		}
		return regexp.MustCompile("(?i)" + expression)
	})
}

// anyScript replaces the classes that package regexp limits to ASCII.
var anyScript = strings.NewReplacer(`\b{`, `(?:^|[^\pL\pN_]){`, `}\b`, `}(?:$|[^\pL\pN_])`, `\W`, `[^\pL\pN_]`)

func anyOf(entries []string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(entry), " ", `[^\pL\pN]`)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}

// Meaning names one list of words or phrases.
type Meaning string
