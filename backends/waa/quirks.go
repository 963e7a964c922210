package waa

import "github.com/reprise/reprise/backends"

// Quirks are GTK's, since Reprise's own server may serve a Linux desktop.
func (*relay) Quirks() backends.Quirks { return backends.GTKQuirks() }
