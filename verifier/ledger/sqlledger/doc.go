// Package sqlledger keeps the verifier's ledger in SQLite or PostgreSQL, so that a write is still guarded after a
// crash or a restart, and against other processes. [Open] sets the database up at its first use.
//
// The tables are those of Reprise's own state store. A ledger may be opened on that store while Reprise runs: each
// then sees the other's attempts, and the store's other tables are left alone.
//
// Both databases run the same SQL, with $1 placeholders, times as Unix nanoseconds and entries as JSON text.
package sqlledger
