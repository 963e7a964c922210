package replay

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
)

// choose opens a list of choices and clicks the one that shows the value.
//
// An open list may give the option under the pointer as its value, and Win32's keeps that when it is
// closed with nothing picked, although the application was never told. So a choice counts only once
// our click has closed the list, and what a list shows after a failed try counts for nothing.
func (d *Driver) choose(ctx context.Context, s *bundles.Step, el element) error {
	n := el.node()
	open := n.Is(backends.Expanded) && holdsRole(el, backends.RoleOption)
	doubted := slices.ContainsFunc(d.filled, func(f filled) bool { return f.ref == n.Ref && f.doubted })
	if !open && !doubted && Holds(n, s, d.values) {
		return nil
	}
	if n.Role == backends.RoleCell {
		return d.chooseInCell(ctx, s, el)
	}
	// The middle of an editable list is its text, and only the arrow at its end opens it.
	if area := el.screen.Visible(el.index); holdsRole(el, backends.RoleTextbox) {
		el.point.X = area.X + area.W - area.H/3
	}
	if !open {
		if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
			return err
		}
	}
	if err := d.pick(ctx, s, el); err != nil {
		return err
	}
	return d.readBack(ctx, s, d.reader(n.Ref))
}

// pick clicks the step's value in a list that is opening, and waits for the list to close.
func (d *Driver) pick(ctx context.Context, s *bundles.Step, list element) error {
	option, err := d.option(ctx, s, list)
	if err != nil {
		return err
	}
	if err := d.send(ctx, option, backends.Click{At: option.point}); err != nil {
		return err
	}
	return d.listClosed(ctx, s, option.point)
}

func holdsRole(el element, role backends.Role) bool {
	return slices.ContainsFunc(
		el.screen.Nodes[el.index:el.screen.End(el.index)],
		func(n backends.Node) bool { return n.Role == role },
	)
}

// option waits for an open list to offer the step's value.
func (d *Driver) option(ctx context.Context, s *bundles.Step, list element) (option element, err error) {
	want := &bundles.Target{Role: backends.RoleOption, Showing: s.Choose}
	var choices []string
	err = d.until(ctx, s, func(screen *target.Screen) error {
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
		return option, d.abandonList(ctx, list, choices, err)
	}
	return option, nil
}

// listClosed waits until no option lies where one was clicked. A list may give it a new handle meanwhile.
func (d *Driver) listClosed(ctx context.Context, s *bundles.Step, clicked backends.Point) error {
	stuck := stopf(
		WrongValue,
		s.Into,
		"The %s stays open, so it has not taken %q.",
		spell(s.Into, d.values),
		d.values.Text(*s.Choose),
	)
	err := d.until(ctx, s, func(screen *target.Screen) error {
		for i := range screen.Nodes {
			if screen.Nodes[i].Role == backends.RoleOption && screen.Visible(i).Contains(clicked) {
				return stuck
			}
		}
		return nil
	})
	if errors.Is(err, stuck) {
		return disturbed{stuck}
	}
	return err
}

// doubtChoices has every choice on a form made again, since an earlier run may have failed at one.
func (d *Driver) doubtChoices(screen *target.Screen) {
	for _, n := range screen.Nodes {
		if n.Role == backends.RoleCombobox {
			d.filled = append(d.filled, filled{ref: n.Ref, doubted: true})
		}
	}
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
	stop = stopf(
		NoRecord,
		stop.Target,
		"The list does not offer %q exactly once. It offers %s.",
		d.values.Text(*stop.Target.Showing),
		words.List(choices),
	)
	_ = d.send(
		ctx,
		el,
		backends.Chord{Key: backends.Escape},
	) // The missing choice is the news, whether or not this works.
	return stop
}
