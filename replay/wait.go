package replay

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

const (
	// deadline is the longest that a step waits, unless it has its own timeout.
	deadline = 10 * time.Second
	// patientDeadline is the same while an application starts or signs in.
	patientDeadline = 30 * time.Second
	// settled is how long a screen that has answered our last input must stay the same before waiting
	// for more is pointless. The compiler gives a timeout to each step that was slow when it was shown.
	settled = 2 * time.Second
	// interposed is the same for a new dialog that asks for an answer.
	interposed = 400 * time.Millisecond
	// poll bounds a wait for events, since other windows and people announce nothing.
	poll = 50 * time.Millisecond
	// readLimit and columnLimit bound single calls to a frozen application.
	readLimit   = 20 * time.Second
	columnLimit = 2 * time.Minute
)

// early says that a check will pass at a given time, if nothing changes until then.
type early struct {
	*Stop
	until time.Time
}

func (e early) Unwrap() error { return e.Stop }

// until tries a check on each new screen until it passes, the deadline comes, or the screen shows that
// it never will. Meanwhile it dismisses the dialogs that it has been taught to.
func (d *Driver) until(ctx context.Context, s *bundles.Step, check func(*target.Screen) error) error {
	const maxScrolls = 3
	start, scrolls := time.Now(), 0
	for {
		sent := d.hand.sent
		screen, err := d.Look(ctx)
		if err == nil {
			if err = check(screen); err == nil {
				return nil
			}
		}
		stop := asStop(ctx, err)
		wait := poll
		var soon early
		switch {
		case stop.Cause == Interrupted || stop.Cause == Closed:
			return stop
		case errors.As(err, &soon):
			// On pixels the search of a long list may have taken all the time.
			wait = time.Until(soon.until)
			if d.hand.sent > sent && scrolls < maxScrolls {
				scrolls, start = scrolls+1, time.Now()
			}
		case errors.Is(err, errScrolled) && scrolls < maxScrolls: // Reading a long list may have taken all the time.
			scrolls, start = scrolls+1, time.Now()
		case errors.Is(err, errScrolled):
			stop = stopf(Obscured, s.Target(), "It cannot be scrolled into view.")
		case screen != nil:
			if _, refusal := d.rejection(screen); refusal != nil && !s.Dismisses() {
				return refusal
			}
			if did, err := d.dismiss(ctx, screen, s); err != nil {
				return err
			} else if did {
				start = time.Now()
				continue
			}
		}
		if d.overdue(s, stop, start) {
			return stop
		}
		if screen == nil {
			screen = &target.Screen{Snapshot: &backends.Snapshot{Serial: ^uint64(0)}}
		}
		d.pause(ctx, screen.Serial, wait)
	}
}

// pause returns when the application changes, or after a while.
func (d *Driver) pause(ctx context.Context, serial uint64, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := d.backend.Wait(ctx, serial); err != nil && !errors.Is(err, backends.ErrClosed) {
		<-ctx.Done() // The next read reports the fault; this keeps it from being retried in a tight loop.
	}
}

// overdue decides whether to stop waiting.
func (d *Driver) overdue(s *bundles.Step, stop *Stop, start time.Time) bool {
	waited := time.Since(start)
	screen := d.sight.screen
	limit := deadline
	switch {
	case s.Timeout > 0:
		limit = time.Duration(s.Timeout) * time.Second
	case d.Patient:
		limit = patientDeadline
	}
	if waited >= limit {
		return true
	}
	if screen == nil || stop.Cause == Unreadable || stop.Cause == Person || stop.Cause == Moving || Busy(screen) {
		return false
	}
	quiet := min(waited, time.Since(d.sight.meaningSince))
	if d.interposed(screen, stop) {
		return quiet >= interposed
	}
	if stop.Cause == FocusLost || stop.Cause == Locked || stop.Cause == Obscured {
		return quiet >= settled
	}
	answered := !d.hand.awaited || d.sight.meaning != d.hand.meaning
	return s.Timeout == 0 && s.WaitFor == nil && !d.Patient && answered && quiet >= settled && d.arrived(screen, stop)
}

// mostOf is the share of a recorded screen's controls that a live one has once it has finished loading.
const mostOf = 0.6

// arrived reports whether a screen is the one on which a missing target was recorded. If it is not,
// the application may yet be on its way there.
func (d *Driver) arrived(screen *target.Screen, stop *Stop) bool {
	if stop.Target == nil || stop.Cause != Missing && stop.Cause != Unexpected {
		return true
	}
	recorded := false
	for i := range d.Recorded {
		outline := &target.Screen{Snapshot: &d.Recorded[i].Snapshot}
		if found := target.Matches(outline, stop.Target, d.values); len(found) > 0 {
			recorded = true
			if target.Overlap(outline, found[0], screen) >= mostOf {
				return true
			}
		}
	}
	return !recorded
}

// interposed reports whether a dialog has appeared that the step does not expect and that waits for an answer.
func (d *Driver) interposed(screen *target.Screen, stop *Stop) bool {
	dialog := screen.TopDialog()
	if dialog < 0 || screen.Nodes[dialog].Ref == d.hand.root ||
		stop.Target != nil && stop.Cause != Covered && home(screen, stop.Target, d.values) == dialog {
		return false
	}
	for _, n := range screen.Nodes[dialog:screen.End(dialog)] {
		if n.Role == backends.RoleButton && !n.Is(backends.Disabled) {
			return true
		}
	}
	return false
}

var busyText = lexicon.Pattern(`^{busy}\b|^[^.]{1,40}(\.\.\.|…)$`)

// Busy reports whether the application says that it is working.
func Busy(screen *target.Screen) bool {
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		says := n.Role == backends.RoleProgress ||
			(n.Role == backends.RoleLabel || n.Role == backends.RoleStatus) && busyText().MatchString(n.Name)
		if says && !screen.Visible(i).Empty() && !target.IsControl(screen.Nodes[max(n.Parent, 0)].Role) {
			return true
		}
	}
	return false
}

// watch reads one element until it passes a test, and gives up once it has stopped changing.
func (d *Driver) watch(
	ctx context.Context,
	read func(context.Context) (backends.Node, error),
	test func(*backends.Node) bool,
) (backends.Node, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var last backends.Node
	for since := time.Now(); ; {
		serial, err := d.backend.Serial(ctx)
		if err != nil {
			return last, false, err
		}
		n, err := read(ctx)
		if err != nil && !errors.Is(err, backends.ErrGone) {
			return last, false, err
		}
		if err == nil && test(&n) {
			return n, true, nil
		}
		if n != last {
			last, since = n, time.Now()
		}
		if time.Since(since) >= settled/2 {
			return last, false, nil
		}
		d.pause(ctx, serial, poll)
	}
}

func (d *Driver) reader(ref backends.Ref) func(context.Context) (backends.Node, error) {
	return func(ctx context.Context) (backends.Node, error) { return d.backend.Read(ctx, ref) }
}
