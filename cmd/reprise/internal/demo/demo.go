package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/retention"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
)

// Options say where the demo runs, and how it tells what happens.
type Options struct {
	// Runner has no database yet. Play closes it.
	Runner *runner.Runner
	// Private asks for a hidden display even when there is a desktop.
	Private bool
	// Browser asks for the web version even where the GTK one would run.
	Browser bool
	Say     func(text string)
	Show    func(*runner.Record)
	// Review lets a person decide on a proposal, by its id. It is nil when there is no terminal.
	Review   func(proposal string) error
	Describe func(*repair.Proposal) string
}

// story is one playing of the demo, in chapters that build on each other.
type story struct {
	Options
	*environment
	bundle *bundles.Bundle
}

// Play runs the demo, and fails if any chapter ends otherwise than it should. Its files stay in the state folder.
func Play(ctx context.Context, options Options) error {
	dir := retention.DemoFolder(options.Runner.Home, runner.NewID(time.Now()))
	env, err := newEnvironment(ctx, dir, options)
	if err != nil {
		return err
	}
	defer env.close()
	defer options.Runner.Close()
	s := &story{Options: options, environment: env}
	for i, chapter := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A simulated person shows the task once, while Reprise watches the screen and the database", s.record},
		{"Reprise repeats it for another patient, and proves the save", s.replay},
		{`Now the application says "Visit saved" and saves nothing`, s.falseSave},
		{"Now an update changes the screen. Reprise stops and proposes a fix, with no model", s.repair},
	} {
		s.Say(fmt.Sprintf("\n== %d. %s", i+1, chapter.title))
		if err := chapter.play(ctx); err != nil {
			return err
		}
	}
	s.Say("\nThe bundle and the clinic's database are in " + dir)
	return nil
}

// open starts the application afresh. The runner lets go of it first, so that a browser loads its page anew.
func (s *story) open(ctx context.Context, flags ...string) error {
	return errors.Join(s.Runner.Close(), s.environment.open(ctx, flags...))
}

func (s *story) replay(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	return s.run(ctx, replay.Verified, map[string]string{
		"mrn":    "MR-1044",
		"reason": "Sprained wrist",
		"date":   "2027-03-09",
		"type":   "Urgent care",
		"note":   "Left arm.\nZoë felt fine.",
	})
}

func (s *story) falseSave(ctx context.Context) error {
	if err := s.open(ctx, "--signed-in", "--fault", "unsaved"); err != nil {
		return err
	}
	return s.run(ctx, replay.Reconcile, map[string]string{
		"mrn": "MR-1045", "reason": "High fever", "date": "2027-03-10", "type": "Urgent care", "note": "Since Monday.",
	})
}

func (s *story) run(ctx context.Context, want replay.Outcome, params map[string]string) error {
	run, err := s.enter(ctx, runner.Item{Params: params})
	if err != nil {
		return err
	}
	if run.Outcome != want {
		return fmt.Errorf("this run on %s should have ended %s", clinic.Name, want)
	}
	return nil
}

// enter runs an item of the recorded bundle, and shows how it ended.
func (s *story) enter(ctx context.Context, item runner.Item) (*runner.Record, error) {
	item.Bundle = s.bundle
	item.Params["user"] = records.User
	if err := os.Setenv(bundles.Param{}.EnvName("password"), records.Password); err != nil {
		return nil, err
	}
	s.Runner.Database = s.database
	run, err := s.Runner.Run(ctx, item)
	s.Show(run)
	return run, err
}

func (s *story) record(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	flow := s.flow
	backend, err := screens.Open(ctx, &flow)
	if err != nil {
		return err
	}
	defer backend.Close()
	window, _, err := screens.Attach(ctx, backend, &flow)
	if err != nil {
		return err
	}
	flow.App = window.App
	listening, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	recording, err := record.Record(listening, record.Session{
		Flow: flow, Backend: backend, Database: s.database, Params: map[string]string{"mrn": "MR-1042"},
		Listening: func() { go func() { stop(demonstrate(listening, backend)) }() },
	})
	if cause := context.Cause(listening); cause != nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	if err != nil {
		return err
	}
	dir := filepath.Join(s.dir, "visit")
	if s.bundle, err = compile.Bundle(recording, dir); err != nil {
		return err
	}
	s.Say(s.bundle.Summary().String())
	return s.bundle.Files.Write(dir)
}

// stopPause is how long the stop stays in view before the review opens over it.
const stopPause = 2 * time.Second

func (s *story) repair(ctx context.Context) error {
	change := "notice-mid-flow"
	// In a browser a new click must lie inside the patient's record, as a notice does not.
	if s.flow.Backend == bundles.Browser {
		change = "move-to-tab"
	}
	if err := s.open(ctx, "--signed-in", "--change", change); err != nil {
		return err
	}
	item := runner.Item{Params: map[string]string{
		"mrn": "MR-1046", "reason": "Cut finger", "date": "2027-03-11", "type": "Urgent care", "note": "Two stitches.",
	}}
	var failure error
	if s.Review != nil {
		item.Hold = time.Second // It starts once the review has closed, when any decision has been made.
		s.Runner.Holding = func(stop *runner.Record) {
			s.Say(stop.Reason + "\nThe run holds, and the review opens. Press a to approve the fix.")
			time.Sleep(stopPause)
			failure = s.Review(stop.Repair)
		}
	}
	run, err := s.enter(ctx, item)
	switch {
	case err != nil || failure != nil:
		return errors.Join(err, failure)
	case run.Repair == "":
		return errors.New("this run should have proposed a fix")
	}
	fix, err := s.Runner.Store.Proposal(ctx, run.Repair)
	switch {
	case err != nil:
		return err
	case fix.State.Open():
		s.Say("\n" + s.Describe(fix) + "\n\nNothing changes until a person approves it. To decide, run: reprise review")
	case fix.State != repair.Rejected && run.Outcome != replay.Verified:
		return fmt.Errorf("once its fix was approved, this run should have ended %s", replay.Verified)
	}
	return nil
}
