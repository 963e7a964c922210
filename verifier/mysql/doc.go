// Package mysql reads a MySQL or MariaDB database for the verifier.
//
// A snapshot is a read-only transaction with a consistent view. InnoDB does not
// show row versions, so comparing two snapshots streams each table from both at
// once and keeps only the rows that differ. Every statement runs under a
// savepoint that is rolled back, which frees its metadata locks for the
// application's DDL.
package mysql
