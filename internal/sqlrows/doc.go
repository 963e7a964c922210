// Package sqlrows reads a query's rows into a slice.
package sqlrows
