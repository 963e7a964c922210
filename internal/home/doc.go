// Package home finds the folder in which Reprise keeps its state.
package home
