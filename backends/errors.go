package backends

import "errors"

var (
	// ErrGone reports an element or window that no longer exists.
	ErrGone = errors.New("the element is gone")
	// ErrClosed reports that the pinned application has exited.
	ErrClosed = errors.New("the application has closed")
	// ErrNoTree reports a screen or application that offers no element tree.
	ErrNoTree = errors.New("there is no element tree")
	// ErrLost reports a recording that has missed some of a person's input.
	ErrLost = errors.New("the recording lost events")
)

type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// Unsent marks an error from Send as having come before any input went out.
func Unsent(err error) error {
	if err == nil {
		return nil
	}
	return unsentError{err}
}

// MaybeSent reports whether input may have reached the screen, given the result of Send. Only an
// error marked by Unsent says no. No other method of a Backend presses a key or a button.
func MaybeSent(err error) bool {
	return !errors.As(err, &unsentError{})
}
