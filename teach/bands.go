package teach

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// bands gives each save its identity band, and marks the fields that are not part of its form.
func (c *compiler) bands() {
	drafts := c.drafts[c.setup:]
	flow := bundles.Flow{Steps: steps(drafts)}
	for _, save := range flow.Saves() {
		leading, d := drafts[save.Start:save.First], drafts[save.First]
		selecting := bundles.Selecting(flow.Steps[save.Start:save.First])
		d.step.Identity = c.band(d, leading, selecting)
		for _, name := range selecting {
			if !slices.Contains(d.step.Identity.Params(), name) {
				c.bandEarlier(leading, name)
			}
		}
		if len(d.step.Identity) == 0 {
			d.step.Identity = target.FormBand(c.screen(d), c.form(d), c.known(nil))
		}
		for i, field := range leading {
			field.step.Transient = field.fills() && !field.Secret && !c.stillHolds(field, leading[i+1:], d)
		}
	}
}

func steps(drafts []*draft) []bundles.Step {
	all := make([]bundles.Step, len(drafts))
	for i, d := range drafts {
		all[i] = d.step
	}
	return all
}

// form is an element of the form that an action is on.
func (c *compiler) form(d *draft) int { return max(d.Node, c.screen(d).TopDialog(), 0) }

func (c *compiler) band(d *draft, leading []*draft, selecting []string) bundles.Band {
	var echoes []backends.Ref
	for _, field := range leading {
		if field.fills() {
			echoes = append(echoes, c.node(field).Ref)
		}
	}
	return target.Band(c.screen(d), c.form(d), c.known(selecting), echoes)
}

// bandEarlier checks the record at the last step that still shows it, for a form that overwrites the
// very text by which the record was picked.
func (c *compiler) bandEarlier(leading []*draft, name string) {
	for i := len(leading) - 1; i >= 0; i-- {
		d := leading[i]
		if band := c.band(d, leading[:i], []string{name}); len(band) > 0 && (d.fills() || !d.picks) {
			d.step.Identity = append(d.step.Identity, band...)
			return
		}
		if d.picks {
			return
		}
	}
}

// stillHolds reports whether a field had its value at the save. One that is out of sight by then has,
// if only a change of tab hid it.
func (c *compiler) stillHolds(field *draft, between []*draft, save *draft) bool {
	screen := c.screen(save)
	i := screen.Find(c.node(field).Ref)
	if i < 0 {
		return slices.ContainsFunc(between, func(d *draft) bool { return c.node(d).Role == backends.RoleTab })
	}
	// The screen before a key may be a few keystrokes old.
	behind := !save.Held &&
		(field.Before == save.Before || field.Kind == bundles.Type && strings.HasPrefix(field.Text, screen.Text(i)) && len(between) <= 1)
	return behind || replay.Holds(&screen.Nodes[i], &field.step, c.known(nil).Values)
}
