package wine

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

const compiler = "x86_64-w64-mingw32-gcc"

//go:embed standin
var standInSource embed.FS

// headers is the folder with UI Automation's headers: those of libwine-dev, or a newer set.
var headers = cmp.Or(os.Getenv("REPRISE_TEST_UIA_HEADERS"), "/usr/include/wine/wine/windows")

// Compiler prepares the C compiler for Windows, with the stand-in's and UI Automation's headers in its path.
func Compiler(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	source, err := fs.Sub(standInSource, "standin")
	rig.Check(t, err)
	rig.Check(t, os.CopyFS(dir, source))
	// The rest of that folder would hide the compiler's own Windows headers.
	for _, name := range []string{"uiautomationclient.h", "uiautomationcore.h", "uiautomationcoreapi.h"} {
		rig.Check(t, os.Symlink(filepath.Join(headers, name), filepath.Join(dir, name)))
	}
	flags := []string{
		"-I.", "-DUNICODE", "-DWINVER=0x0A00", "-D_WIN32_WINNT=0x0A00", "-Wall", "-Wno-unused-value", "-Werror",
	}
	cmd := exec.Command(compiler, append(flags, args...)...)
	cmd.Dir = dir
	return cmd
}

// StandIn gives the path of the stand-in's DLL, which is built again when its source changes.
func StandIn(t testing.TB) string {
	t.Helper()
	files, err := standInSource.ReadDir("standin")
	rig.Check(t, err)
	digest := sha256.New()
	fmt.Fprint(digest, headers)
	var units []string
	for _, f := range files {
		content, err := standInSource.ReadFile("standin/" + f.Name())
		rig.Check(t, err)
		digest.Write(content)
		if filepath.Ext(f.Name()) == ".c" {
			units = append(units, f.Name())
		}
	}
	dir, unlock := rig.Cache(t, fmt.Sprintf("uia-%.6x", digest.Sum(nil)))
	defer unlock()
	dll := filepath.Join(dir, "standin.dll")
	if _, err := os.Stat(dll); err != nil {
		flags := []string{"-shared", "-static-libgcc", "-O1", "-o", dll + ".new"}
		libraries := []string{"-lole32", "-loleaut32", "-luuid"}
		rig.Output(t, Compiler(t, slices.Concat(flags, units, libraries)...))
		rig.Check(t, os.Rename(dll+".new", dll))
	}
	return dll
}
