package compile

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/walk"
	"github.com/reprise/reprise/replay/target"
)

// alignment lays a demonstration beside one of a flow's ways.
type alignment struct {
	way   bundles.Way
	shown *compiled
	// pairs are the steps that both have, in the way's order.
	pairs []pair
	// extras are the fields and reads that only the demonstration has, each with the way's step that it comes before.
	extras []pair
	// whole is set when the two go the same way to their ends. Otherwise they part at end.
	whole bool
	end   pair
}

// pair is a position among a way's steps, and one among a demonstration's.
type pair struct{ old, new int }

// bestAlignment picks the way that a demonstration follows furthest. Of several it prefers one that passes a test.
func bestAlignment(ways []bundles.Way, shown *compiled, suits func(bundles.Way) bool) *alignment {
	var best *alignment
	rank := func(a *alignment) []int {
		return []int{count(a.whole), len(a.pairs), count(suits(a.way)), -len(a.extras)}
	}
	for _, way := range ways {
		if a := align(way, shown); best == nil || slices.Compare(rank(a), rank(best)) > 0 {
			best = a
		}
	}
	return best
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// align walks the two in step. The fields of one form may come in any order, and either may lack some: a field that
// is passed over is one whose value is blank.
func align(way bundles.Way, shown *compiled) *alignment {
	a := walkInStep(way, shown)
	if !a.whole {
		a.part(a.end)
	}
	return a
}

func walkInStep(way bundles.Way, shown *compiled) *alignment {
	a := &alignment{way: way, shown: shown}
	for at := (pair{}); ; {
		at = a.alignForm(at)
		oldLeft := at.old < len(way.Steps)
		newLeft := at.new < len(shown.steps)
		switch {
		case oldLeft && newLeft && a.same(at):
			a.pairs = append(a.pairs, at)
			at = pair{at.old + 1, at.new + 1}
		case oldLeft && mayBeMissing(&way.Steps[at.old]):
			at.old++
		case oldLeft && newLeft && a.differsInText(at):
			a.pairs = append(a.pairs, at)
			at = pair{at.old + 1, at.new + 1}
		default:
			a.whole = !oldLeft && !newLeft
			a.end = at
			return a
		}
	}
}

// alignForm pairs the runs of fields and reads that start at a place, and gives the place after them.
func (a *alignment) alignForm(from pair) pair {
	to := from
	for to.old < len(a.way.Steps) && isEntry(&a.way.Steps[to.old]) {
		to.old++
	}
	for to.new < len(a.shown.steps) && isEntry(&a.shown.steps[to.new].step) {
		to.new++
	}
	taken := map[int]int{}
	for i := from.old; i < to.old; i++ {
		for j := from.new; j < to.new; j++ {
			if _, used := taken[j]; !used && a.same(pair{i, j}) {
				a.pairs = append(a.pairs, pair{i, j})
				taken[j] = i
				break
			}
		}
	}
	before := from.old
	for j := from.new; j < to.new; j++ {
		if i, paired := taken[j]; paired {
			before = i + 1
		} else {
			a.extras = append(a.extras, pair{before, j})
		}
	}
	return to
}

// isEntry reports whether a step only fills a field that it finds by itself, or reads one.
func isEntry(s *bundles.Step) bool {
	return (s.Value() != nil && !s.TypesAtFocus() || s.Read != nil) && !s.Sends()
}

// mayBeMissing reports whether a demonstration of the same way may lack a step.
func mayBeMissing(s *bundles.Step) bool {
	return s.If != nil || s.WaitFor != nil || s.HandOver != nil || s.Expand != nil
}

// same reports whether two steps do the same to the same element, whatever their values.
func (a *alignment) same(at pair) bool {
	old, d := &a.way.Steps[at.old], a.shown.steps[at.new]
	if old.Action() != d.step.Action() || (old.Each == "") != (d.step.Each == "") {
		return false
	}
	bare := func(s *bundles.Step) string {
		return strictyaml.Inline(
			bundles.Step{Press: s.Press, Holding: s.Holding, SwitchTab: s.SwitchTab, Column: s.Column},
		) +
			placeholders.ReplaceAllString(
				string(s.Open),
				"{}",
			)
	}
	if bare(old) != bare(&d.step) {
		return false
	}
	if targetShape(old.Target()) == targetShape(d.step.Target()) {
		return true
	}
	if old.Target() == nil || d.Node < 0 || len(old.Target().Params()) != len(d.step.Target().Params()) {
		return false
	}
	values := map[string]string{}
	for i, name := range old.Target().Params() {
		values[name] = a.shown.params.bound().Text(bundles.Value{Param: d.step.Target().Params()[i]})
	}
	found := target.Matches(d.before, old.Target(), bundles.NewValues(nil, values))
	return len(found) == 1 && (found[0] == d.Node || d.on(backends.RoleCell) && found[0] == d.node().Parent)
}

// targetShape words a target without the names of its parameters.
func targetShape(t *bundles.Target) string {
	if t == nil {
		return ""
	}
	var own bundles.Target
	_, _ = strictyaml.Decode("target", []byte(strictyaml.Inline(t)), &own) // It was just written.
	own.At = nil
	walk.Each(&own, func(v *bundles.Value) {
		if v.Param != "" {
			v.Param = "any"
		}
	})
	return strictyaml.Inline(own)
}

// differsInText reports whether two steps click two rows of one list, which the flow has taken for a place.
func (a *alignment) differsInText(at pair) bool {
	old, shown := a.way.Steps[at.old], a.shown.steps[at.new].step
	was, now := old.Target(), shown.Target()
	if old.Action() != shown.Action() || was == nil || now == nil || was.Role != backends.RoleRow {
		return false
	}
	if was.Showing == nil || was.Showing.Param != "" || now.Showing == nil {
		return false
	}
	other := *now
	other.Showing = was.Showing
	return was.Equal(&other) && align(restOf(a.way, at.old+1), restShown(a.shown, at.new+1)).whole
}

func restOf(way bundles.Way, from int) bundles.Way { return bundles.Way{Steps: way.Steps[from:]} }

func restShown(c *compiled, from int) *compiled {
	rest := *c
	rest.steps = c.steps[from:]
	return &rest
}

// part ends the alignment no later than a place, and where a flow can branch: before any field that only the
// demonstration has, outside loops, and before whatever is sent under a save that is yet to come.
func (a *alignment) part(limit pair) {
	a.whole = false
	for _, extra := range a.extras {
		limit.new = min(limit.new, extra.new)
	}
	a.extras = nil
	for {
		shared := slices.IndexFunc(a.pairs, func(p pair) bool { return p.old >= limit.old || p.new >= limit.new })
		if shared >= 0 {
			a.pairs = a.pairs[:shared]
		}
		a.end = pair{}
		for _, p := range a.pairs {
			a.end = pair{p.old + 1, max(a.end.new, p.new+1)}
		}
		for _, f := range a.way.Forks { // Steps that were passed over stay before a branch that is there.
			if f.Before > a.end.old && f.Before <= limit.old {
				a.end.old = f.Before
				break
			}
		}
		if a.end.new == len(a.pairs) && canBranch(a.way.Steps, a.end.old) &&
			canBranch(stepsOf(a.shown.steps), a.end.new) {
			return
		}
		limit = a.pairs[len(a.pairs)-1]
	}
}

func canBranch(steps []bundles.Step, before int) bool {
	flow := bundles.Flow{Steps: steps}
	for _, loop := range flow.Loops() {
		if loop.Start < before && before < loop.End {
			return false
		}
	}
	start := 0
	for _, save := range flow.Saves() {
		if save.Last < before && steps[save.Last].Saves != "" {
			start = save.Last + 1
		}
	}
	return !slices.ContainsFunc(steps[start:before], func(s bundles.Step) bool { return s.Sends() })
}

// names gives, for each of the demonstration's parameters that the flow has too, the flow's name for it. That is so for
// a step that both have, for a field with the same label on any way, and for the text that was searched for.
func (a *alignment) names(flow *bundles.Flow) map[string]string {
	names := map[string]string{}
	bind := func(shown, old []string) {
		for i := 0; i < len(shown) && len(shown) == len(old); i++ {
			if names[shown[i]] == "" && old[i] != "" && shown[i] != "" {
				names[shown[i]] = old[i]
			}
		}
	}
	for _, p := range a.pairs {
		old, shown := &a.way.Steps[p.old], &a.shown.steps[p.new].step
		bind([]string{shown.Subject(), shown.Each}, []string{old.Subject(), old.Each})
		bind(shown.Target().Params(), old.Target().Params())
		bind(shown.Open.Params(), old.Open.Params())
	}
	searched := maps.Clone(names)
	for _, d := range a.shown.steps {
		for _, old := range flow.Work() {
			free := !slices.Contains(slices.Collect(maps.Values(names)), old.Subject())
			if free && sameField(old, &d.step) {
				bind([]string{d.step.Subject(), d.step.Each}, []string{old.Subject(), old.Each})
			}
		}
	}
	values := a.shown.params.values
	for _, name := range slices.Sorted(maps.Keys(a.shown.declared)) {
		for _, shown := range slices.Sorted(maps.Keys(searched)) {
			if values[name] != "" && values[name] == values[shown] && picksBy(flow, searched[shown], a.shown, shown) {
				bind([]string{name}, []string{searched[shown]})
			}
		}
	}
	return names
}

// picksBy reports whether a flow picks a record by a parameter, or a demonstration does by its own name for it.
func picksBy(flow *bundles.Flow, name string, shown *compiled, own string) bool {
	inFlow := func(w bundles.Way) bool { return slices.Contains(bundles.Selecting(w.Steps), name) }
	return slices.ContainsFunc(flow.Ways(), inFlow) || slices.Contains(bundles.Selecting(stepsOf(shown.steps)), own)
}

// sameField reports whether two steps fill or read fields that are called alike.
func sameField(old, shown *bundles.Step) bool {
	caption := func(s *bundles.Step) string {
		if t := s.Target(); t != nil && (s.Value() != nil || s.Read != nil) {
			return target.Fold(t.Label + t.Name + t.Beside + t.Column + s.Column)
		}
		return ""
	}
	alike := old.Action() == shown.Action() && (old.Each == "") == (shown.Each == "")
	return alike && caption(old) != "" && caption(old) == caption(shown)
}
