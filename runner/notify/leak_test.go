package notify_test

import (
	"testing"

	"github.com/reprise/reprise/test/rig/leaks"
)

func TestMain(m *testing.M) { leaks.Main(m) }
