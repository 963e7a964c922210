package browser

import "github.com/reprise/reprise/backends/browser/internal/devtools"

// Installed reports whether Chrome, Chromium or Edge is in one of its usual places.
func Installed() bool {
	_, err := devtools.Find()
	return err == nil
}
