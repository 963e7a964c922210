package record

import (
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/passwords"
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
		return passwords.Named(name)
	})
	u.RawQuery = strings.Join(pairs, "&")
	return u.String()
}
