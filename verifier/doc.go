// Package verifier proves a write in the system of record.
package verifier
