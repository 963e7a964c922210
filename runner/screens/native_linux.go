package screens

import (
	"context"
	"os"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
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

// SwitchOn has the desktop's applications offer their trees, also those that Reprise does not start.
func SwitchOn(ctx context.Context) error { return linux.SwitchOn(ctx, os.Environ()) }

func openPixels(ctx context.Context) (backends.Backend, error) {
	return asPixels(linux.OpenScreen(ctx, os.Environ()))
}
