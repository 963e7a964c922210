// Package readertest is the one suite that every SQL reader passes, and helpers
// for the tests of all readers.
package readertest
