//go:build !windows && !darwin

package selftest

import (
	"context"
	"errors"
	"runtime"

	"github.com/reprise/reprise/backends"
)

const editor = "a text editor"

var editorCommand []string

func release() string { return runtime.GOOS }

func openScreen(context.Context) (backends.Backend, error) {
	return nil, errors.New("the self-test runs on Windows and macOS only, which come with one")
}
