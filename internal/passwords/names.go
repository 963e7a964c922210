package passwords

import (
	"net/url"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/pattern"
)

var (
	// wordStart is inside a name such as userPin.
	wordStart  = pattern.Lazy(`(\p{Ll})(\p{Lu})`)
	secretWord = lexicon.Pattern(`(?:^|[^\pL]){secret-word}(?:$|[^\pL])`)
	// hash is in the formats of crypt, PHP and Django.
	hash = pattern.Lazy(`(^|:)(\$[0-9A-Za-z-]{1,12}\$|[a-z0-9_]+\$\d+\$)\S{16,}$`)
)

// Named reports whether the name of a column, a setting or a part of an address says that it holds a credential.
func Named(name string) bool {
	return lexicon.SecretColumn.Within(name) || secretWord().MatchString(wordStart().ReplaceAllString(name, "$1 $2"))
}

// IsHash reports whether a text is a password's hash, whatever holds it.
func IsHash(text string) bool { return strings.Contains(text, "$") && hash().MatchString(text) }

// InAddress reports whether a database's address may hold a credential. One that cannot be read may.
func InAddress(address string) bool {
	if strings.HasPrefix(address, "sqlite:") {
		return false
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme == "" || Split(address) {
		return true
	}
	_, has := u.User.Password()
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		has = has || Named(name)
	}
	return has
}
