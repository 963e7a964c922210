// Package books tests the reprise binary on GnuCash, with its SQLite backend.
package books
