package screens

import (
	"context"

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
