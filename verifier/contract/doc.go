// Package contract is the format of contract.yaml, which says what one save must do to the system of record.
//
// A [Contract] has an [Effect] for each record that the save writes, and a [Frame] that says what else
// may change. [Load] and [Parse] read and validate one, [Contract.Marshal] writes it, and
// [Contract.Describe] puts it in words. [File.Amend] adds an [Amendment] to a file without disturbing
// its comments or layout.
//
// The JSON form of these types feeds digests that approvals and ledger keys are bound to. A new field
// must be left out when it is empty.
package contract
