package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner/hold"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/wording"
)

// Teacher prepares for a person to show the fix for a run: at the step that stopped, or at the given
// one, counted from one.
func Teacher(ctx context.Context, shared bundles.SharedStore, r *Record, step int) (repair.Request, error) {
	if err := teachable(r, step); err != nil {
		return repair.Request{}, err
	}
	bundle, err := bundles.Open(ctx, shared, r.Bundle)
	if err != nil {
		return repair.Request{}, err
	}
	if bundle, err = bundle.Along(r.Route()); err != nil {
		return repair.Request{}, err
	}
	return requestFor(r, bundle, step)
}

// TakeOver lets a run go that is being held, since a person takes over its form. If the form is in the run's own
// browser, it gives a backend for that, and the run ends when the backend is closed. Otherwise it gives nil.
func TakeOver(ctx context.Context, home string, r *Record, flow *bundles.Flow) (backends.Backend, error) {
	held, err := hold.Dial(ctx, home, r.ID)
	if err != nil {
		return nil, nil
	}
	reply, _ := held.Ask(ctx, hold.Request{Op: hold.Borrow}) // It has ended either way.
	if len(reply.Tabs) == 0 {
		_ = held.Close()
		return nil, nil
	}
	return screens.Borrow(ctx, flow, held.Line(), reply.Tabs)
}

func teachable(r *Record, step int) error {
	switch {
	case !r.Profile.MayStoreData():
		return errors.New("a regulated run keeps none of its values, so it cannot be taught; " +
			"run the item under the standard profile, or record the task again")
	case step != 0:
		return nil
	case r.StoppedAt == nil || r.Outcome != replay.Halted && !r.haltedInTurn():
		return fmt.Errorf("run %s did not halt at a step; %s", r.ID, wording.NameTheStep)
	case r.Cause == driver.WrongRecord:
		return errors.New("the run stopped on the wrong record, and no fix is made for that")
	}
	return nil
}

func requestFor(r *Record, bundle *bundles.Bundle, step int) (repair.Request, error) {
	flow := &bundle.Flow
	values := r.found().AddTo(bundles.NewValues(flow.Params, r.Params))
	request := repair.Request{
		Setting: repair.Setting{Bundle: bundle, Values: values, Profile: r.Profile},
		At:      bundles.Place{Index: step - 1},
		Stop:    fmt.Sprintf("Step %d is taught anew.", step),
	}
	if step == 0 {
		if bundle.Digest() != r.Digest {
			return request, fmt.Errorf("the bundle has changed since run %s; run the item again", r.ID)
		}
		request.At = *r.StoppedAt
		request.Stop = r.Reason
		if r.Cause == driver.Unexpected && request.At.Index+1 < len(flow.List(request.At)) {
			request.At.Index++ // That step has acted, and the next one cannot.
		}
	}
	if steps := flow.List(request.At); request.At.Index < 0 || request.At.Index >= len(steps) {
		return request, fmt.Errorf("the flow has steps 1 to %d", len(steps))
	}
	return request, nil
}
