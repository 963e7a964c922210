package browser

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// dropTooltips takes the links that show no text out of a column's header, since their tooltips come and go as the
// column is sorted. The text with them becomes the header's label.
func dropTooltips(r *reading, header *outline.Item) {
	isIcon := func(it *outline.Item) bool {
		e, ok := r.elements[it.Ref]
		if !ok || it.Role != backends.RoleLink {
			return false
		}
		return it.Name == e.frame.attribute(e.node, "title") || it.Name == e.frame.attribute(e.node, "aria-label")
	}
	shown := outline.Item{Children: slices.DeleteFunc(header.Content(), isIcon)}
	all := header.Texts()
	if texts := shown.Texts(); len(texts) > 0 && len(texts) < len(all) {
		header.Label = strings.Join(all, " ")
		header.Children = shown.Children
	}
}
