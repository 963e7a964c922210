//go:build linux

package linux_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/test/rig"
)

// lacks checks which abilities the doctor misses on a desktop.
func lacks(t *testing.T, env []string, want ...string) {
	t.Helper()
	var got []string
	abilities := linux.DoctorEnv(rig.Context(t), env)
	for _, a := range abilities {
		if !a.OK {
			got = append(got, a.Name)
		}
		if !a.OK && (a.Fix == "" || a.Detail == "") {
			t.Errorf("%+v does not say what is wrong and what to do", a)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the doctor misses %q, want %q: %+v", got, want, abilities)
	}
}

func TestTheDoctorNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	lacks(t, nil, "display")
	lacks(t, []string{"WAYLAND_DISPLAY=wayland-0"}, "display", "session")
	d := rig.NewDesktop(t)
	lacks(t, d.Env())
	lacks(t, append(d.Env(), "AT_SPI_BUS_ADDRESS=unix:path="+filepath.Join(d.Home, "absent")), "accessibility bus")

	f := launch(t, d, "NO_AT_BRIDGE=1", python, "testdata/gtk.py")
	d.AwaitWindow("Form")
	lacks(t, d.Env(), "element trees")
	err := f.Attach(f.ctx, f.deskAt(backends.Point{}).Front.ID)
	if _, read := f.Snapshot(f.ctx, backends.Showing); !errors.Is(err, backends.ErrNoTree) || read == nil {
		t.Errorf("without a tree, Attach gives %v and Snapshot %v", err, read)
	}
}

func TestTheDoctorRecognisesXWayland(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	d.Start("weston", "--backend=headless-backend.so", "--shell=kiosk-shell.so", "--socket=compositor", "--no-config")
	rig.Eventually(t, "the compositor's socket", func() bool {
		return second(os.Stat(filepath.Join(d.Home, "run", "compositor"))) == nil
	})
	server := d.Start("sh", "-c",
		"WAYLAND_DISPLAY=compositor exec Xwayland -rootless -shm -noreset -displayfd 1 2>/dev/null")
	abilities := linux.DoctorEnv(rig.Context(t), append(d.Env(), "DISPLAY=:"+d.AwaitLine(server, "")))
	i := slices.IndexFunc(abilities, func(a backends.Ability) bool { return a.Name == "session" })
	if !abilities[0].OK || abilities[i].OK || !strings.Contains(abilities[i].Detail, "XWayland") {
		t.Errorf("the doctor finds %+v", abilities)
	}
}
