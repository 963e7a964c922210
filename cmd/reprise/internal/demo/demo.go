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
)

// Stage is where the demo is played and told.
type Stage struct {
	// Runner has no database yet. Play closes it.
	Runner *runner.Runner
	// Private asks for a hidden display even when there is a desktop.
	Private bool
	// Browser asks for the web face even where the GTK one would run.
	Browser bool
	Say     func(text string)
	Show    func(*runner.Record)
	// Review lets a person decide on a fix, by its id. It is nil when there is no terminal.
	Review   func(fix string) error
	Describe func(*repair.Proposal) string
}

type play struct {
	Stage
	*set
	bundle *bundles.Bundle
}

// Play runs the demo, and fails if any act ends otherwise than it should. Its files stay in the state folder.
func Play(ctx context.Context, stage Stage) error {
	dir := filepath.Join(stage.Runner.Home, "demo", runner.NewID(time.Now()))
	set, err := newSet(ctx, dir, stage)
	if err != nil {
		return err
	}
	defer set.close()
	defer stage.Runner.Close()
	p := &play{Stage: stage, set: set}
	for i, act := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A simulated person shows the task once, while Reprise watches the screen and the database", p.record},
		{"Reprise repeats it for another patient, and proves the save", p.replay},
		{`Now the application says "Visit saved" and saves nothing`, p.lie},
		{"Now an update changes the screen. Reprise stops and proposes a fix, with no model", p.repair},
	} {
		p.Say(fmt.Sprintf("\n== %d. %s", i+1, act.title))
		if err := act.play(ctx); err != nil {
			return err
		}
	}
	p.Say("\nThe bundle and the clinic's database are in " + dir)
	return nil
}

// open starts the application afresh. The runner lets go of it first, so that a browser loads its page anew.
func (p *play) open(ctx context.Context, flags ...string) error {
	return errors.Join(p.Runner.Close(), p.set.open(ctx, flags...))
}

func (p *play) replay(ctx context.Context) error {
	if err := p.open(ctx); err != nil {
		return err
	}
	return p.run(ctx, replay.Verified, map[string]string{
		"mrn":    "MR-1044",
		"reason": "Sprained wrist",
		"date":   "2027-03-09",
		"type":   "Urgent care",
		"note":   "Left arm.\nZoë felt fine.",
	})
}

func (p *play) lie(ctx context.Context) error {
	if err := p.open(ctx, "--signed-in", "--fault", "unsaved"); err != nil {
		return err
	}
	return p.run(ctx, replay.Reconcile, map[string]string{
		"mrn": "MR-1045", "reason": "High fever", "date": "2027-03-10", "type": "Urgent care", "note": "Since Monday.",
	})
}

func (p *play) run(ctx context.Context, want replay.Outcome, params map[string]string) error {
	record, err := p.enter(ctx, runner.Item{Params: params})
	if err == nil && record.Outcome != want {
		err = fmt.Errorf("this run on %s should have ended %s", clinic.Name, want)
	}
	return err
}

// enter runs an item of the recorded bundle, and shows how it ended.
func (p *play) enter(ctx context.Context, item runner.Item) (*runner.Record, error) {
	item.Bundle = p.bundle
	item.Params["user"] = records.User
	if err := os.Setenv(bundles.Param{}.EnvName("password"), records.Password); err != nil {
		return nil, err
	}
	p.Runner.Database = p.database
	record, err := p.Runner.Run(ctx, item)
	p.Show(record)
	return record, err
}
