//go:build linux

package linux

import "strings"

// toolkit is what an application draws its windows with. wxWidgets and LibreOffice use GTK 3.
type toolkit int

const (
	otherToolkit toolkit = iota
	gtk3
	gtk4
	qt
	swing
	chromium // also Electron
)

// toolkitOf goes by what an application's root says of itself.
func toolkitOf(name, version string) toolkit {
	name = strings.ToLower(name)
	switch {
	case name == "gtk" && strings.HasPrefix(version, "3."):
		return gtk3
	case name == "gtk" && strings.HasPrefix(version, "4."):
		return gtk4
	case name == "qt":
		return qt
	case name == "j2se-access-bridge":
		return swing
	case name == "chromium":
		return chromium
	}
	return otherToolkit
}
