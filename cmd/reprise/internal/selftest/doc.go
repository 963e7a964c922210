// Package selftest runs the core of the backend contract on the system's own text editor, so that a
// user can show how a backend fares on their machine.
package selftest
