package replay

import (
	"context"
	"errors"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier"
)

// fakeAttempt notes what a save tells the ledger and the verifier.
type fakeAttempt struct {
	attempt
	diskFull bool
	onDisk   int
	// toldUnsaved is whether the last check was told that no save was taken.
	toldUnsaved bool
}

func (a *fakeAttempt) Sending(context.Context) error {
	if a.diskFull {
		return errors.New("the disk is full")
	}
	a.onDisk++
	return nil
}

func (a *fakeAttempt) Check(context.Context) (*verifier.Result, error) {
	a.toldUnsaved = false
	return &verifier.Result{}, nil
}

func (a *fakeAttempt) CheckUnsaved(context.Context) (*verifier.Result, error) {
	a.toldUnsaved = true
	return &verifier.Result{}, nil
}

// The save under test is a button and its confirmation.
const (
	button       = 3
	confirmation = 4
)

func newSave(a *fakeAttempt) *save {
	return &save{steps: bundles.Save{First: button, Last: confirmation}, attempt: a}
}

func TestASavesStates(t *testing.T) {
	inputs := 0
	try := func(step int, goesOut bool) func(*save) {
		return func(s *save) {
			_ = s.send(t.Context(), step, func() (bool, error) {
				inputs++
				return goesOut, nil
			})
		}
	}
	send := func(step int) func(*save) { return try(step, true) }
	reject := func(step int) func(*save) { return func(s *save) { s.reject(step) } }
	rehearse := func(s *save) { s.rehearse = true }
	fillDisk := func(s *save) { s.attempt.(*fakeAttempt).diskFull = true }
	type events = []func(*save)
	for name, c := range map[string]struct {
		events      events
		want        saveState
		inputs      int
		toldUnsaved bool
	}{
		"a stop before the save":       {nil, unannounced, 0, false},
		"a rehearsal":                  {events{rehearse, send(button)}, unannounced, 0, false},
		"a ledger that fails":          {events{fillDisk, send(button)}, unannounced, 0, false},
		"a last look that fails":       {events{try(button, false)}, announced, 1, true},
		"a second try after that":      {events{try(button, false), send(button)}, sent, 2, false},
		"both steps":                   {events{send(button), send(confirmation)}, sent, 2, false},
		"a confirmation that fails":    {events{send(button), try(confirmation, false)}, sent, 2, false},
		"the same step again":          {events{send(button), send(button)}, sent, 1, false},
		"an earlier step":              {events{send(confirmation), send(button)}, sent, 1, false},
		"a refusal before the save":    {events{reject(0)}, unannounced, 0, false},
		"a refusal of the save":        {events{send(button), reject(button)}, rejected, 1, true},
		"a refusal at the next step":   {events{send(button), reject(confirmation + 1)}, rejected, 1, true},
		"a refusal two steps later":    {events{send(button), reject(confirmation + 2)}, sent, 1, false},
		"a confirmation after refusal": {events{send(button), reject(button), send(confirmation)}, rejected, 1, true},
	} {
		inputs = 0
		ledger := &fakeAttempt{}
		s := newSave(ledger)
		for _, event := range c.events {
			event(s)
		}
		_, err := s.check(t.Context())
		if err != nil || s.state != c.want || inputs != c.inputs || ledger.toldUnsaved != c.toldUnsaved {
			t.Errorf("%s: got state %d after %d inputs, %+v and %v; want %+v", name, s.state, inputs, ledger, err, c)
		}
	}
}

func TestASaveIsOnDiskBeforeItIsSentAndIsNeverSentTwice(t *testing.T) {
	rig.Check(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		ledger := &fakeAttempt{}
		s := newSave(ledger)
		s.rehearse = rapid.Bool().Draw(t, "rehearse")
		wentOut := map[int]bool{}
		refusalInReach := false
		highest := unannounced
		t.Repeat(map[string]func(*rapid.T){
			"send": func(t *rapid.T) {
				step := rapid.IntRange(button, confirmation).Draw(t, "step")
				ledger.diskFull = rapid.Bool().Draw(t, "disk full")
				_ = s.send(t.Context(), step, func() (bool, error) {
					if ledger.onDisk != 1 || s.rehearse || wentOut[step] || refusalInReach {
						t.Fatalf("step %d may go out from %+v, after %v, with %+v", step, s, wentOut, ledger)
					}
					wentOut[step] = rapid.Bool().Draw(t, "goes out")
					return wentOut[step], errors.New("it may fail either way")
				})
			},
			"reject": func(t *rapid.T) {
				step := rapid.IntRange(0, confirmation+3).Draw(t, "step")
				anySent := wentOut[button] || wentOut[confirmation]
				refusalInReach = refusalInReach || anySent && step <= confirmation+1
				s.reject(step)
			},
			"": func(t *rapid.T) {
				taken := (wentOut[button] || wentOut[confirmation]) && !refusalInReach
				_, _ = s.check(t.Context())
				if s.state < highest || s.mayHaveSaved() != taken ||
					ledger.toldUnsaved != (ledger.onDisk == 1 && !taken) {
					t.Fatalf("got %+v after state %d and %v, with %+v", s, highest, wentOut, ledger)
				}
				highest = s.state
			},
		})
	})
}

func TestACommitIsNeverTakenBack(t *testing.T) {
	const before, after = button - 2, confirmation + 2
	for name, c := range map[string]struct {
		sent             []int
		stop             int
		refusal          bool
		safe, unfinished bool
	}{
		"the commit is refused":       {[]int{before}, before, true, true, false},
		"a stop after the commit":     {[]int{before}, before + 1, false, false, true},
		"the save is refused":         {[]int{before, button}, button, true, false, true},
		"a stop before the last":      {[]int{before, button, confirmation}, after, false, false, true},
		"the last commit is refused":  {[]int{button, confirmation, after}, after, true, false, true},
		"a stop once all of it is in": {[]int{before, button, confirmation, after}, after + 1, false, false, false},
	} {
		s := newSave(&fakeAttempt{})
		s.commits = []int{before, after}
		for _, step := range c.sent {
			rig.Check(t, s.send(t.Context(), step, func() (bool, error) { return true, nil }))
		}
		if c.refusal {
			s.reject(c.stop)
		}
		if s.mayHaveSaved() == c.safe || s.cutShort(c.stop) != c.unfinished {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}
