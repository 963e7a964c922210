// Package hold lets another process reach a run that waits at a stop: to look at the screen, to teach
// a fix, or to let the run go.
//
// The run listens on a socket in a private folder and leaves a ticket in the state folder. The ticket's
// token admits one connection and is then replaced, and both go when the hold ends.
package hold
