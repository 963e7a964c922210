package runner

import (
	"cmp"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner/wording"
)

// Proposed is wording.Proposed.
func Proposed(p *repair.Proposal) string { return wording.Proposed(p) }

func (item Item) merged() Item {
	item.Write.Key = cmp.Or(item.Key, item.Write.Key)
	return item
}
