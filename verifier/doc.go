// Package verifier proves a write in the system of record.
//
// A [Contract] says what one save must do and what else may change. [Verifier.Begin] reads the baseline
// and puts the attempt in the [Ledger]; [Attempt.Sending] records that the save is about to go out;
// someone writes; [Attempt.Check] gives CONFIRMED, REFUTED or UNCERTAIN with its reasons and a receipt.
// For writes that somebody else has made, [Verifier.CheckBatch] judges those of one window together.
//
// The packages below it each have one job:
//
//   - source has values, rows and changes, and the [Reader] that a database implements. connect opens one.
//   - contract is the file format, and learn derives a contract from a demonstrated write.
//   - verdict is what a check says.
//   - ledger records the attempts, and a person's decisions on those that are held.
package verifier
