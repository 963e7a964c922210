package demo

import (
	"strings"
	"testing"
)

func TestMissingPackagesAreNamedTogether(t *testing.T) {
	if err := checkPackages(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := newEnvironment(t.Context(), t.TempDir(), Options{Private: true, Say: func(string) {}})
	if err == nil || !strings.HasSuffix(err.Error(), "apt-get install --no-install-recommends xvfb openbox dbus") {
		t.Error(err)
	}
}
