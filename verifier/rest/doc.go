// Package rest reads the collections of a JSON API for the verifier.
//
// A table is a collection's path below the base address, with a query if it
// needs one. A snapshot holds every page of each collection.
package rest
