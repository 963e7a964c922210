package runner

import (
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner/wording"
)

// Proposed is wording.Proposed.
func Proposed(p *repair.Proposal) string { return wording.Proposed(p) }
