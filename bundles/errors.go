package bundles

import (
	"fmt"

	"github.com/reprise/reprise/internal/words"
)

// MissingValuesError says that a run was given no value for some parameters.
type MissingValuesError struct {
	// Names are in order, and there is at least one.
	Names []string
}

func (e *MissingValuesError) Error() string { return "no value for " + words.List(e.Names) }

// ListFieldError says that a value was given for a field of a list, in place of the list's items.
type ListFieldError struct{ Field, List string }

func (e *ListFieldError) Error() string {
	return fmt.Sprintf("%s is a field of the list %s", e.Field, e.List)
}

// NameTakenError says that a new parameter has the name of one of another type.
type NameTakenError struct{ Name string }

func (e *NameTakenError) Error() string { return "the flow has another parameter called " + e.Name }

// PasswordError says that a flow would hold a password.
type PasswordError struct {
	// Key is where: "url" or "launch".
	Key string
}

func (e *PasswordError) Error() string {
	return e.Key + " holds a password, and it is stored in the bundle"
}
