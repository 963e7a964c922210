package replay

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
)

// filled is a field that must still hold its value when the form is saved.
type filled struct {
	step   bundles.Step
	ref    backends.Ref
	values bundles.Values
}

// fill puts a value into a field and reads it back.
func (d *Driver) fill(ctx context.Context, s *bundles.Step, el element) (err error) {
	switch s.Action() {
	case bundles.Choose:
		err = d.choose(ctx, s, el)
	case bundles.Check:
		err = d.check(ctx, s, el)
	default:
		err = d.typeInto(ctx, s, el)
	}
	d.hand.awaited = false
	ref := el.node().Ref
	d.filled = slices.DeleteFunc(d.filled, func(f filled) bool { return f.ref == ref })
	if err == nil && !s.Transient && d.values.Type(*s.Value()) != bundles.Secret {
		d.filled = append(d.filled, filled{*s, ref, d.values})
	}
	return err
}

// Holds reports whether a field shows what a step puts into it.
func Holds(n *backends.Node, s *bundles.Step, values bundles.Values) bool {
	if s.Check != nil {
		want, _ := bundles.ParseBoolean(values.Text(*s.Check))
		return strconv.FormatBool(n.Is(backends.Checked)) == want
	}
	return values.Same(*s.Value(), shown(n))
}

func shown(n *backends.Node) string {
	if n.Role == backends.RoleCell {
		return n.Name
	}
	return n.Value
}

func (d *Driver) differs(n *backends.Node, s *bundles.Step) *Stop {
	if s.Check != nil {
		return stopf(WrongValue, s.Into, "The %s should be set to %s, and is not.", spell(s.Into, d.values), d.values.Text(*s.Check))
	}
	return stopf(WrongValue, s.Into, "The %s should hold %.200q, and holds %.200q.", spell(s.Into, d.values), d.values.Text(*s.Value()), shown(n))
}

// readBack waits for a field to show its value.
func (d *Driver) readBack(ctx context.Context, s *bundles.Step, read func(context.Context) (backends.Node, error)) error {
	n, ok, err := d.watch(ctx, read, func(n *backends.Node) bool { return Holds(n, s, d.values) })
	if err == nil && !ok {
		return disturbed{d.differs(&n, s)}
	}
	return err
}

// formHolds reads each filled field again. One that is on another tab is read by its handle, and one
// that no longer exists belonged to an earlier form.
func (d *Driver) formHolds(ctx context.Context, screen *target.Screen) error {
	defer func(current bundles.Values) { d.values = current }(d.values)
	for _, f := range d.filled {
		d.values = f.values // Each line of a loop has its own.
		i := screen.Find(f.ref)
		if found := target.Matches(screen, f.step.Into, d.values); len(found) == 1 && (f.step.Into.Within == nil || !f.step.Into.Within.PerItem) && (i < 0 || screen.Nodes[i].Role == backends.RoleCell) {
			i = found[0]
		}
		var n backends.Node
		var err error
		if i >= 0 {
			n = screen.Nodes[i]
		} else if n, err = d.backend.Read(ctx, f.ref); errors.Is(err, backends.ErrGone) {
			continue
		} else if err != nil {
			return err
		}
		// On pixels it was read back when it was typed, and need only still look like that.
		resembles := screen.Inferred && f.step.Type != nil && vision.Resembles(d.values.Text(*f.step.Type), n.Value, false)
		if !resembles && !Holds(&n, &f.step, d.values) {
			return d.differs(&n, &f.step)
		}
	}
	return nil
}

// beforeSave puts the attempt on record. That takes a write to disk, so it looks once more afterwards.
func (d *Driver) beforeSave(ctx context.Context, s *bundles.Step, el element) error {
	if d.BeforeSave != nil {
		if err := d.BeforeSave(ctx); err != nil {
			return err
		}
	}
	screen, err := d.Look(ctx)
	if err != nil || screen == el.screen {
		return err
	}
	i := screen.Find(el.node().Ref)
	if i < 0 || screen.Nodes[i].Bounds != el.node().Bounds || screen.Nodes[i].Is(backends.Disabled) {
		return disturbed{stopf(Moving, s.Target(), "The form keeps changing.")}
	}
	return disturbance(errors.Join(Unblocked(screen, i, s.Target()), Identified(screen, s.Identity, d.values), d.formHolds(ctx, screen)))
}

func (d *Driver) check(ctx context.Context, s *bundles.Step, el element) error {
	if Holds(el.node(), s, d.values) {
		return nil
	}
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	return d.readBack(ctx, s, d.reader(el.node().Ref))
}

// choose opens a list of choices and clicks the one that shows the value.
func (d *Driver) choose(ctx context.Context, s *bundles.Step, el element) error {
	if Holds(el.node(), s, d.values) {
		return nil
	}
	// The middle of an editable list is its text, and only the arrow at its end opens it.
	if area := el.screen.Visible(el.index); hasTextbox(el) {
		el.point.X = area.X + area.W - area.H/3
	}
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	want := &bundles.Target{Role: backends.RoleOption, Showing: s.Choose}
	var option element
	var choices []string
	err := d.until(ctx, s, func(screen *target.Screen) error {
		choices = nil
		for _, i := range target.Matches(screen, &bundles.Target{Role: backends.RoleOption}, d.values) {
			choices = append(choices, strconv.Quote(screen.Nodes[i].Name))
		}
		if len(choices) == 0 {
			return stopf(Unexpected, want, "The list of choices did not open.%s", dialogNote(screen, s.Into, d.values))
		}
		i, err := d.resolve(ctx, screen, want)
		if err == nil {
			option, err = d.reach(ctx, screen, i, want)
		}
		return err
	})
	if err != nil {
		return d.abandonList(ctx, el, choices, err)
	}
	if err := d.send(ctx, option, backends.Click{At: option.point}); err != nil {
		return err
	}
	return d.readBack(ctx, s, d.reader(el.node().Ref))
}

func hasTextbox(el element) bool {
	return slices.ContainsFunc(el.screen.Nodes[el.index:el.screen.End(el.index)], func(n backends.Node) bool { return n.Role == backends.RoleTextbox })
}

// abandonList closes a list that lacks the value, since an open one holds the mouse, and says what it offered.
func (d *Driver) abandonList(ctx context.Context, el element, choices []string, err error) error {
	const listed = 12
	stop := asStop(ctx, err)
	if stop.Cause != NoRecord && stop.Cause != Missing {
		return stop
	}
	if len(choices) > listed {
		choices = append(choices[:listed], words.Count(len(choices)-listed, "other"))
	}
	stop = stopf(NoRecord, stop.Target, "The list does not offer %q exactly once. It offers %s.", d.values.Text(*stop.Target.Showing), words.List(choices))
	_ = d.send(ctx, el, backends.Chord{Key: backends.Escape}) // The missing choice is the news, whether or not this works.
	return stop
}
