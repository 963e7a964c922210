package wine

import (
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

var target = []string{"GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"}

// Build gives the path of a command of this checkout, built for Windows.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	return rig.BuildWith(t, filepath.Base(pkg)+".exe", target, []string{"build"}, pkg)
}

// BuildTests gives the path of a package's tests, built for Windows.
func BuildTests(t testing.TB, pkg string) string {
	t.Helper()
	return rig.BuildWith(t, filepath.Base(pkg)+".test.exe", target, []string{"test", "-c"}, pkg)
}

// Form gives the path of the Win32 form.
func Form(t testing.TB) string {
	t.Helper()
	return Build(t, "./test/rig/wine/form")
}
