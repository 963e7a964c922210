package leaks

import (
	"testing"

	"go.uber.org/goleak"
)

// Main is the whole of a TestMain.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m)
}
