package pattern

import (
	"regexp"
	"sync"
	"testing"
)

// Lazy is regexp.MustCompile, put off until the result is called. A test binary compiles at once, so
// that a faulty expression fails every test of its package.
func Lazy(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
