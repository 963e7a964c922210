package boundedfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/internal/boundedfile"
)

func TestAFileIsReadUpToItsLimit(t *testing.T) {
	const limit = 1 << 20
	path := filepath.Join(t.TempDir(), "list.csv")
	if _, err := boundedfile.Read(path, limit); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	read := func(size int) ([]byte, error) {
		if err := os.WriteFile(path, make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
		return boundedfile.Read(path, limit)
	}
	if data, err := read(limit); err != nil || len(data) != limit {
		t.Errorf("a file at the limit gave %d bytes and %v", len(data), err)
	}
	data, err := read(limit + 1)
	if data != nil || !errors.Is(err, boundedfile.ErrTooLarge) || err.Error() != path+" is larger than 1 MB" {
		t.Errorf("a file over the limit gave %d bytes and %v", len(data), err)
	}
}
