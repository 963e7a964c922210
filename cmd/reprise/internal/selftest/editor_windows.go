package selftest

import (
	"context"
	"fmt"

	sys "golang.org/x/sys/windows"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows"
)

const editor = "Notepad"

var editorCommand = []string{"notepad.exe"}

func release() string {
	v := sys.RtlGetVersion()
	return fmt.Sprintf("Windows %d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
}

func openScreen(ctx context.Context) (backends.Backend, error) { return windows.OpenScreen(ctx) }
