//go:build !linux

package screens

import (
	"context"
	"errors"
)

// SwitchOn has the desktop's applications offer their trees, which only Linux needs.
func SwitchOn(context.Context) error { return errors.New("only Linux has such a setting") }
