package verifier

import (
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
)

const DefaultQuiet = contract.DefaultQuiet

type Filter = ledger.Filter
