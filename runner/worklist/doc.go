// Package worklist runs a bundle once for each row of a file.
//
// [Load] reads and checks the whole file, and gives a [List] of items that each have the key under
// which the ledger knows them. A [ListRun] takes a list through a runner, and leaves a results file and
// one report.
package worklist
