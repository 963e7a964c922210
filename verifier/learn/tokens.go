package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier/source"
)

// The sizes of text that is taken for a key or a token.
const (
	shortestToken = 32
	longestToken  = 256
)

var hexText = regexp.MustCompile(`^[0-9a-fA-F]+$`)

// looksSecret reports whether a value reads like a password's hash, a session's token or a random key.
func looksSecret(v source.Value) bool {
	text := v.Text
	if v.Kind != source.Text || len(text) < shortestToken || len(text) > longestToken {
		return false
	}
	if passwords.IsHash(text) || hexText.MatchString(text) && !integer.MatchString(text[:len("123456789012345678")]) {
		return true
	}
	head := []byte(text[:shortestToken])
	slices.Sort(head)
	varied := 10*len(slices.Compact(head)) >= 7*shortestToken
	mixed := digitRun.MatchString(text) && text != strings.ToLower(text) && text != strings.ToUpper(text)
	return varied && mixed && strings.Count(text, " ") <= len(text)/shortestRandom && !packedText.MatchString(text) &&
		!strings.Contains(text, "://")
}

// hideTokens takes out the values that look like credentials whatever their columns are called. A key, a value that
// two cells share and one that holds some of the demonstration's texts are kept, since learning needs them.
func (c *Capture) hideTokens(texts []string) {
	type place struct{ table, row, column string }
	places := map[string]map[place]bool{}
	c.eachRow(func(table string, row, _ source.Row) {
		for column, v := range row {
			if looksSecret(v) && places[v.Text] == nil {
				places[v.Text] = map[place]bool{}
			}
			if looksSecret(v) {
				places[v.Text][place{table, row.Key(c.schema().table(table).Key), column}] = true
			}
		}
	})
	c.hide(func(table, column string, row source.Row) bool {
		v := row[column]
		t := c.schema().table(table)
		shown := func(text string) bool { return len(text) > longestCommonValue && strings.Contains(v.Text, text) }
		needed := slices.Contains(t.Key, column) || inForeignKey(t, column) || len(places[v.Text]) > 1 ||
			slices.ContainsFunc(texts, shown)
		return looksSecret(v) && (!needed || passwords.IsHash(v.Text))
	})
}
