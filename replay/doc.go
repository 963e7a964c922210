// Package replay runs a bundle's steps on a screen and says what came of it.
//
// [Run] takes one item from its first input to an [Outcome], inside a record check that spans all of
// it. A [Driver] does single steps: it waits until exactly one element fits, is ready and shows the
// right record, sends real input, and waits for what should follow. Whatever keeps it from doing so
// is a [Stop], which holds the screen that it was decided on.
package replay
