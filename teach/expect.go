package teach

import (
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

const (
	// slow is how long a step must have taken in the demonstration to get a timeout of its own, which
	// is then leeway times as long.
	slow   = time.Second
	leeway = 10
)

// change is what one step did to the screen.
type change struct {
	*compiler
	step, next    *draft // next is nil after the last step
	before, after *target.Screen
	known         target.Known
	// picked is set once the flow has picked a record.
	picked bool
}

// expectations says for each step what follows it. A field's is its own value, which replay reads back.
func (c *compiler) expectations() {
	picked := false
	for i, d := range c.drafts {
		picked = picked || d.picks
		ch := change{
			compiler: c,
			step:     d,
			before:   c.screen(d),
			after:    c.Screens[d.After],
			known:    c.known(d.step.Target().Params()),
			picked:   picked,
		}
		if i+1 < len(c.drafts) {
			ch.next = c.drafts[i+1]
			if ch.next.Held || ch.next.fills() {
				ch.after = c.screen(ch.next)
			} else if d.Overtaken {
				ch.after = ch.before
			}
		}
		// An application may not ask for a second factor each time.
		handed := d.Kind == bundles.HandOver || ch.next != nil && ch.next.Kind == bundles.HandOver
		if !d.fills() && d.Kind != bundles.Expand && !handed {
			ch.expect()
		}
		waits := d
		if d.step.Expect == nil && d.step.ExpectGone == nil && ch.next != nil {
			waits = ch.next
		}
		if d.Took > slow && i >= c.setup {
			waits.step.Timeout = min(int((leeway * d.Took).Seconds()), bundles.MaxTimeout)
		}
	}
}

// expect picks the most telling sign that the step has worked.
func (ch change) expect() {
	s := &ch.step.step
	s.ExpectGone = ch.closedDialog()
	for _, sign := range []func() *bundles.Target{ch.openedDialog, ch.pickedRecord, ch.blankForm, ch.nextTarget, ch.selection, ch.newcomer} {
		s.Expect = sign()
		if s.Expect != nil || s.ExpectGone != nil {
			return
		}
	}
}

func (ch change) shows(s *target.Screen, t *bundles.Target) bool {
	return len(target.Matches(s, t, ch.known.Values)) > 0
}

// fresh describes an element of one screen, when nothing on the other fits the description.
func (ch change) fresh(in, other *target.Screen, i int) *bundles.Target {
	if i < 0 {
		return nil
	}
	t, err := target.Describe(in, i, ch.known)
	if err != nil || t.Of > 0 || ch.shows(other, t) {
		return nil
	}
	return t
}

func (ch change) openedDialog() *bundles.Target {
	return ch.fresh(ch.after, ch.before, ch.after.TopDialog())
}

func (ch change) closedDialog() *bundles.Target {
	return ch.fresh(ch.before, ch.after, ch.before.TopDialog())
}

func (ch change) pickedRecord() *bundles.Target {
	if !ch.step.picks {
		return nil
	}
	var echoes []backends.Ref
	for _, n := range ch.before.Nodes {
		if n.Role == backends.RoleTextbox && n.Value != "" {
			echoes = append(echoes, n.Ref)
		}
	}
	if band := target.Band(ch.after, max(ch.after.TopDialog(), 0), ch.known, echoes); len(band) > 0 {
		return &band[0]
	}
	return nil
}

// blankForm expects the first field of a new record to be empty, so that the last record is never typed over.
func (ch change) blankForm() *bundles.Target {
	next := ch.next
	if ch.picked || next == nil || next.Kind != bundles.Type || ch.node(next).Role != backends.RoleTextbox ||
		next.Secret ||
		ch.node(next).Value != "" {
		return nil
	}
	name := ch.node(ch.step).Name
	if ch.step.Chord.Key != "n" && !lexicon.New.HasAny(target.Words(name)) {
		return nil
	}
	t := *next.step.Into
	t.Showing = &bundles.Value{}
	return &t
}

func (ch change) nextTarget() *bundles.Target {
	if ch.next == nil {
		return nil
	}
	t := ch.next.step.Target()
	if t == nil || len(t.Params()) > 0 || t.Role == backends.RoleRow || t.Within != nil && t.Within.PerItem ||
		t.At != nil ||
		t.Picture != "" ||
		ch.shows(ch.before, t) {
		return nil
	}
	return t
}

func (ch change) selection() *bundles.Target {
	if t := ch.step.step.Target(); t != nil && t.Role == backends.RoleTab {
		selected := *t
		selected.Selected = true
		if ch.shows(ch.after, &selected) {
			return &selected
		}
	}
	return nil
}

// newcomer picks something that appeared and is still there when the task ends. A second run starts
// from that screen, where a step may find its work done and change nothing.
func (ch change) newcomer() *bundles.Target {
	last := ch.Screens[ch.drafts[len(ch.drafts)-1].After]
	roles := []backends.Role{backends.RoleHeading, backends.RoleTab, backends.RoleButton}
	if last.Inferred {
		roles = roles[:1] // On pixels a tab or a tooltip may pass for a button, and not always.
	}
	for _, role := range roles {
		for i := range ch.after.Nodes {
			if n := &ch.after.Nodes[i]; n.Role != role || n.Name == "" || ch.before.Find(n.Ref) >= 0 ||
				ch.after.Enclosing(i, backends.RoleTable) >= 0 {
				continue
			}
			if t := ch.fresh(ch.after, ch.before, i); t != nil && t.Name != "" && ch.shows(last, t) {
				return t
			}
		}
	}
	return nil
}
