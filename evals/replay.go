package evals

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/store"
)

// played is a replay that has ended.
type played struct {
	*runner.Record
	flow *bundles.Flow
}

// replay has a state folder of its own. The guest was reset, so no earlier write, stop or fix applies.
func (e *Evaluation) replay(ctx context.Context, a *Attempt, guest Guest) (*played, error) {
	demo := e.Demos[a.Task.ID]
	bundle := *demo.Bundle
	bundle.Flow.Backend = bundles.WAA
	bundle.Flow.URL = guest.URL
	if _, view, recorded := strings.Cut(demo.Bundle.Flow.URL, "?"); recorded && !strings.Contains(guest.URL, "?") {
		bundle.Flow.URL += "?" + view
	}
	state, err := store.OpenAt(ctx, filepath.Join(e.Dir, string(a.Mode), a.Task.ID), "")
	if err != nil {
		return nil, err
	}
	defer state.Close()
	var kind backends.Kind
	r := &runner.Runner{
		Store: state,
		Home:  state.Home(),
		Open: func(ctx context.Context, flow *bundles.Flow) (backends.Backend, error) {
			b, _, err := screens.OpenGuest(ctx, flow, guest.Token)
			if err == nil {
				kind = b.Kind()
			}
			return b, err
		},
	}
	if e.Database != nil {
		var release func()
		if r.Database, release, err = e.Database(ctx); err != nil {
			return nil, err
		}
		defer release()
	}
	item := runner.Item{Bundle: &bundle, Params: demo.Params}
	if r.Database == nil {
		item.Profile = replay.Demo
	}
	record, err := r.Run(ctx, item)
	p := &played{record, &bundle.Flow}
	a.Replayed = p.figures(kind)
	return p, errors.Join(err, r.Close())
}

func (p *played) figures(kind backends.Kind) Replayed {
	var r Counts
	for _, s := range p.Steps {
		if t := s.In(p.flow).Target(); t != nil && s.Status != replay.Skipped {
			r.Steps++
			if kind != backends.Pixels && t.Picture == "" && (s.Status == replay.Done || p.acted()) {
				r.ByStructure++
			}
		}
	}
	if p.Outcome == replay.Halted || p.Outcome == replay.Reconcile {
		r.Stops = 1
	}
	if p.Repair != "" {
		r.Repairs = 1
	}
	figures := Replayed{Outcome: p.Outcome, Reason: p.Reason, Report: p.Report}
	figures.add(r)
	return figures
}

// acted reports whether the input of the step that stopped may have gone out.
func (p *played) acted() bool { return p.Result.Stop != nil && p.Result.Stop.Acted }

// kept says why a replay that stopped must not be handed to an agent, or is empty.
func (p *played) kept() string {
	switch {
	case p.Outcome != replay.Halted:
		return "Something was or may have been written."
	case p.Result.Stop == nil: // The database has the record already.
		return "It did not stop at a step."
	}
	unmarked := len(p.flow.Saves()) == 0
	for _, s := range p.Steps {
		step := s.In(p.flow)
		sent := (s.Status == replay.Done || s.Status == replay.Stopped && p.acted()) && step.WaitFor == nil &&
			step.Read == nil
		switch {
		case sent && step.Saves != "":
			return "A save was sent."
		case sent && unmarked && !s.Setup:
			return "No step of its flow is marked as a save, so any input may have written."
		}
	}
	return ""
}

// handover tells the agent what was done. Steps name their parameters, and hold no secret.
func (p *played) handover() string {
	var b strings.Builder
	for _, s := range p.Steps {
		if s.Status == replay.Done {
			fmt.Fprintf(&b, "- %s\n", s.Action)
		}
	}
	return b.String() + p.Result.Headline() + ". " + p.Result.Finding
}
