// Package recheck applies a confirmed write's frame again, some time after its verdict.
//
// No snapshot lasts that long, and no value may be kept. So at the verdict an indexer writes an index of
// the database, a keyed hash of each cell. When the recheck is due, a round compares the database with the
// index, takes out what the ledger says that our later writes did, and hands the rest to the judge.
//
// The same kind of index, made of a baseline, lets a write be judged after its process has died; see [Baselines].
// [Checker.LookAgain] needs none: it reads only the records that recent writes added.
package recheck
