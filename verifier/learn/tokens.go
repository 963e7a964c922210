package learn

import (
	"strings"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier/source"
)

// longestToken is the longest text that is taken for a key or a token.
const longestToken = 256

// looksSecret reports whether a value reads like a password's hash, a session's token or a random key.
func looksSecret(v source.Value) bool {
	if v.Kind != source.Text || len(v.Text) > longestToken {
		return false
	}
	return passwords.IsHash(v.Text) ||
		passwords.IsRandom(v.Text) && !packedText.MatchString(v.Text) && !strings.Contains(v.Text, "://")
}
