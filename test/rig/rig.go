package rig

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Patience bounds each wait. It is far above any healthy wait, so that a loaded machine fails no test.
const Patience = 2 * time.Minute

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Context ends with the test, or after Patience.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Eventually waits until a condition holds that no event announces.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	ctx := Context(t)
	for pause := 5 * time.Millisecond; !holds(); pause = min(pause*3/2, 200*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// FreePort gives a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// cacheRoot is found at start-up, before any test can change HOME.
var cacheRoot, cacheErr = os.UserCacheDir()

// Cache gives a folder outside the checkout that lasts between test runs. No other process gets the
// same folder until unlock is called.
func Cache(t testing.TB, name string) (dir string, unlock func()) {
	t.Helper()
	Check(t, cacheErr)
	dir = filepath.Join(cacheRoot, "reprise-test", name)
	Check(t, os.MkdirAll(dir, 0o755))
	lock := flock.New(dir + ".lock")
	Check(t, lock.Lock())
	return dir, func() { Check(t, lock.Unlock()) }
}
