package screens

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock claims a backend's display for this process until the lock is closed or the process ends. It
// lives outside the state folder, so that runs with different state still exclude each other.
func Lock(b interface{ Display() string }) (io.Closer, error) {
	name := fmt.Sprintf("reprise-%d-%.8x.lock", os.Getuid(), sha256.Sum256([]byte(b.Display())))
	lock := flock.New(filepath.Join(os.TempDir(), name))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("the display cannot be locked: %w", err)
	case !locked:
		return nil, fmt.Errorf("another run is driving the display %s; wait for it to end", b.Display())
	}
	return lock, nil
}
