// Package source is the verifier's view of a system of record, whatever kind of store it is.
//
// A [Reader] takes a [Snapshot]. Two snapshots give a [Diff], in which each [Change] is one [Row] before
// and after, and each cell is a [Value] with one canonical spelling. A [Catalog] describes the tables.
//
// To support a new kind of database, implement Reader and Snapshot.
package source
