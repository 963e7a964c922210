// Package document turns JSON into rows, and serves snapshots of stores that
// are read whole.
package document
