// Package verdict is what a check says of a write: a [Result], with its [Verdict], the [Reason] for each
// finding and a [Receipt]. It is plain data, which the judge fills in and the ledger stores.
package verdict
