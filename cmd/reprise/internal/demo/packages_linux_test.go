package demo

import (
	"strings"
	"testing"
)

func TestMissingPackagesAreNamedTogether(t *testing.T) {
	if err := lacking(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := newSet(t.Context(), t.TempDir(), Stage{Private: true, Say: func(string) {}})
	if err == nil || !strings.HasSuffix(err.Error(), "apt-get install --no-install-recommends xvfb openbox dbus") {
		t.Error(err)
	}
}
