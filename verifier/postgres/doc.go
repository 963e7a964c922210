// Package postgres reads a PostgreSQL database for the verifier.
//
// A snapshot is a read-only, repeatable-read transaction, and taking one reads
// no table. To compare two, the reader counts each table's rows in both and
// notes the row versions that are recent in the later one. The server decides
// which of those the earlier snapshot could see; the counts then say exactly how
// many versions went, and only those rows' values are read.
//
// Every statement runs under a savepoint that is rolled back, so a snapshot
// holds no table lock between calls. No setting outlives a transaction, and
// nothing is prepared behind a connection pooler, so poolers work.
package postgres
