// Package driver does a bundle's steps on a screen, one at a time. It knows nothing of databases.
//
// For each step a [Driver] waits until exactly one element fits, is ready and shows the right record. It
// then sends real input, and waits for what should follow. Whatever keeps it from doing so is a [Stop],
// which holds the screen that it was decided on.
//
// The checks that need only a screen, such as [Ready] and [Identified], are plain functions, so they also
// serve for screens that were stored or altered.
package driver

// The parts of a driver, from the bottom up:
//
//	view      reads the screen, and knows how long its parts have held still
//	input     sends one input, if the desk is ours
//	keyboard  focuses a field and sends it text
//	strategy  is whatever differs between an element tree and pixels
//	form      remembers the filled fields, and reads them back
//	waiter    repeats a check until it passes or is hopeless
//	finder    waits for a step's target to be ready
//	typist    types a value, and chooser picks one from a list
//	actor     sends a step's input
