package verdict

import "fmt"

// Offer says how a person accepts the result's excuse, which must not be nil.
func (r *Result) Offer() string {
	return fmt.Sprintf(
		"%s, `reprise verify ledger accept %s --reason TEXT` will %s.",
		r.Excuse.Condition(),
		r.Receipt.CorrelationID,
		r.Excuse,
	)
}
