package screens

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos"
	"github.com/reprise/reprise/bundles"
)

const native = bundles.MacOS

func openNative(ctx context.Context) (backends.Backend, error) { return openMac(ctx) }

func doctorNative(ctx context.Context) []backends.Ability { return macos.Doctor(ctx, macOptions()) }

func openPixels(ctx context.Context) (backends.Backend, error) {
	return asPixels(macos.OpenScreen(ctx, macOptions()))
}
