// Package ledgertest is the contract suite that every ledger passes: those in memory, in SQLite and in PostgreSQL,
// and any of your own.
package ledgertest
