package replay

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/replay/target"
)

// filled is a field that must still hold its value when the form is saved.
type filled struct {
	step   bundles.Step
	ref    backends.Ref
	values bundles.Values
	// doubted marks instead a list of choices whose text may not be what the application has.
	doubted bool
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
	switch {
	case err != nil && s.Choose != nil:
		d.filled = append(d.filled, filled{ref: ref, doubted: true})
	case err == nil && !s.Transient && d.values.Type(*s.Value()) != bundles.Secret:
		d.filled = append(d.filled, filled{step: *s, ref: ref, values: d.values})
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
		return stopf(
			WrongValue,
			s.Into,
			"The %s should be set to %s, and is not.",
			spell(s.Into, d.values),
			d.values.Text(*s.Check),
		)
	}
	return stopf(
		WrongValue,
		s.Into,
		"The %s should hold %.200q, and holds %.200q.",
		spell(s.Into, d.values),
		d.values.Text(*s.Value()),
		shown(n),
	)
}

// readBack waits for a field to show its value.
func (d *Driver) readBack(
	ctx context.Context,
	s *bundles.Step,
	read func(context.Context) (backends.Node, error),
) error {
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
		if f.doubted {
			continue
		}
		d.values = f.values // Each line of a loop has its own.
		i := screen.Find(f.ref)
		if found := target.Matches(
			screen,
			f.step.Into,
			d.values,
		); len(found) == 1 && (f.step.Into.Within == nil || !f.step.Into.Within.PerItem) &&
			(i < 0 || screen.Nodes[i].Role == backends.RoleCell) {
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
		resembles := screen.Inferred && f.step.Type != nil &&
			vision.Resembles(d.values.Text(*f.step.Type), n.Value, false)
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
	return disturbance(
		errors.Join(
			Unblocked(screen, i, s.Target()),
			Identified(screen, s.Identity, d.values),
			d.formHolds(ctx, screen),
		),
	)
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
