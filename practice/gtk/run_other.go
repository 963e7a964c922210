//go:build !linux

package gtk

import (
	"errors"

	"github.com/reprise/reprise/practice/ui"
)

// Run reports that there is no GTK face on this system.
func Run(ui.App, func()) error {
	return errors.New("the practice app's GTK window needs Linux; add --web to serve it to a browser")
}

// Installed is false, since the GTK face is for Linux.
func Installed() bool { return false }
