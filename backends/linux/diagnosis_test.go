//go:build linux

package linux

import (
	"strings"
	"testing"
)

func TestAProgramWithNoTreeIsToldWhatItsToolkitNeeds(t *testing.T) {
	for _, c := range []struct {
		files, variable string
		javaWrapper     bool
		want            string
	}{
		{"", "", true, "another user"},
		{"/soffice.bin /libQt5Gui.so", "", true, "libreoffice-gtk3"},
		{"/libawt_xawt.so /libatk-bridge.so", "", false, "install libatk-wrapper-java-jni"},
		{"/libawt_xawt.so", "", true, "JAVA_TOOL_OPTIONS="},
		{"/libQt6Gui.so", "AT_SPI_BUS_ADDRESS=unix:path=/bus", true, "without that variable"},
		{"/libQt5Gui.so /libatk-bridge.so", "", true, "--switch-on"},
		{"/libatk-bridge.so", "NO_AT_BRIDGE=1", true, "NO_AT_BRIDGE"},
		{"/resources.pak /libatk-bridge.so", "", true, "ACCESSIBILITY_ENABLED=1"},
		{"/libgtk-4.so", "GTK_A11Y=none", true, "GTK_A11Y"},
		{"/libtk8.6.so", "", true, "--backend pixel"},
	} {
		if got := (program{c.files, environment{c.variable}}).whyNoTree(c.javaWrapper); !strings.Contains(got, c.want) {
			t.Errorf("a program that loads %q is told %q, which lacks %q", c.files, got, c.want)
		}
	}
}
