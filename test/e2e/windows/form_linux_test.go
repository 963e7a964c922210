package windows

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func visitFor(reason string) judge.Visit {
	v := user.Visit
	v.Reason = reason
	return v
}

// repairs has a run stop at a change, approves the fix in a terminal, and runs again.
func (s *seat) repairs(change string, v judge.Visit) {
	s.t.Helper()
	s.restart("-change", change)
	stop := s.enter(v).Want(replay.Halted, "Nothing was written")
	if stop.Repair == "" {
		s.t.Fatalf("no fix was proposed: %s", stop.Reason)
	}
	terminal := s.Terminal(100, 60, "repair", "approve", stop.Repair).Await("y/N")
	rig.Eventually(
		s.t,
		"the approval",
		func() bool { return strings.Contains(terminal.Press("y", "Enter").Screen(), "exit") },
	)
	terminal.Await("exit 0")
	s.restart("-change", change)
	s.enter(v).Want(replay.Verified)
}

func TestThroughUIAutomation(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "windows")
	s.record()
	t.Log(s.enter(user.Visit).Want(replay.Verified).Stdout)

	s.restart("-fault", "slow")
	s.enter(visitFor("Slow save")).Want(replay.Verified)

	s.restart("-change", "target-removed")
	if stop := s.enter(visitFor("No button")).Want(replay.Halted, "Nothing was written"); stop.Repair != "" {
		t.Errorf("a fix was proposed for a button that is gone: %s", stop.Reason)
	}
	s.repairs("notice-mid-flow", visitFor("After a notice"))

	s.restart("-fault", "unsaved")
	s.enter(visitFor("Only says saved")).Want(replay.Reconcile)
	s.wantSaved(shown, user.Visit, visitFor("Slow save"), visitFor("After a notice"))
}

func TestOnPixelsAlone(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "pixel")
	s.record()
	t.Log(s.enter(user.Visit).Want(replay.Verified).Stdout)
	s.repairs("notice-mid-flow", visitFor("After a notice"))
	s.wantSaved(shown, user.Visit, visitFor("After a notice"))
}
