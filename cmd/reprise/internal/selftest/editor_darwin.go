package selftest

import (
	"context"

	"golang.org/x/sys/unix"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos"
)

const editor = "TextEdit"

var editorCommand = []string{"/usr/bin/open", "-e"}

func release() string {
	version, _ := unix.Sysctl("kern.osproductversion") // The report does without it.
	return "macOS " + version
}

func openScreen(ctx context.Context) (backends.Backend, error) {
	return macos.OpenScreen(ctx, macos.Options{})
}
