// Package store keeps Reprise's state: in SQLite under REPRISE_HOME, or in the PostgreSQL database that
// REPRISE_STORE names when several machines share it.
//
// Each kind of state has one file here and one migration in migrations/. Both databases run the same
// SQL, with $1 placeholders, times as Unix nanoseconds and documents as JSON text. A migration that
// needs a type of each database's own writes ${BYTES} or ${SERIAL_KEY}.
package store
