package compile

import (
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

const (
	// slow is how long a step must have taken in the demonstration to get a timeout of its own, which
	// is then leeway times as long.
	slow   = time.Second
	leeway = 10
	// newKey, with a modifier, is the usual shortcut for a new record.
	newKey backends.Key = "n"
)

// addExpectations says for each step what follows it, and how long a slow one may take. A field's expectation
// is its own value, which replay reads back. The first setup drafts sign in, and get no timeouts.
func addExpectations(drafts []*draft, setup int, params *paramSet, on surface) {
	picked := false
	for i, d := range drafts {
		picked = picked || d.picksRecord
		var next *draft
		if i+1 < len(drafts) {
			next = drafts[i+1]
		}
		if needsExpectation(d, next) {
			e := effect{
				draft:     d,
				next:      next,
				rest:      drafts[i+1:],
				result:    screenLedTo(d, next),
				final:     drafts[len(drafts)-1].after,
				known:     params.known(d.step.Target().Params()),
				landmarks: on.landmarks(),
				picked:    picked,
			}
			d.step.Expect, d.step.ExpectGone = e.signs()
		}
		if d.Took <= slow || i < setup {
			continue
		}
		waiter := d
		if d.step.Expect == nil && d.step.ExpectGone == nil && next != nil {
			waiter = next
		}
		waiter.step.Timeout = min(int((leeway * d.Took).Seconds()), bundles.MaxTimeout)
	}
}

func needsExpectation(d, next *draft) bool {
	// An application may not ask for a second factor each time.
	handsOver := d.Kind == bundles.HandOver || next != nil && next.Kind == bundles.HandOver
	return !d.Fills() && !d.takes() && d.Kind != bundles.Expand && !handsOver
}

// screenLedTo is the screen that shows what a step did, and nothing of what the next one did.
func screenLedTo(d, next *draft) *target.Screen {
	switch {
	case next == nil:
		return d.after
	case next.Held || next.Fills() || next.Kind == bundles.Read:
		return next.before
	case d.Overtaken:
		return d.before
	}
	return d.after
}

// effect is what one step did to the screen.
type effect struct {
	// next is nil after the last step.
	draft, next *draft
	// rest are the steps from next on.
	rest []*draft
	// result is the screen that the step led to, and final the one on which the task ends.
	result, final *target.Screen
	known         target.Known
	landmarks     []backends.Role
	// picked is set once the flow has picked a record.
	picked bool
}

// signs picks the most telling sign that the step has worked: something that shows, something gone, or both.
func (e effect) signs() (shows, gone *bundles.Target) {
	before := e.draft.before
	gone = e.onlyOn(before, e.result, before.TopDialog())
	shows = e.onlyOn(e.result, before, e.result.TopDialog())
	if shows != nil || gone != nil {
		return shows, gone
	}
	signs := []func() *bundles.Target{e.blankLine, e.pickedRecord, e.blankForm, e.nextTarget, e.selectedTab, e.landmark}
	for _, sign := range signs {
		if t := sign(); t != nil {
			return t, nil
		}
	}
	return nil, nil
}

func (e effect) shows(s *target.Screen, t *bundles.Target) bool {
	return len(target.Matches(s, t, e.known.Values)) > 0
}

// onlyOn describes an element of one screen, when nothing on the other fits the description.
func (e effect) onlyOn(one, other *target.Screen, i int) *bundles.Target {
	if i < 0 {
		return nil
	}
	t, err := target.Describe(one, i, e.known)
	if err != nil || t.Of > 0 || e.shows(other, t) {
		return nil
	}
	return t
}

// pickedRecord expects the text that says which record is open.
func (e effect) pickedRecord() *bundles.Target {
	if !e.draft.picksRecord {
		return nil
	}
	var filled []backends.Ref
	for _, n := range e.draft.before.Nodes {
		if n.Role == backends.RoleTextbox && n.Value != "" {
			filled = append(filled, n.Ref)
		}
	}
	if band := target.Band(e.result, max(e.result.TopDialog(), 0), e.known, filled); len(band) > 0 {
		return &band[0]
	}
	return nil
}

// blankForm expects the first field of a new record to be empty, so that the last record is never typed over.
func (e effect) blankForm() *bundles.Target {
	next := e.next
	if e.picked || next == nil || next.Kind != bundles.Type || next.Secret {
		return nil
	}
	empty := next.on(backends.RoleTextbox) && next.node().Value == ""
	saysNew := e.draft.Chord.Key == newKey || lexicon.New.HasAny(target.Words(e.draft.node().Name))
	if !empty || !saysNew {
		return nil
	}
	return emptied(next.step.Into)
}

// blankLine expects a field of the line that a step adds to be as it began, so that no earlier line is typed over.
func (e effect) blankLine() *bundles.Target {
	var prompting *bundles.Target
	for _, d := range e.rest {
		if !d.inLine || !d.Fills() || e.draft.before.Find(d.node().Ref) >= 0 || !d.step.Into.OnNewLine() {
			break
		}
		t := emptied(d.step.Into)
		t.Showing.Text = d.node().Value
		switch {
		case !d.on(backends.RoleTextbox, backends.RoleCombobox):
		case t.Showing.Text == "":
			return t
		case prompting == nil && !hasDigit(t.Showing.Text) && d.on(backends.RoleCombobox):
			prompting = t
		}
	}
	return prompting
}

// emptied is a field's target that fits only while the field is empty.
func emptied(field *bundles.Target) *bundles.Target {
	t := *field
	t.Showing = &bundles.Value{}
	return &t
}

// nextTarget expects the next step's target, if that is new and the same in every run.
func (e effect) nextTarget() *bundles.Target {
	if e.next == nil {
		return nil
	}
	t := e.next.step.Target()
	if t == nil {
		return nil
	}
	varies := len(t.Params()) > 0 || e.next.takes() && t.Role == backends.RoleCell || t.Role == backends.RoleRow ||
		t.OnNewLine() ||
		t.Of > 0
	onlyForActing := t.At != nil || t.Picture != ""
	if varies || onlyForActing || e.shows(e.draft.before, t) {
		return nil
	}
	return t
}

func (e effect) selectedTab() *bundles.Target {
	t := e.draft.step.Target()
	if t == nil || t.Role != backends.RoleTab {
		return nil
	}
	selected := *t
	selected.Selected = true
	if !e.shows(e.result, &selected) {
		return nil
	}
	return &selected
}

// onField reports whether an element is drawn on a field, as the button that clears one is while the pointer is there.
func onField(s *target.Screen, n *backends.Node) bool {
	return slices.ContainsFunc(s.Nodes, func(field backends.Node) bool {
		takesValue := field.Role == backends.RoleTextbox || field.Role == backends.RoleCombobox
		return takesValue && n.Role == backends.RoleButton && choice.Near(field.Bounds, n.Bounds, n.Bounds.W/2) &&
			n.Bounds.H < field.Bounds.H && n.Bounds.W < 2*field.Bounds.H
	})
}

// landmark picks something that appeared and is still there when the task ends. A second run starts
// from that screen, where a step may find its work done and change nothing.
func (e effect) landmark() *bundles.Target {
	before := e.draft.before
	for _, role := range e.landmarks {
		for i := range e.result.Nodes {
			n := &e.result.Nodes[i]
			appeared := n.Role == role && n.Name != "" && before.Find(n.Ref) < 0
			if !appeared || e.result.Enclosing(i, backends.RoleTable) >= 0 || onField(e.result, n) {
				continue
			}
			if t := e.onlyOn(e.result, before, i); t != nil && t.Name != "" && !target.Dated(t) && e.shows(e.final, t) {
				return t
			}
		}
	}
	return nil
}
