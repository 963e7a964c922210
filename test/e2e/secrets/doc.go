// Package secrets uses every verb with known passwords, and searches all that is kept or printed for them.
package secrets
