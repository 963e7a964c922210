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
