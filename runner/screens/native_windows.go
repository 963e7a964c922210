package screens

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows"
	"github.com/reprise/reprise/bundles"
)

const native = bundles.Windows

func openNative(ctx context.Context) (backends.Backend, error) {
	b, err := windows.Open(ctx)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func doctorNative(ctx context.Context) []backends.Ability { return windows.Doctor(ctx) }

func openPixels(ctx context.Context) (backends.Backend, error) {
	return asPixels(windows.OpenScreen(ctx))
}
