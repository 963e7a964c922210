package replay

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// NewRequired returns a *Stop when the screen has an empty field that is marked as required and that
// the demonstration did not have. Saving would at best be refused, and at worst store half a record.
func NewRequired(screen *target.Screen, recorded []bundles.Outline) error {
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		field := n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox
		if !field || len(recorded) == 0 || n.Value != "" || n.Is(backends.Hidden|backends.Disabled|backends.Secret) {
			continue
		}
		label := screen.Label(i)
		if !n.Is(backends.Required) && !strings.Contains(label, "*") && !lexicon.Required.HasAny(target.Words(label)) {
			continue
		}
		if !slices.ContainsFunc(recorded, func(o bundles.Outline) bool {
			return slices.ContainsFunc(o.Nodes, func(old backends.Node) bool {
				return target.Fold(old.Label) == target.Fold(label) && old.Role == n.Role
			})
		}) {
			return stopf(
				NewField,
				nil,
				"The form has a new required field, %q, and the flow has no value for it.",
				strings.Trim(label, " :*"),
			)
		}
	}
	return nil
}
