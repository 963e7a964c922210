// Package store keeps Reprise's state: in SQLite under REPRISE_HOME, or in the PostgreSQL database that
// REPRISE_STORE names when several machines share it.
//
// A store is the verifier's durable ledger with further tables, for runs, proposals, shared bundles and the queue.
// Their migrations are in migrations/, and share their numbering with the ledger's own. Both databases run the same
// SQL. A migration that needs a type of each database's own writes ${BYTES} or ${SERIAL_KEY}.
package store
