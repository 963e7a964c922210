// Package teach lets a person show the fix for a run that stopped.
//
// They do it in the application, from the screen that the run left. Package record hears it, package compile
// makes steps of it, and [CompileFix] proposes those that the flow lacks. A whole task needs only the two
// packages below this one.
package teach
