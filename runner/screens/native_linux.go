package screens

import (
	"context"
	"os"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/backends/linux/x11"
	"github.com/reprise/reprise/bundles"
)

const native = bundles.Linux

func openNative(ctx context.Context) (backends.Backend, error) {
	b, err := linux.Open(ctx)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func doctorNative(ctx context.Context) []backends.Ability { return linux.Doctor(ctx) }

func openPixels(ctx context.Context) (backends.Backend, error) {
	screen, err := x11.Open(ctx, os.Getenv("DISPLAY"))
	if err == nil {
		screen.Rewind = true
	}
	return asPixels(screen, err)
}
