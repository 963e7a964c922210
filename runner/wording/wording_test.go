package wording_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

func TestAdviceFollowsItsCause(t *testing.T) {
	for want, err := range map[string]error{
		"it broke": errors.New("it broke"),
		"this bundle's saves are checked in the application's database; give --db or set REPRISE_DB": replay.ErrNoDatabase,
		"row 2: no value for mrn; add --param mrn=VALUE (skipped)": fmt.Errorf(
			"row 2: %w (skipped)", &bundles.MissingValuesError{Names: []string{"mrn"}}),
		"the code of one of its choices is not proven yet, so nothing was entered. " +
			"Decide on attempt a1 in `reprise review`, and then run this again": &verifier.PendingError{Entry: &ledger.Entry{ID: "a1"}},
	} {
		if got := wording.Error(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARunInWords(t *testing.T) {
	const headline = "Stopped at step 2 of 3: click Save"
	stopped := func(outcome replay.Outcome, written replay.Written, status replay.Status) replay.Result {
		return replay.Result{
			ID:        "r1",
			Attempt:   "a1",
			Outcome:   outcome,
			Written:   written,
			Saves:     1,
			FlowSaves: 2,
			Stop:      &driver.Stop{Cause: driver.Locked, Message: "It is locked."},
			Steps: []replay.StepResult{
				{Position: replay.Position{Step: 2, Of: 3}, Action: "click Save", Status: status},
			},
		}
	}
	halted := stopped(replay.Halted, replay.NothingWritten, replay.Stopped)
	fix := func(state repair.State) *repair.Proposal {
		return &repair.Proposal{
			ID:        "7f",
			State:     state,
			Decisions: []repair.Decision{{By: "policy p", Reason: "it failed"}},
		}
	}
	for name, c := range map[string]struct {
		result   replay.Result
		followUp wording.FollowUp
		want     []string
	}{
		"a clean run": {
			result: replay.Result{Outcome: replay.Verified, Written: replay.AllConfirmed, Saves: 2},
			want:   []string{"All 2 saves are confirmed in the database."},
		},
		"a refusal": {
			result: *replay.Refusal(errors.New("postgres://ann:secret@db is down")),
			want:   []string{passwords.Mask("postgres://ann:secret@db is down")},
		},
		"a repeat": {
			result: replay.Result{Outcome: replay.Verified, Written: replay.AllConfirmed, Saves: 1, FoundDone: true, Err: errors.New("it is done")},
			want:   []string{"It is done. The save is confirmed in the database.", "Add --again to enter it a second time."},
		},
		"a stop": {
			result: halted,
			want:   []string{headline, "It is locked. Nothing was written.", "Unlock the screen, then run again."},
		},
		"a stop between saves": {
			result: stopped(replay.Reconcile, replay.SavesLeft, replay.Stopped),
			want: []string{
				headline,
				"It is locked. 1 of 2 saves done, and the rest not.",
				"Unlock the screen, then run again. `reprise run --resume r1` goes on after the last one.",
			},
		},
		"an odd screen after the save": {
			result: stopped(replay.Verified, replay.AllConfirmed, replay.Done),
			want: []string{
				"The screen did not go on as recorded at step 2 of 3: It is locked. The save is confirmed in the database.",
				"Check that the application is back at the start of the task.",
			},
		},
		"a held write with a rejected fix": {
			result:   stopped(replay.Reconcile, replay.SentUnchecked, replay.Stopped),
			followUp: wording.FollowUp{Proposal: fix(repair.Rejected)},
			want: []string{
				headline,
				"It is locked. A save was sent, and with no record check nothing says what became of it.",
				"The fix for this, 7f, was rejected. Show the step with `reprise teach`, or record the task again. " +
					"Look at the record in the application. If it is there and right, " +
					"run `reprise verify ledger settle a1 --reason TEXT`. Otherwise remove whatever there is of it, " +
					"and run `reprise verify ledger release a1 --reason TEXT`.",
			},
		},
		"a reverted fix and a hold that ran out": {
			result:   halted,
			followUp: wording.FollowUp{Reverted: []*repair.Proposal{fix(repair.Reverted)}, Undecided: true},
			want: []string{
				headline,
				"It is locked. Nothing was written. Fix 7f was taken out again, because it failed. The hold ended with no decision.",
				"Unlock the screen, then run again.",
			},
		},
		"a fix that came too late": {
			result: halted,
			followUp: wording.FollowUp{
				Proposal:  fix(repair.Pending),
				Unused:    []policy.Unused{{Name: "p", Err: errors.New("it expired")}},
				Decided:   fix(repair.Canary),
				ResumeErr: &driver.Stop{Message: "the form has changed."},
			},
			want: []string{
				headline,
				"It is locked. Nothing was written. Policy p was not used: it expired.",
				"Fix 7f is approved, but the run cannot go on: the form has changed. Run it again.",
			},
		},
	} {
		if got := wording.Run(&c.result, c.followUp).Lines(); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestNoAdviceHasACommitRepeatedUnawares(t *testing.T) {
	lost := verdict.Doubt(verdict.NotWritten, "Nothing came.")
	if advice := wording.Advice("a1", lost); !strings.Contains(advice, "allows another attempt") {
		t.Errorf("with no commit, got %q", advice)
	}
	lost.Receipt.Commits = true
	advice := wording.Advice("a1", lost)
	if !strings.Contains(advice, "would repeat them") || !strings.Contains(advice, "undo what was done and run") {
		t.Errorf("with one, got %q", advice)
	}
}
