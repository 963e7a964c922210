//go:build linux

package linux

import (
	"fmt"
	"os"
	"strings"
)

const (
	orLaunch = ", or let Reprise start it (--launch)"
	usePixel = "use --backend pixel"
)

// program is what the system tells of a running process: the files that it has loaded, and its variables.
type program struct {
	files string
	env   environment
}

// whyNoTree says why a process is not on the accessibility bus, and how to mend that.
func whyNoTree(pid int) string {
	// Another user's process tells nothing, and then gets the general advice.
	files, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return program{string(files), strings.Split(string(variables), "\x00")}.whyNoTree(hasJavaWrapper())
}

func (p program) loads(name string) bool { return strings.Contains(p.files, "/"+name) }

// whyNoTree tests for the toolkits that load another one first.
func (p program) whyNoTree(javaWrapper bool) string {
	switch {
	case p.files == "":
		return "it runs on another machine or as another user; run both as one user, or " + usePixel
	case p.loads("soffice.bin") && !p.loads("libvclplug_gtk3"):
		return "LibreOffice needs its GTK plug-in; install libreoffice-gtk3, and start it with SAL_USE_VCLPLUGIN=gtk3" +
			orLaunch
	case p.loads("libawt_xawt") && !javaWrapper:
		return "Java needs the ATK wrapper; install libatk-wrapper-java-jni, and let Reprise start it (--launch)"
	case p.loads("libawt_xawt") && !p.loads("libatk-wrapper"):
		return fmt.Sprintf(
			"Java has not loaded the ATK wrapper; start it with %s='%s'%s",
			javaVariable,
			javaOptions,
			orLaunch,
		)
	case p.loads("libQt6Gui") && p.env.get(busVariable) != "":
		return "Qt 6.4 stays off a bus that " + busVariable + " names; start it without that variable" + orLaunch
	case p.loads("libQt5Gui"), p.loads("libQt6Gui"):
		return "Qt has accessibility off; run `reprise doctor --switch-on` and start it again" + orLaunch
	case p.env.get("NO_AT_BRIDGE") == "1" && p.loads("libatk-bridge"):
		return "NO_AT_BRIDGE=1 turns its tree off; start it without that variable" + orLaunch
	case p.loads("resources.pak"):
		return "Chromium and Electron have accessibility off; start it with ACCESSIBILITY_ENABLED=1" + orLaunch
	case p.loads("libgtk-4") && p.env.get("GTK_A11Y") != "":
		return "GTK_A11Y turns its tree off; start it without that variable" + orLaunch
	case p.loads("libgtk-4"), p.loads("libatk-bridge"):
		return "it is still starting, or it started before this accessibility bus or on another; start it again" + orLaunch
	}
	return "it is not written with GTK, Qt, Swing or Chromium, the toolkits that offer a tree; " + usePixel
}
