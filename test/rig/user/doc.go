//go:build linux

// Package user uses the reprise binary on a test desktop as a person would: from the command line,
// and with xdotool for hands.
package user
