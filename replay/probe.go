package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// Probe calls try with the database watched, after a job has halted. Try must send no save. If
// anything but bookkeeping changes meanwhile, the result becomes Reconcile and the write is held.
func Probe(ctx context.Context, job Job, halted *Result, try func()) error {
	r := &run{Job: job, Result: *halted}
	l := &legsOf(&job.Bundle.Flow)[0]
	if l.save == nil {
		try()
		return nil
	}
	var err error
	if l.attempt, err = job.Verifier.Begin(ctx, r.Write(r.Saves)); err != nil {
		return err
	}
	defer l.attempt.Close()
	try()
	verdict, err := l.attempt.CheckUnsaved(ctx)
	if err == nil && !verdict.SafeToRetry {
		r.doubt(l, "While a fix was being tried, the database changed. "+verdict.Summary())
		r.Checks = []*verifier.Result{verdict}
		*halted = r.Result
		return errors.New("the database changed while it was tried")
	}
	return err
}

// Ready returns the element that a step would act on. It makes every check that depends on the screen
// alone, so it also serves for screens that were stored or altered. The error is ErrSkipped or a *Stop.
func Ready(screen *target.Screen, s *bundles.Step, values bundles.Values) (int, error) {
	if s.If != nil && !holds(screen, s, values) {
		return -1, ErrSkipped
	}
	t := s.Target()
	if t == nil {
		return -1, Identified(screen, s.Identity, values)
	}
	found := target.Matches(screen, t, values)
	if len(found) != 1 {
		return -1, notFound(screen, target.Mismatch{Target: t, Count: len(found)}, values)
	}
	if err := Unblocked(screen, found[0], t); err != nil {
		return -1, err
	}
	return found[0], Identified(screen, s.Identity, values)
}

// LookAll reads the screen with what the platform knows of closed menus, tabs and sections.
func (d *Driver) LookAll(ctx context.Context) (*target.Screen, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	snapshot, err := d.backend.Snapshot(ctx, backends.Everything)
	if err != nil {
		return nil, err
	}
	for i, n := range snapshot.Nodes { // A platform may call a closed tab's scrolling page merely out of view.
		if p := snapshot.Nodes[max(n.Parent, 0)]; p.Is(backends.Hidden) ||
			p.Role == backends.RoleTab && !p.Is(backends.Selected) && n.Is(backends.Offscreen) {
			snapshot.Nodes[i].State |= backends.Hidden
		}
	}
	return &target.Screen{Snapshot: snapshot}, nil
}

// Await waits as a step does until the screen passes a check, and returns the last screen read.
func (d *Driver) Await(ctx context.Context, passes func(*target.Screen) bool) (*target.Screen, bool) {
	err := d.until(ctx, &bundles.Step{}, func(screen *target.Screen) error {
		if !passes(screen) {
			return stopf(Missing, nil, "The screen did not change as it should.")
		}
		return nil
	})
	return d.sight.screen, err == nil
}

// FieldsHold returns a *Stop unless each field filled so far still holds its value.
func (d *Driver) FieldsHold(ctx context.Context) error {
	screen, err := d.Look(ctx)
	if err != nil {
		return err
	}
	return d.formHolds(ctx, screen)
}

// CloseMenus presses Escape for as long as a menu is open, since an open one holds the mouse and keyboard.
func (d *Driver) CloseMenus(ctx context.Context) error {
	return d.until(ctx, &bundles.Step{}, func(screen *target.Screen) error {
		root := slices.IndexFunc(
			screen.Nodes,
			func(n backends.Node) bool { return n.Role == backends.RoleWindow || n.Role == backends.RoleDialog },
		)
		if root < 0 {
			return nil
		}
		return d.closePopup(ctx, screen, root)
	})
}
