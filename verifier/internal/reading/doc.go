// Package reading holds what the verifier's readers share: searching and querying a SQL snapshot, comparing
// structure and streams of rows, spelling numbers, and saying what cannot be read.
package reading
