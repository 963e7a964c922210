//go:build !windows

package vision

import (
	"runtime"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const installAdvice = "install it with `sudo apt-get install libtesseract5 tesseract-ocr-eng` or `brew install tesseract`, " +
	"or set " + LibraryVariable + " to the library's path"

func libraryNames() []string {
	if runtime.GOOS == "darwin" {
		return []string{
			"/opt/homebrew/lib/libtesseract.5.dylib",
			"/usr/local/lib/libtesseract.5.dylib",
			"/opt/local/lib/libtesseract.5.dylib",
		}
	}
	return []string{"libtesseract.so.5"}
}

func openLibrary(name string) (symbol func(string) (uintptr, error), err error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return func(name string) (uintptr, error) { return purego.Dlsym(handle, name) }, err
}

// dataFolder is nil, since the library knows where its languages were installed.
func dataFolder() *byte { return nil }

func goString(p *byte) string { return unix.BytePtrToString(p) }
