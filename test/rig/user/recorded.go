//go:build linux

package user

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig"
)

// Recorded is a bundle that is really recorded, once for each test binary.
type Recorded struct {
	mu    sync.Mutex
	files bundles.Files
}

// Make gives the bundle's files. The first call runs record, which returns the user who has the bundle.
func (r *Recorded) Make(t testing.TB, bundle string, record func() *User) bundles.Files {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files == nil {
		files, err := bundles.ReadFiles(filepath.Join(record().Dir, bundle))
		rig.Check(t, err)
		r.files = files
	}
	return r.files
}

// Give is Make, and puts the bundle in a user's working folder.
func (r *Recorded) Give(u *User, bundle string, record func() *User) {
	u.t.Helper()
	rig.Check(u.t, r.Make(u.t, bundle, record).Write(filepath.Join(u.Dir, bundle)))
}
