//go:build !linux && !darwin && !windows

package screens

import (
	"context"
	"errors"
	"runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

const native bundles.Backend = runtime.GOOS

var errNoBackend = errors.New("there is no desktop backend for " + runtime.GOOS)

func openNative(context.Context) (backends.Backend, error) { return nil, errNoBackend }

func doctorNative(context.Context) []backends.Ability {
	return []backends.Ability{{Name: "desktop", Detail: errNoBackend.Error()}}
}

func openPixels(ctx context.Context) (backends.Backend, error) { return openNative(ctx) }
