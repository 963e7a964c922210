package sharedpath

import (
	"path/filepath"
	"strings"
)

const mark = "shared:"

// Address is that of the shared bundle with a name.
func Address(name string) string { return mark + "/" + name }

// Is reports whether a bundle or one of its files is in the shared store.
func Is(path string) bool { return strings.HasPrefix(filepath.ToSlash(path), mark+"/") }

// Split gives the address of a shared file's bundle, and the file's name in it.
func Split(path string) (bundle, file string) {
	name, file, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(path), mark+"/"), "/")
	return Address(name), file
}

// Abs is filepath.Abs for a path that may be a shared one.
func Abs(path string) (string, error) {
	if Is(path) {
		return filepath.ToSlash(path), nil
	}
	return filepath.Abs(path)
}
