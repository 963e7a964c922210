// Package records is the practice app's database, on SQLite or PostgreSQL.
package records
