package demo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/practice/gtk"
)

// lacking names the Debian packages that the demo's own Linux desktop needs and this machine lacks. It is nil when there are none.
func lacking() error {
	var missing []string
	if !gtk.Installed() {
		missing = append(missing, "libgtk-3-0", "adwaita-icon-theme", "librsvg2-common", "fonts-dejavu-core")
	}
	for _, need := range [][2]string{{"Xvfb", "xvfb"}, {"openbox", "openbox"}, {"dbus-daemon", "dbus"}} {
		if _, err := exec.LookPath(need[0]); err != nil {
			missing = append(missing, need[1])
		}
	}
	if !slices.ContainsFunc(
		append(filepath.SplitList(os.Getenv("XDG_DATA_DIRS")), "/usr/local/share", "/usr/share"),
		func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, "dbus-1/services/org.a11y.Bus.service"))
			return err == nil
		},
	) {
		missing = append(missing, "at-spi2-core")
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf(
		"the demo needs packages that are missing. On Debian or Ubuntu, run:\n  sudo apt-get install --no-install-recommends %s",
		strings.Join(missing, " "),
	)
}
