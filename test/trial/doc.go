// Package trial measures how often a task that is shown once to a real application then works untouched.
//
// An [App] says how to set an application up, and each of its tasks how a clerk does it, with which values, and
// how to read the result back. [Try] shows a task to the reprise binary, runs it with other values, and gives its
// [Score]. The applications are in this package's test files, and `make trial` runs them; see docs/trial.md.
//
// The scripted person and the judge use none of the product's code, and the product is reached only through its
// command line. Only the mutations of a save are put to its judge directly.
package trial
