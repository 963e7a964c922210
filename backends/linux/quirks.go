//go:build linux

package linux

import "github.com/reprise/reprise/backends"

// Quirks are GTK's, since many Linux applications are written with it.
func (*Backend) Quirks() backends.Quirks { return backends.GTKQuirks() }
