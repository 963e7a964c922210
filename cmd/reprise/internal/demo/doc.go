// Package demo plays Reprise's whole story on the practice application. It uses the same recorder,
// compiler and runner as the verbs do; only the person who demonstrates is simulated.
package demo
