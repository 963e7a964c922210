package compile

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
)

var errUnlikeLines = errors.New(
	"the lines of the grid were not entered alike; record again, with the same steps for each line",
)

// loop is a repeat that becomes the loop over a list parameter.
type loop struct {
	*repeat
	list string
	// fields gives, by its name in the first turn, the parameter that stands for a field in each turn.
	fields map[string][]string
	// moving lists the steps of a turn whose target moves down with each line.
	moving []int
}

// findLoops makes a loop of each repeat between two saves. It declares the loop's list, and names that in
// each of its steps.
func findLoops(setup, steps []*draft, params *paramSet) ([]*loop, error) {
	all := slices.Concat(setup, steps)
	var loops []*loop
	for _, stretch := range betweenSaves(steps) {
		for _, r := range findRepeats(stretch) {
			if l := newLoop(r, all, params); l != nil {
				l.declare(params)
				loops = append(loops, l)
			}
		}
	}
	if slices.ContainsFunc(all, onStrayLine) {
		return nil, errUnlikeLines
	}
	return loops, nil
}

// betweenSaves cuts drafts at each save, which is left out.
func betweenSaves(drafts []*draft) [][]*draft {
	var stretches [][]*draft
	start := 0
	for i, d := range drafts {
		if d.step.Saves != "" {
			stretches = append(stretches, drafts[start:i])
			start = i + 1
		}
	}
	return append(stretches, drafts[start:])
}

// onStrayLine reports whether a draft is on a grid's second or later line outside any loop, where nothing
// says which line it is.
func onStrayLine(d *draft) bool {
	return d.onNewLine && d.step.Each == "" && d.before.Nodes[d.enclosing(backends.RoleTable)].Rows > 1
}

// newLoop gives nil for a repeat that must stay as it was shown: the person named a later turn's value for
// itself, or a value of it is needed elsewhere among all the drafts.
func newLoop(r *repeat, all []*draft, params *paramSet) *loop {
	moving, ok := r.movingSteps(params.bound())
	if !ok {
		return nil
	}
	outside := paramsOutside(r, all)
	l := &loop{repeat: r, list: params.freeName("lines", ""), fields: map[string][]string{}, moving: moving}
	for i, first := range r.turns[0] {
		for slot, field := range first.step.Params() {
			var names []string
			for _, d := range sameStep(r.turns, i) {
				name := d.step.Params()[slot]
				needed := name != field && (params.isNamed(name) || outside[name] || outside[field])
				if needed || params.declared[name].Type == bundles.Secret {
					return nil
				}
				names = append(names, name)
			}
			if !outside[field] {
				l.fields[field] = names
			}
		}
	}
	if len(l.fields) == 0 {
		return nil
	}
	return l
}

// paramsOutside is the set of parameters that the drafts outside a repeat refer to.
func paramsOutside(r *repeat, all []*draft) map[string]bool {
	start, end := r.bounds(all)
	used := map[string]bool{}
	for _, d := range slices.Concat(all[:start], all[end:]) {
		for _, name := range d.step.Params() {
			used[name] = true
		}
	}
	return used
}

func (l *loop) fieldNames() []string { return slices.Sorted(maps.Keys(l.fields)) }

func (l *loop) declare(params *paramSet) {
	params.declared[l.list] = bundles.Param{Type: bundles.List}
	for _, field := range l.fieldNames() {
		params.unify(l.fields[field])
	}
	for _, d := range l.drafts() {
		d.step.Each = l.list
	}
}

// holds reports whether a parameter stands for a field of the loop in some turn.
func (l *loop) holds(name string) bool {
	for _, names := range l.fields {
		if slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// items arranges the loop's values for the learner, a turn to an item.
func (l *loop) items(values []learn.Param) [][]learn.Param {
	items := make([][]learn.Param, len(l.turns))
	for _, field := range l.fieldNames() {
		for turn, name := range l.fields[field] {
			p := values[slices.IndexFunc(values, func(p learn.Param) bool { return p.Name == name })]
			p.Name = field
			items[turn] = append(items[turn], p)
		}
	}
	return items
}

// body is the loop's links and its first turn, with what is true of all turns.
func (l *loop) body() []*draft {
	var body []*draft
	if len(l.links) > 0 {
		for i := range l.links[0] {
			d := merge(sameStep(l.links, i), nil)
			d.step.SkipFirst = true
			body = append(body, d)
		}
	}
	for i := range l.turns[0] {
		d := merge(sameStep(l.turns, i), l.clearedForm(i))
		if slices.Contains(l.moving, i) {
			d.step = d.step.Aimed(perItem(d.step.Target()))
		}
		body = append(body, d)
	}
	return body
}

// clearedForm is the sign that a turn's last step may have to show for it: its first field is empty again.
func (l *loop) clearedForm(i int) *bundles.Target {
	turn := l.turns[0]
	typed := slices.IndexFunc(turn, func(d *draft) bool { return d.Kind == bundles.Type && d.step.Into != nil })
	if i < len(turn)-1 || turn[i].Fills() || typed < 0 || l.moving != nil {
		return nil
	}
	return emptied(turn[typed].step.Into)
}

// learnWithLists learns the contracts again, with the loops' values as lists.
func learnWithLists(
	evidence *learn.Capture,
	facts learn.Demonstration,
	loops []*loop,
	contracts []*contract.Contract,
) ([]*contract.Contract, error) {
	values := slices.Clone(facts.Params)
	facts.Lists = map[string][][]learn.Param{}
	for _, l := range loops {
		facts.Lists[l.list] = l.items(values)
		facts.Params = slices.DeleteFunc(facts.Params, func(p learn.Param) bool { return l.holds(p.Name) })
	}
	learned, err := learn.Learn(evidence, facts)
	if err != nil {
		return nil, err
	}
	contracts = slices.Clone(contracts)
	for n := range min(len(learned), len(contracts)) {
		contracts[n] = learned[n].Contract
	}
	return contracts, nil
}

// foldLoops replaces each loop's turns with its body.
func foldLoops(drafts []*draft, loops []*loop) []*draft {
	for _, l := range loops {
		start, end := l.bounds(drafts)
		drafts = slices.Concat(drafts[:start], l.body(), drafts[end:])
	}
	return drafts
}

// foldParams replaces the parameters of each loop's turns with the fields of its list.
func foldParams(declared map[string]bundles.Param, loops []*loop) map[string]bundles.Param {
	folded := maps.Clone(declared)
	for _, l := range loops {
		maps.DeleteFunc(folded, func(name string, _ bundles.Param) bool { return l.holds(name) })
		for field := range l.fields {
			p := declared[field]
			p.List = l.list
			folded[field] = p
		}
	}
	return folded
}

// merge makes one draft of the same step of each turn, with an expectation that held after each. Preferred
// is tried first when the turns' own differ.
func merge(same []*draft, preferred *bundles.Target) *draft {
	merged := *same[0]
	var own []bundles.Step
	for _, d := range same {
		expected := bundles.Step{Expect: d.step.Expect, ExpectGone: d.step.ExpectGone}
		if expected.Expect != nil && expected.Expect.Of > 0 { // It counts lines.
			expected.Expect = nil
		}
		own = append(own, expected)
		merged.step.Transient = merged.step.Transient || d.step.Transient
		merged.step.Timeout = max(merged.step.Timeout, d.step.Timeout)
	}
	common := own[0]
	differs := func(s bundles.Step) bool { return shape(&s) != shape(&own[0]) }
	if !expectsAnything(common) || slices.ContainsFunc(own, differs) {
		common = firstTrueOfAll(append([]bundles.Step{{Expect: preferred}}, own...), same)
	}
	merged.step.Expect = common.Expect
	merged.step.ExpectGone = common.ExpectGone
	return &merged
}

func expectsAnything(s bundles.Step) bool { return s.Expect != nil || s.ExpectGone != nil }

// firstTrueOfAll picks the first expectation that names no parameter and held after each of some drafts.
func firstTrueOfAll(expectations []bundles.Step, drafts []*draft) bundles.Step {
	for _, s := range expectations {
		fails := func(d *draft) bool { return driver.Expected(d.after, &s, bundles.Values{}) != nil }
		if expectsAnything(s) && len(s.Params()) == 0 && !slices.ContainsFunc(drafts, fails) {
			return s
		}
	}
	return bundles.Step{}
}
