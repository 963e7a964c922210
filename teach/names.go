package teach

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// calling is the words that a field's parameter is named for. A field may have no label, or a whole tooltip for one.
func (c *compiler) calling(d *draft, label string) string {
	const mostWords = 5
	switch {
	case label == "":
		return c.continued(d)
	case len(target.Words(label)) > mostWords && c.node(d).Role != backends.RoleCell:
		return cmp.Or(c.public(d, c.screen(d).LabelBeside(d.Node)), label)
	}
	return label
}

// continued is the label of the nearest labelled field straight above a field, as "Address" is for its further lines.
func (c *compiler) continued(d *draft) string {
	screen := c.screen(d)
	own := c.node(d)
	nearest := -1
	for i, n := range screen.Nodes {
		above := n.Role == own.Role && n.Window == own.Window && n.Bounds.X == own.Bounds.X &&
			n.Bounds.W == own.Bounds.W &&
			n.Bounds.Y < own.Bounds.Y
		if above && (nearest < 0 || n.Bounds.Y > screen.Nodes[nearest].Bounds.Y) && screen.Label(i) != "" {
			nearest = i
		}
	}
	if nearest < 0 {
		return ""
	}
	return c.public(d, screen.Label(nearest))
}

// public is a text that was found by its place, without what may be a record's.
func (c *compiler) public(d *draft, text string) string {
	stretch, _ := c.known(nil).Stable(c.screen(d), text)
	return stretch
}

func slug(label string) string {
	return strings.ReplaceAll(strings.Join(target.Words(label), "_"), "+", "")
}

// freeName makes a parameter's name from a label.
func (c *compiler) freeName(label, fallback string) string {
	base := slug(label)
	if !bundles.ValidName(base) {
		base = fallback
	}
	for n, name := 2, base; ; n, name = n+1, fmt.Sprint(base, "_", n) {
		_, used := c.params[name]
		if _, named := c.Params[name]; !used && !named {
			return name
		}
	}
}
