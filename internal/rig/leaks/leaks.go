// Package leaks fails a package's tests when they leave a goroutine behind.
package leaks

import (
	"testing"

	"go.uber.org/goleak"
)

// Main is the whole of a TestMain.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m)
}
