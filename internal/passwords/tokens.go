package passwords

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
)

const (
	// shortestToken is the length of 128 bits in hex.
	shortestToken = 32
	// longestNumber is how many digits in a row are more likely a number than a token.
	longestNumber = 18
	// longestWord bounds the mean length of the words in a sentence.
	longestWord = 16
	digits      = "0123456789"
)

var (
	hexText  = pattern.Lazy(`^[0-9a-fA-F]+$`)
	tokenRun = pattern.Lazy(`[A-Za-z0-9+/_-]{32,}`)
)

// IsRandom reports whether a text reads like a session's token or a random key.
func IsRandom(text string) bool {
	if len(text) < shortestToken {
		return false
	}
	if hexText().MatchString(text) && strings.Trim(text[:longestNumber], digits) != "" {
		return true
	}
	head := []byte(text[:shortestToken])
	slices.Sort(head)
	varied := 10*len(slices.Compact(head)) >= 7*shortestToken
	mixed := strings.ContainsAny(text, digits) && text != strings.ToLower(text) && text != strings.ToUpper(text)
	return varied && mixed && strings.Count(text, " ") <= len(text)/longestWord
}

// Shorten leaves only the ends of each token in a text. They tell it from another, and open nothing.
func Shorten(text string) string {
	const head, tail = 6, 4
	return tokenRun().ReplaceAllStringFunc(text, func(run string) string {
		// Whatever stands before a token, such as a path, may be too plain for the whole to pass.
		if !IsRandom(run) && !IsRandom(run[len(run)-shortestToken:]) {
			return run
		}
		return run[:head] + "…" + run[len(run)-tail:]
	})
}
