// Package verify tests the verify verbs as a user runs them, around a shell script.
package verify
