// Package soak runs many items through the reprise binary while things break around it, and judges
// every outcome from the database.
package soak
