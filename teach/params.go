package teach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// findParams makes a parameter of each value that was typed or picked.
func (c *compiler) findParams() error {
	for _, d := range c.drafts {
		if d.fills() {
			d.value = c.fillValue(d)
		}
	}
	named := slices.Sorted(maps.Keys(c.Params))
	var selectors []string // those that the person named and did not type, then those typed so far
	for _, name := range named {
		if _, typed := c.params[name]; !typed {
			c.declare(name, bundles.Param{Type: bundles.Text}, c.Params[name])
			selectors = append(selectors, name)
		}
	}
	unused := slices.Clone(selectors)
	for _, d := range c.drafts[c.setup:] {
		d.selectors = slices.Clone(selectors)
		if err := c.pick(d, named); err != nil {
			return err
		}
		if d.Kind == bundles.Type && d.value.Param != "" && !d.Secret && !slices.Contains(selectors, d.value.Param) {
			selectors = append(selectors, d.value.Param)
		}
		if t, err := c.targetOf(d); err == nil {
			unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(t.Params(), name) })
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("the value of --param %s was neither typed nor picked in the demonstration", unused[0])
	}
	return nil
}

func (c *compiler) declare(name string, p bundles.Param, value string) *bundles.Value {
	if old, ok := c.params[name]; ok {
		p.Multiline = p.Multiline && old.Multiline
	}
	if standard, err := p.Parse(value); err == nil {
		value = standard
	}
	c.params[name] = p
	c.values[name] = value
	return &bundles.Value{Param: name}
}

func (c *compiler) fillValue(d *draft) *bundles.Value {
	label := "password"
	if d.Node >= 0 {
		screen := c.screen(d)
		label = screen.Label(d.Node)
		if c.node(d).Role == backends.RoleCell {
			label = screen.Header(screen.Enclosing(d.Node, backends.RoleTable), c.node(d).Index)
		}
	}
	p := bundles.Param{Type: bundles.Choice, Choices: c.choices(d)}
	switch {
	case d.Secret:
		if slices.Contains(target.Words(label), "password") {
			label = "password" // The rest may be the user's name.
		}
		return c.declare(cmp.Or(d.Param, c.freeName(label, "password")), bundles.Param{Type: bundles.Secret}, "")
	case d.Kind == bundles.Check:
		return c.checkValue(d, label)
	case d.Kind == bundles.Type:
		p = c.infer(d.Text, c.node(d).Is(backends.Multiline))
	}
	if name, typed := c.named(d, label, p); name != "" {
		return c.declare(name, typed, d.Text)
	}
	if d.Text == "" {
		return &bundles.Value{}
	}
	return c.declare(c.freeName(c.calling(d, label), "text"), p, d.Text)
}

// named finds the parameter that the person gave this value to. Among several, the one called like the
// field wins, and then one not yet used.
func (c *compiler) named(d *draft, label string, p bundles.Param) (best string, typed bundles.Param) {
	least := 0
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		given, as := c.Params[name], p
		if format := formatOf(d.Text, given); format != "" && d.Kind == bundles.Type {
			as = bundles.Param{Type: bundles.Date, Format: strings.TrimPrefix(format, isoFormat)}
		}
		standard, err := as.Parse(given)
		if err != nil || !as.Same(standard, d.Text) && (p.Type != bundles.Choice || !strings.EqualFold(given, d.Text)) {
			continue
		}
		rank := 1
		if _, used := c.params[name]; strings.EqualFold(name, slug(label)) {
			rank = 0
		} else if used {
			rank = 2
		}
		if best == "" || rank < least {
			best = name
			typed = as
			least = rank
		}
	}
	return best, typed
}

// checkValue makes a checkbox a parameter only when the person named one for it: one called like the
// box, or else the only yes-or-no value that was not typed.
func (c *compiler) checkValue(d *draft, label string) *bundles.Value {
	state := strconv.FormatBool(d.Checked)
	var fitting []string
	for name, given := range c.Params {
		typed := slices.ContainsFunc(c.Actions, func(a Action) bool { return a.Text == given })
		if value, _ := bundles.ParseBoolean(given); value != state {
			continue
		}
		if strings.Contains(slug(label), strings.ToLower(name)) {
			return c.declare(name, bundles.Param{Type: bundles.Boolean}, state)
		}
		if _, used := c.params[name]; !used && !typed && given != "0" && given != "1" {
			fitting = append(fitting, name)
		}
	}
	if len(fitting) == 1 {
		return c.declare(fitting[0], bundles.Param{Type: bundles.Boolean}, state)
	}
	return &bundles.Value{Text: state}
}

// mostChoices is the longest list that is taken for a fixed one and not for a list of records.
const mostChoices = 12

func (c *compiler) choices(d *draft) []string {
	if len(d.Choices) > mostChoices || !slices.Contains(d.Choices, d.Text) {
		return nil
	}
	return d.Choices
}
