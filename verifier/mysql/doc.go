// Package mysql reads a MySQL or MariaDB database for the verifier.
//
// A snapshot is a read-only transaction with a consistent view. InnoDB does not
// show row versions, so the server sums a hash of each table's rows in both
// snapshots. A table whose sums differ is streamed from both at once, and only
// the rows that differ are kept. Every statement runs under a
// savepoint that is rolled back, which frees its metadata locks for the
// application's DDL.
package mysql
