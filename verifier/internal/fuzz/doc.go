// Package fuzz feeds the contract parser arbitrary input. It stands apart from the other tests so that
// fuzzing need not instrument the database drivers.
package fuzz
