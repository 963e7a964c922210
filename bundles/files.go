package bundles

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/atomicfile"
)

// FlowFile is the name of the flow in a bundle's folder.
const FlowFile = "flow.yaml"

// MaxBytes is the most that a bundle's files may hold together.
const MaxBytes = 64 << 20

// Files is the content of a bundle, by slash-separated name.
type Files map[string][]byte

// filePatterns match the files that belong to a bundle. Notes and results kept beside them do not.
var filePatterns = []string{"*.yaml", ScreensFile, "images/*.png"}

// ReadFiles reads a bundle's folder.
func ReadFiles(dir string) (Files, error) {
	if _, err := os.Stat(filepath.Join(dir, FlowFile)); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		return nil, fmt.Errorf("%s is not a bundle: there is no folder of that name with a %s in it", dir, FlowFile)
	}
	folder := os.DirFS(dir)
	files := Files{}
	size := int64(0)
	for _, pattern := range filePatterns {
		names, err := fs.Glob(folder, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			info, err := fs.Stat(folder, name)
			if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(info.Name(), ".") {
				continue
			}
			size += info.Size()
			if size > MaxBytes {
				return nil, fmt.Errorf("%s holds more than %d MB", dir, MaxBytes>>20)
			}
			if files[name], err = fs.ReadFile(folder, name); err != nil {
				return nil, fmt.Errorf("%s: %w", dir, err)
			}
		}
	}
	return files, nil
}

// Write puts the files into a folder, each atomically and the flow last, so that a flow on disk
// never names a file that is missing.
func (f Files) Write(dir string) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return name == FlowFile })
	for _, name := range append(names, FlowFile) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(path, f[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Digest identifies a bundle's exact content.
type Digest string

// Digest hashes every name and byte.
func (f Files) Digest() Digest {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(h, "%q %d\n%s", name, len(f[name]), f[name])
	}
	return Digest(hex.EncodeToString(h.Sum(nil)))
}
