// Package runner takes one item from start to end: it checks the input, brings up the application,
// replays the bundle, and leaves a [Record] in the store and a report on disk.
//
// A [Runner] keeps its display and database from one item to the next. The command line and every
// other way in call [Runner.Run].
package runner
