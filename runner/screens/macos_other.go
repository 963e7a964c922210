//go:build !darwin && !linux

package screens

import (
	"context"
	"errors"

	"github.com/reprise/reprise/backends"
)

func openMac(context.Context) (backends.Backend, error) {
	return nil, errors.New("the macOS backend needs macOS 14 or later")
}
