package teach

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/verifier/learn"
)

// loop is a repeat that becomes the loop over a list parameter.
type loop struct {
	*repeat
	list string
	// fields gives, by its name in the first turn, the parameter that stands for a field in each turn.
	fields map[string][]string
	moving []int
}

// findLoops makes a loop of each repeat that leads up to a save, and learns the contracts again with its list.
func (c *compiler) findLoops() error {
	var stretch []*draft
	for _, d := range append(slices.Clone(c.drafts[c.setup:]), nil) {
		if d != nil && d.step.Saves == "" {
			stretch = append(stretch, d)
		} else {
			c.loopsIn(stretch)
			stretch = nil
		}
	}
	if slices.ContainsFunc(c.drafts, c.strayLine) {
		return errors.New(
			"the lines of the grid were not entered alike; record again, with the same steps for each line",
		)
	}
	if len(c.loops) == 0 || c.Evidence == nil {
		return nil
	}
	saves, err := learn.Learn(c.Evidence, c.listed(c.demonstration()))
	if err != nil {
		return err
	}
	for n, save := range saves[:min(len(saves), len(c.contracts))] {
		c.contracts[contractName(n)] = save.Contract
	}
	return nil
}

func (c *compiler) loopsIn(drafts []*draft) {
	r := longestRepeat(drafts)
	if r == nil {
		return
	}
	last := r.turns[len(r.turns)-1]
	c.loopsIn(drafts[:slices.Index(drafts, r.turns[0][0])])
	c.addLoop(r)
	c.loopsIn(drafts[slices.Index(drafts, last[len(last)-1])+1:])
}

// addLoop leaves a repeat alone when the person named a later turn's value for itself, or when a value
// of it is needed elsewhere.
func (c *compiler) addLoop(r *repeat) {
	moving, ok := c.placing(r)
	l := &loop{repeat: r, list: c.freeName("lines", ""), fields: map[string][]string{}, moving: moving}
	inside := r.drafts()
	outside := func(name string) bool {
		return slices.ContainsFunc(
			c.drafts,
			func(d *draft) bool { return !slices.Contains(inside, d) && slices.Contains(d.step.Params(), name) },
		)
	}
	for i, first := range r.turns[0] {
		for slot, field := range first.step.Params() {
			var names []string
			for _, d := range column(r.turns, i) {
				name := d.step.Params()[slot]
				_, named := c.Params[name]
				ok = ok && c.params[name].Type != bundles.Secret &&
					(name == field || !named && !outside(name) && !outside(field))
				names = append(names, name)
			}
			if !outside(field) {
				l.fields[field] = names
			}
		}
	}
	if !ok || len(l.fields) == 0 {
		return
	}
	c.params[l.list], c.loops = bundles.Param{Type: bundles.List}, append(c.loops, l)
	for _, names := range l.fields {
		c.unify(names)
	}
	for _, d := range inside {
		d.step.Each = l.list
	}
}

// unify gives a field's values one type: the first that reads them all, with text last. A price of 20
// looks like text until one of 12.50 stands beside it.
func (c *compiler) unify(names []string) {
	typed := map[string]string{}
	for _, name := range names {
		typed[name] = c.known(nil).Values.Text(bundles.Value{Param: name})
	}
	common := bundles.Param{Type: bundles.Text, Multiline: c.params[names[0]].Multiline}
	for _, name := range names {
		p := c.params[name]
		reads := !slices.ContainsFunc(
			names,
			func(other string) bool { _, err := p.Parse(typed[other]); return err != nil },
		)
		if reads && (common.Type == bundles.Text || p.Type == common.Type && p.Format != "") {
			common = p
		}
	}
	for _, name := range names {
		c.declare(name, common, typed[name])
	}
}

// listed moves the loops' values from a demonstration's parameters into its lists.
func (c *compiler) listed(demo learn.Demonstration) learn.Demonstration {
	all := slices.Clone(demo.Params)
	demo.Lists = map[string][][]learn.Param{}
	for _, l := range c.loops {
		items := make([][]learn.Param, len(l.turns))
		for _, field := range slices.Sorted(maps.Keys(l.fields)) {
			for turn, name := range l.fields[field] {
				p := all[slices.IndexFunc(all, func(p learn.Param) bool { return p.Name == name })]
				p.Name = field
				items[turn] = append(items[turn], p)
			}
			demo.Params = slices.DeleteFunc(
				demo.Params,
				func(p learn.Param) bool { return slices.Contains(l.fields[field], p.Name) },
			)
		}
		demo.Lists[l.list] = items
	}
	return demo
}

// foldLoops keeps each loop's first turn, with what is true of all of them.
func (c *compiler) foldLoops() {
	for _, l := range c.loops {
		var body []*draft
		for i := 0; len(l.links) > 0 && i < len(l.links[0]); i++ {
			d := c.merge(column(l.links, i), nil)
			d.step.SkipFirst, body = true, append(body, d)
		}
		for i := range l.turns[0] {
			d := c.merge(column(l.turns, i), c.cleared(l, i))
			if slices.Contains(l.moving, i) {
				d.step = d.step.Aimed(perItem(d.step.Target()))
			}
			body = append(body, d)
		}
		start := slices.Index(c.drafts, l.turns[0][0])
		c.drafts = slices.Replace(slices.Clone(c.drafts), start, start+len(l.drafts()), body...)
	}
	for _, l := range c.loops {
		for field, names := range l.fields {
			p := c.params[field]
			maps.DeleteFunc(c.params, func(name string, _ bundles.Param) bool { return slices.Contains(names, name) })
			p.List = l.list
			c.params[field] = p
		}
	}
}

// cleared is the sign that a turn's last step may have to show for it: its first field is empty again.
func (c *compiler) cleared(l *loop, i int) *bundles.Target {
	turn := l.turns[0]
	typed := slices.IndexFunc(turn, func(d *draft) bool { return d.Kind == bundles.Type && d.step.Into != nil })
	if i < len(turn)-1 || turn[i].fills() || typed < 0 || l.moving != nil {
		return nil
	}
	empty := *turn[typed].step.Into
	empty.Showing = &bundles.Value{}
	return &empty
}

// merge gives the first of the same step's drafts an expectation that held after each.
func (c *compiler) merge(same []*draft, sign *bundles.Target) *draft {
	first := &same[0].step
	alike, signs := true, []bundles.Step{{Expect: sign}}
	for _, d := range same {
		expected := bundles.Step{Expect: d.step.Expect, ExpectGone: d.step.ExpectGone}
		if expected.Expect != nil && expected.Expect.Of > 0 { // It counts lines.
			expected.Expect = nil
			d.step.Expect = nil
		}
		signs = append(signs, expected)
		alike = alike && shape(&expected) == shape(&signs[1])
		first.Transient = first.Transient || d.step.Transient
		first.Timeout = max(first.Timeout, d.step.Timeout)
	}
	if alike && (first.Expect != nil || first.ExpectGone != nil) {
		return same[0]
	}
	first.Expect = nil
	first.ExpectGone = nil
	for _, s := range signs {
		holds := !slices.ContainsFunc(
			same,
			func(d *draft) bool { return replay.Expected(c.Screens[d.After], &s, bundles.Values{}) != nil },
		)
		if (s.Expect != nil || s.ExpectGone != nil) && len(s.Params()) == 0 && holds {
			first.Expect = s.Expect
			first.ExpectGone = s.ExpectGone
			break
		}
	}
	return same[0]
}
