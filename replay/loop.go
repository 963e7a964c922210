package replay

import (
	"context"
	"slices"

	"github.com/reprise/reprise/bundles"
)

// turn is one doing of a step, with the values for it.
type turn struct {
	Position
	values bundles.Values
}

// course lists a leg's steps as they are to be done, those of a loop once for each item.
func (r *run) course(l *leg) []turn {
	flow := &r.Bundle.Flow
	var turns []turn
	add := func(i int, list string, values bundles.Values) {
		at := Position{Step: i + 1, Of: len(flow.Steps), List: list, Item: values.Item()}
		if r.ahead(l, at) && (at.Item != 1 || !flow.Steps[i].SkipFirst) {
			turns = append(turns, turn{at, values})
		}
	}
	loops := flow.Loops()
	for i := 0; i < l.end; i++ {
		at := slices.IndexFunc(loops, func(loop bundles.Loop) bool { return loop.Start == i })
		if at < 0 {
			add(i, "", r.Values)
			continue
		}
		loop := loops[at]
		for n, item := range r.Values.Items(loop.List) {
			for j, values := loop.Start, r.Values.At(n+1, item); j < loop.End; j++ {
				add(j, loop.List, values)
			}
		}
		i = loop.End - 1
	}
	return turns
}

// ahead reports whether a step is still to be done. A run that goes on inside a loop finishes the item
// that it stopped on, and does the later ones whole.
func (r *run) ahead(l *leg, at Position) bool {
	if r.After != nil && at.List != "" && len(r.After.Steps) > 0 {
		if stopped := r.After.Steps[len(r.After.Steps)-1]; at.List == stopped.List && at.Item != stopped.Item &&
			r.Saves == r.After.Saves {
			return at.Item > stopped.Item
		}
	}
	return at.Step > l.start
}

// use gives the driver the values for a turn.
func (r *run) use(ctx context.Context, l *leg, t turn) *Stop {
	changed := t.values.Item() != r.Driver.values.Item()
	r.Driver.values = t.values
	if changed {
		return r.vouch(ctx, l)
	}
	return nil
}

// Values are those that the driver last worked with. In a loop they hold the item's fields.
func (d *Driver) Values() bundles.Values { return d.values }

// loops reports whether a leg has a loop.
func (r *run) loops(l *leg) bool {
	return slices.ContainsFunc(r.Bundle.Flow.Steps[l.start:l.end], func(s bundles.Step) bool { return s.Each != "" })
}
