package backendtest

import (
	"context"
	"fmt"
	"time"
)

// Check is one part of the contract. It relies on the checks before it, and waits for the application
// until its context ends.
type Check struct {
	Name string
	Run  func(*Subject, context.Context) error
}

// Core checks a backend of any kind on a window that has an empty text box of several lines. Without a
// tree, the box must cover the window's middle. It is empty again afterwards.
var Core = []Check{
	{"lists windows", (*Subject).listsWindows},
	{"activates a window", (*Subject).activates},
	{"reads elements", (*Subject).readsElements},
	{"captures the screen", (*Subject).captures},
	{"clicks and sees the focus", (*Subject).focuses},
	{"types any text", (*Subject).types},
	{"replaces text", (*Subject).replaces},
	{"obeys its context", (*Subject).obeysContext},
	{"refuses what cannot be sent", (*Subject).refuses},
	{"tells a person from itself", (*Subject).noticesPerson},
	{"records", (*Subject).records},
	{"clears text", (*Subject).clears},
}

const (
	// glance is the pause between two tries of a condition.
	pollEvery = 20 * time.Millisecond
	// rest is how long a new element must hold still before it is clicked.
	rest = 150 * time.Millisecond
)

// eventually tries a condition until it gives no error. It reports the last complaint that was not
// caused by the end of the context.
func eventually(ctx context.Context, try func() error) error {
	for last := try(); last != nil; {
		select {
		case <-ctx.Done():
			return last
		case <-time.After(pollEvery):
		}
		if err := try(); err == nil || ctx.Err() == nil {
			last = err
		}
	}
	return nil
}

// unless returns an error when a condition does not hold.
func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
