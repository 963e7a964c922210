package record

import (
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// withoutCredentials gives an address without its user and password, and without any value of its query
// that is named like a secret.
func withoutCredentials(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.User = nil
	pairs := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(target.Words(name), func(word string) bool {
			return lexicon.SecretField.HasAny([]string{word}) || lexicon.SecretColumn.Within(word)
		})
	})
	u.RawQuery = strings.Join(pairs, "&")
	return u.String()
}
