// Package verifier proves a write in the system of record.
//
// A [Contract] says what one save must do and what else may change. [Verifier.Begin] reads the baseline
// and puts the attempt in the [Ledger]; [Attempt.Sending] records that the save is about to go out;
// someone writes; [Attempt.Check] gives CONFIRMED, REFUTED or UNCERTAIN with its reasons and a receipt.
//
// A [Reader] hands the one judge the rows that changed. Package connect opens one from an address, and
// package learn derives a contract from a demonstrated write.
package verifier
