// Package sqlrows reads a query's rows: one at a time, into a slice, or as JSON documents.
package sqlrows
