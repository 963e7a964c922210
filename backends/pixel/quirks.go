package pixel

import "github.com/reprise/reprise/backends"

// Quirks are GTK's, since a picture does not say which toolkit drew it.
func (*Backend) Quirks() backends.Quirks { return backends.GTKQuirks() }
