//go:build darwin || linux

package screens

import (
	"context"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos"
)

func macOptions() macos.Options {
	return macos.Options{Libraries: filepath.SplitList(os.Getenv("REPRISE_MACOS_LIBRARIES"))}
}

func openMac(ctx context.Context) (backends.Backend, error) {
	b, err := macos.Open(ctx, macOptions())
	if err != nil {
		return nil, err
	}
	return b, nil
}
