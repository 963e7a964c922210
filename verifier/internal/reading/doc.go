// Package reading holds what the verifier's readers share: comparing
// structure, counters and streams of rows, and saying what cannot be read.
package reading
