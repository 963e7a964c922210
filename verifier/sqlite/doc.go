// Package sqlite reads a SQLite database for the verifier without getting in
// the application's way.
//
// In WAL mode a snapshot is a read transaction, which writers ignore. In
// rollback-journal mode any reader's lock can make a commit fail, so the reader
// takes none: it copies the file, and keeps the copy only if no writer touched
// the file meanwhile. Two snapshots are compared page by page, and only the
// rows on pages that differ are read.
package sqlite
