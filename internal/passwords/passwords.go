package passwords

import "github.com/reprise/reprise/internal/pattern"

var (
	strayAt = pattern.Lazy(`^[^/]*//[^/?#]*[/?#].*@`)
	// An address that was taken for a path has lost one of its slashes.
	inFront = pattern.Lazy(`(\w\w:[/\\]+[^/\\\s:@]*:)\S+@`)
	inQuery = pattern.Lazy(`(?i)([?&]\w*password=)[^&\s]*[^&\s"':;,.]`)
)

// Split reports whether an address has an @ past its host. A password with a bare /, ? or # gives
// that, and its pieces would be shown as the host and the database.
func Split(address string) bool { return strayAt().MatchString(address) }

// Mask hides the password of each address in a message, which may quote one that was given in the wrong place.
func Mask(message string) string {
	return inQuery().ReplaceAllString(inFront().ReplaceAllString(message, "$1***@"), "$1***")
}
