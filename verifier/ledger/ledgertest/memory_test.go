package ledgertest_test

import (
	"testing"

	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/ledger/ledgertest"
)

func TestTheMemoryLedger(t *testing.T) {
	ledgertest.Run(t, func(*testing.T) ledger.Ledger { return ledger.NewMemory() })
}
