// Package sqlite reads a SQLite database for the verifier without getting in
// the application's way.
//
// A reader's lock can make a commit fail, stall a checkpoint, or leave saves in
// the log when the application closes. So this reader takes no lock and opens no
// connection: it copies the file with its write-ahead log, and keeps the copy
// only if no writer spoilt it meanwhile. Two snapshots are compared page by page,
// and only the rows on pages that differ are read.
package sqlite
