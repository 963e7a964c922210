package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/wording"
)

// The exit codes.
const (
	exitFault     = 1 // a fault of our own
	exitRefused   = 2 // bad input or set-up
	exitHalted    = 3 // stopped with nothing written
	exitReconcile = 4 // something was or may have been written
)

// exitError ends the program with a code. Its err is nil when the verb has said everything already.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

// fault marks an error as our own rather than the user's.
func fault(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitFault, err}
}

// exitCode prints a verb's error and gives its code. A plain error is bad input or set-up.
func exitCode(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	exit := exitError{exitRefused, err}
	errors.As(err, &exit)
	if exit.err != nil {
		fmt.Fprintln(stderr, "reprise:", words.Printable(passwords.Mask(wording.Error(err))))
	}
	return exit.code
}
