// Package replay runs a bundle's steps on a screen and says what came of it.
//
// [Run] takes one [Job] from its first input to an [Outcome], inside a record check that spans all of it.
// It signs in and resets the application where the flow knows how, and puts each save in the ledger
// before it is sent. Its [Result] is data, with no words for a person but those of a stop.
//
// Single steps, with no ledger, are done by package driver; see [NewDriver].
package replay
